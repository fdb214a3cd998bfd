"""Container engine helpers, and a Debian base image that is built without an image registry."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("SHOAL_BUILD", ROOT / "build")).resolve()

SUITE = "bookworm"
BASE_IMAGE = f"shoal-test-debian:{SUITE}"

# Debian's slim image is the minbase system without these directories.
EXCLUDE_FLAGS = [
    f"--dpkgopt=path-exclude=/usr/share/{directory}/*"
    for directory in ("doc", "info", "locale", "man")
]


def run_command(*command, timeout=900, **options):
    """Runs `command`, asserts that it exits with status 0, and returns its stdout."""
    result = subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=timeout,
        **options,
    )
    assert result.returncode == 0, (
        f"{command} failed:\n{result.stdout[-4000:]}{result.stderr[-4000:]}"
    )
    return result.stdout


def command_succeeds(*command):
    if not shutil.which(command[0]):
        return False
    return subprocess.run(command, capture_output=True, timeout=60).returncode == 0


def require_container_engine():
    if not command_succeeds("docker", "info"):
        pytest.skip("`docker info` failed: no container engine is available")


def install_conda_programs(name, *packages):
    """Installs conda-forge `packages` under the build directory; returns their bin directory."""
    prefix = BUILD / name
    if not (prefix / "bin").exists():
        if not shutil.which("micromamba"):
            pytest.skip(f"micromamba is required to install {name}")
        run_command("micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", *packages)
    return prefix / "bin"


def find_compose_command():
    """Returns the command for Docker's Compose plugin, or else for Compose v2 from conda-forge."""
    if command_succeeds("docker", "compose", "version"):
        return ["docker", "compose"]
    return [install_conda_programs("compose", "docker-compose=2") / "docker-compose"]


def list_apt_sources():
    """Returns the host's Debian 12 package sources as sources.list lines."""
    line_format = "$(ORIGIN):deb $(REPO_URI) $(CODENAME) main"
    targets = run_command("apt-get", "indextargets", "--format", line_format).splitlines()
    return sorted(
        target.removeprefix("Debian:")
        for target in set(targets)
        if target.startswith("Debian:") and f" {SUITE}" in target
    )


def build_debian_base_image():
    """Returns the tag of a minimal Debian 12 image, building it if the engine has not cached it."""
    if command_succeeds("docker", "image", "inspect", BASE_IMAGE):
        return BASE_IMAGE
    if os.geteuid() == 0 and not list_apt_sources():
        run_command("apt-get", "update")
    sources = list_apt_sources()
    if not sources:
        pytest.skip("apt has no Debian 12 package lists to build the base image from")
    with tempfile.TemporaryDirectory() as directory:
        archive = Path(directory) / "debian.tar"
        run_command("mmdebstrap", "--variant=minbase", *EXCLUDE_FLAGS, SUITE, archive, *sources)
        run_command("docker", "import", archive, BASE_IMAGE)
    return BASE_IMAGE


def copy_checkout(destination):
    """Copies all tracked and untracked files that git does not ignore to `destination`."""
    listing = run_command(
        "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT
    )
    for name in listing.split("\0"):
        if (ROOT / name).is_file():
            (destination / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, destination / name)
    return destination
