"""`make run`, `make test` and the .deb on a minimal Debian 12, as a non-root user with sudo."""

import json
import os
import re

import pytest
from container_engine import (
    BUILD,
    ROOT,
    build_debian_base_image,
    copy_checkout,
    require_container_engine,
    run_command,
)
from harness import IS_SAMPLE_RUN

pytestmark = pytest.mark.skipif(IS_SAMPLE_RUN, reason="installs a compiler")

SETUP_SCRIPT = """
apt-get update
apt-get install -y --no-install-recommends git make sudo
rm -r /var/lib/apt/lists/*
useradd user
chown -R user: /home/user
echo 'user ALL=(ALL) NOPASSWD: ALL' > /etc/sudoers.d/user
"""


CLONE_SCRIPT = """
cd /home/user/origin
git init -q && git add -A && git -c user.name=test -c user.email= commit -qm test
git clone -q file:///home/user/origin ../shoal
"""


class Machine:
    def __init__(self, container):
        self.container = container
        self.options = ["--user=user", "--workdir=/home/user/shoal"]

    def run_shell(self, command):
        """Runs `command` as the user, asserts success, and returns its stdout and stderr."""
        script = f"exec 2>&1; {command}"
        return run_command("docker", "exec", *self.options, self.container, "sh", "-c", script)

    def copy_pip_settings(self):
        """Passes the host's pip index URL and certificate to the container, for package mirrors."""
        if "PIP_INDEX_URL" in os.environ:
            self.options.append("--env=PIP_INDEX_URL")
        if "PIP_CERT" in os.environ:
            run_command(
                "docker", "cp", "-L", os.environ["PIP_CERT"], f"{self.container}:/etc/pip.pem"
            )
            self.options.append("--env=PIP_CERT=/etc/pip.pem")


@pytest.fixture
def machine(tmp_path):
    require_container_engine()
    start_command = [
        "docker",
        "run",
        "--detach",
        "--init",
        build_debian_base_image(),
        "sleep",
        "3600",
    ]
    machine = Machine(run_command(*start_command).strip())
    try:
        copy_checkout(tmp_path / "user/origin")
        run_command("docker", "cp", tmp_path / "user", f"{machine.container}:/home")
        run_command("docker", "exec", machine.container, "sh", "-ec", SETUP_SCRIPT)
        run_command("docker", "exec", "--user=user", machine.container, "sh", "-ec", CLONE_SCRIPT)
        machine.copy_pip_settings()
        installed_tools = machine.run_shell(
            "for p in gcc python3 pkg-config; do command -v $p; done; true"
        )
        assert installed_tools == ""
        yield machine
    finally:
        run_command("docker", "rm", "--force", machine.container)


def test_make_run_installs_builds_and_runs(machine):
    assert re.search(r"installing Debian packages with sudo: .*gcc", machine.run_shell("make run"))
    assert json.loads(machine.run_shell("cat runs/mission-1/summary.json"))["outcome"] == "success"
    assert machine.run_shell("find . ! -user user") == ""
    assert machine.run_shell("make") == ""


def test_make_test_installs_builds_and_passes(machine):
    output = machine.run_shell("make test")
    assert re.search(r"installing Debian packages with sudo: .*libcriterion-dev", output)
    assert re.search(r"installing Python packages into build/venv: .*pytest", output)
    assert re.search(r"Passing: [1-9]", output)
    assert re.search(r"[1-9]\d* passed", output)
    assert machine.run_shell("find . ! -user user") == ""
    assert machine.run_shell("tools/install build unit python") == ""


def test_deb_package_runs_the_mission_without_a_toolchain(machine, tmp_path):
    run_command("make", "deb", cwd=ROOT)
    (package,) = BUILD.glob("shoal_*.deb")
    run_command("docker", "cp", package, f"{machine.container}:/tmp/shoal.deb")
    machine.run_shell("sudo apt-get update && sudo apt-get install -y /tmp/shoal.deb")
    machine.run_shell("rm -rf ../origin ./*; cd /tmp && shoal run mission && shoal run coastal")
    summary = json.loads(machine.run_shell("cat /tmp/runs/mission-1/summary.json"))
    assert summary["outcome"] == "success"
    assert machine.run_shell("command -v gcc; true") == ""
