"""Editable installations, source distributions, and the runtime packages of other releases."""

import os
import subprocess
import sys

import pytest
from container_engine import ROOT, SUITE, copy_checkout, list_apt_sources, run_command
from harness import IS_SAMPLE_RUN

pytestmark = pytest.mark.skipif(IS_SAMPLE_RUN, reason="compiles Shoal, or bootstraps Debian")

ENVIRONMENT = {
    name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "SHOAL_BUILD")
}
SMOKE_TEST_SCRIPT = """
import shoal
env = shoal.VectorEnv("capture", 2)
env.reset(seed=1)
assert env.step(env.action_space.sample())[0].shape == (8, 14)
print(shoal.__file__)
"""


@pytest.fixture
def run_python(tmp_path):
    """Returns a function that runs the interpreter of a new virtual environment."""
    run_command(sys.executable, "-m", "venv", tmp_path / "venv")
    python = tmp_path / "venv/bin/python"
    return lambda *arguments: run_command(python, *arguments, cwd=tmp_path, env=ENVIRONMENT)


def check_installation(run_python, expected_directory):
    assert run_python("-c", SMOKE_TEST_SCRIPT).startswith(str(expected_directory))
    assert "success" in run_python("-m", "shoal", "run", "follow", "--out=out", "--force")


def test_editable_installation_uses_the_checkout(run_python, tmp_path):
    project = copy_checkout(tmp_path / "checkout") / "agents/python"
    for flags in [], ["--config-settings=editable_mode=strict"]:
        run_python("-m", "pip", "install", "--no-compile", *flags, "-e", project)
        check_installation(run_python, project)


def test_wheel_builds_from_the_source_distribution(run_python, tmp_path):
    project = copy_checkout(tmp_path / "checkout") / "agents/python"
    run_python("-m", "pip", "install", "build")
    run_python("-m", "build", project)
    assert len(list(project.glob("dist/*.tar.gz"))) == 1
    run_python("-m", "pip", "install", "--no-compile", *project.glob("dist/*.whl"))
    check_installation(run_python, tmp_path / "venv")


@pytest.mark.parametrize("suite", ["bookworm", "trixie"])
def test_runtime_packages_install_without_package_lists(suite):
    sources = [source.replace(SUITE, suite) for source in list_apt_sources()]
    if not sources:
        pytest.skip("apt has no Debian package lists to bootstrap from")
    hooks = [
        f"copy-in {ROOT}/tools /",
        'rm -rf "$1"/var/lib/apt/lists/*',
        'chroot "$1" /tools/install runtime',
        'test -z "$(chroot "$1" /tools/install runtime 2>&1)"',
        'chroot "$1" ldconfig -p',
        '! chroot "$1" dpkg-query -W "lib*-dev" | grep -P "\\t."',
    ]
    flags = [f"--customize-hook={hook}" for hook in hooks]
    command = "mmdebstrap", "--variant=apt", "--format=null", *flags, suite, "-", *sources
    result = subprocess.run(command, capture_output=True, text=True, timeout=900)
    output = result.stdout + result.stderr
    assert result.returncode == 0, output[-4000:]
    for library in "czmq", "csv", "dnnl", "microhttpd", "netcdf", "sleef", "udunits2", "uv":
        assert f"lib{library}.so." in output
