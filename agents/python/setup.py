"""Builds Shoal from the enclosing checkout, and packages the build with the Python files.

With SHOAL_CLIENT_ONLY=1 it packages only the platform-independent client, which needs only protoc.
A source distribution holds a copy of the checkout's sources, and an editable installation links to
the checkout's build directory.
"""

import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from setuptools import Distribution, setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_py import build_py
from setuptools.command.sdist import sdist

PROJECT_DIRECTORY = Path(__file__).resolve().parent
BUNDLED_ROOT = PROJECT_DIRECTORY / "checkout"  # Exists only in a source distribution.
ROOT = BUNDLED_ROOT if BUNDLED_ROOT.is_dir() else PROJECT_DIRECTORY.parents[1]

# The files and directories of the checkout that `make install` reads.
SOURCE_PATHS = ["Makefile", "build.mk", "README.md", "CHANGELOG.md", "CITATION.cff", "LICENSE"]
SOURCE_PATHS += ["agents", "cli", "coordinator", "core", "proto", "runner", "trainer", "world"]
SOURCE_PATHS += ["configs", "docs", "examples", "packaging"]

BUILD_DIRECTORY = os.environ.get("SHOAL_BUILD", "build")
INCLUDE_NATIVE = not os.environ.get("SHOAL_CLIENT_ONLY")
CLIENT_REQUIREMENTS = ["protobuf>=4.22", "pyzmq>=25"]
NATIVE_REQUIREMENTS = ["gymnasium>=1.1", "numpy>=1.26", "pandas>=2", "pettingzoo>=1.25"]


def run_command(*command: str) -> None:
    if not shutil.which(command[0]) or subprocess.call(command, cwd=ROOT):
        raise SystemExit(
            f"`{command[0]}` failed. It needs the `build` packages of Shoal's tools/packages.txt, "
            "which `make` installs in a checkout."
        )


def run_make(*arguments: str) -> None:
    # NEED=true stops make from installing system packages during a pip build.
    run_command("make", "NEED=true", f"BUILD={BUILD_DIRECTORY}", *arguments)


def write_descriptor_set(package_directory: Path) -> None:
    descriptor_flag = f"--descriptor_set_out={package_directory}/wire.bin"
    run_command("protoc", "--include_imports", descriptor_flag, "proto/wire.proto")


class BuildPy(build_py):
    def run(self) -> None:
        if self.editable_mode:
            self.build_in_source_tree()
            return
        package_directory = Path(self.build_lib, "shoal").resolve()
        shutil.rmtree(package_directory, ignore_errors=True)
        super().run()
        write_descriptor_set(package_directory)
        if INCLUDE_NATIVE:
            run_make("install", f"PREFIX={package_directory}/native")

    def build_in_source_tree(self) -> None:
        """Links the package to the build directory, so that a later `make` takes effect."""
        package_directory = PROJECT_DIRECTORY / "shoal"
        write_descriptor_set(package_directory)
        if INCLUDE_NATIVE:
            run_make()
            (package_directory / "native").unlink(missing_ok=True)
            (package_directory / "native").symlink_to(ROOT / BUILD_DIRECTORY)

    def get_output_mapping(self) -> dict[str, str]:
        """Adds the descriptor set to the files that a strict editable installation links."""
        mapping = super().get_output_mapping()
        if self.editable_mode:
            mapping[f"{self.build_lib}/shoal/wire.bin"] = "shoal/wire.bin"
        return mapping


class SelfContainedSdist(sdist):
    def make_release_tree(self, base_dir: str, files: Any) -> None:
        super().make_release_tree(base_dir, files)
        destination = Path(base_dir, BUNDLED_ROOT.name)
        destination.mkdir()
        generated_names = "build", "dist", "*.egg-info", "__pycache__", "native", "wire.bin"
        ignore = shutil.ignore_patterns(Path(base_dir).name, *generated_names)
        for path in SOURCE_PATHS:
            if (ROOT / path).is_dir():
                shutil.copytree(ROOT / path, destination / path, ignore=ignore)
            else:
                shutil.copy(ROOT / path, destination / path)


class ShoalDistribution(Distribution):
    def has_ext_modules(self) -> bool:
        return INCLUDE_NATIVE


class AbiIndependentWheel(bdist_wheel):
    """A wheel for any Python 3, since ctypes does not depend on the interpreter's ABI."""

    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", super().get_tag()[2]


setup(
    version=(ROOT / "core/version.h").read_text().split('"')[1],
    packages=["shoal"],
    package_data={"shoal": ["py.typed"]},
    install_requires=CLIENT_REQUIREMENTS + (NATIVE_REQUIREMENTS if INCLUDE_NATIVE else []),
    distclass=ShoalDistribution,
    cmdclass={"build_py": BuildPy, "sdist": SelfContainedSdist, "bdist_wheel": AbiIndependentWheel},
)
