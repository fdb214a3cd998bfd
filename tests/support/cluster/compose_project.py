"""A Docker Compose project that builds its image from a copy of the checkout."""

import json
import os
import re
import shlex
import socket
import subprocess
import sys
import warnings
from dataclasses import dataclass
from pathlib import Path

from container_engine import (
    BUILD,
    ROOT,
    build_debian_base_image,
    copy_checkout,
    find_compose_command,
    require_container_engine,
    run_command,
)

# When run as root, the results directory is owned by a uid and gid that exist on neither the host
# nor the image.
OWNER = (4321, 4322) if os.geteuid() == 0 else (os.getuid(), os.getgid())


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def read_documented_command(heading):
    """Returns the one command in the section `heading` of docs/containers.md."""
    page = (ROOT / "docs/containers.md").read_text()
    section = page.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    (command,) = re.findall(r"^```sh\n(.*)\n```$", section, re.M)
    return command


def write_command_shims(directory, compose_command):
    """Makes `docker compose` and `python3` in `directory` run the programs that the tests use."""
    directory.mkdir()
    compose_line = shlex.join(map(str, compose_command))
    scripts = {
        "docker": f'[ "$1" = compose ] && shift && exec {compose_line} "$@"\nexec docker "$@"',
        "python3": f'exec {shlex.quote(sys.executable)} "$@"',
    }
    for name, script in scripts.items():
        path = directory / name
        path.write_text(f"#!/bin/sh\nPATH={shlex.quote(os.environ['PATH'])}\n{script}\n")
        path.chmod(0o755)


class ComposeProject:
    def __init__(self, parent):
        require_container_engine()
        self.directory = copy_checkout(parent / "shoal")
        self.runs_directory = self.directory / "runs"
        self.name = f"shoal-test-{os.getpid()}"
        self.command = [*find_compose_command(), "--project-name", self.name]
        write_command_shims(parent / "bin", self.command)
        self.environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("SHOAL_", "COMPOSE_"))
        } | {
            "PATH": f"{parent / 'bin'}:{os.environ['PATH']}",
            "PYTHONPATH": str(BUILD / "python"),
            "SHOAL_WORLD_PORT": str(find_free_port()),
            "SHOAL_BASE": build_debian_base_image(),
            "SHOAL_IMAGE": self.name,
            "SHOAL_SPEED": "1e9",
            "SHOAL_PORT": str(find_free_port()),
        }

    def compose(self, *arguments, **variables):
        return run_command(
            *self.command, *arguments, cwd=self.directory, env=self.environment | variables
        )

    def start_shell(self, command, **variables):
        """Starts the shell line `command`, with its stdout and stderr on one pipe."""
        return subprocess.Popen(
            ["bash", "-c", command],
            cwd=self.directory,
            env=self.environment | variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def run_shell(self, command, status=0, timeout_s=900, **variables):
        """Runs the shell line `command`, asserts its exit `status`, and returns its output."""
        process = self.start_shell(command, **variables)
        try:
            log, _ = process.communicate(timeout=timeout_s)
        finally:
            process.kill()
        assert process.returncode == status, log[-8000:]
        return log

    def __enter__(self):
        os.chown(self.runs_directory, *OWNER)
        return self

    def __exit__(self, *_):
        flags = "--file=docker-compose.yml", "--file=docker/attach.yml", "--profile=*"
        label = f"label=com.docker.compose.project={self.name}"
        try:
            self.compose(*flags, "down", "--volumes", "--rmi", "all", "--timeout", "2")
        except AssertionError as error:
            # Docker 20.10 can miscount a network's endpoints when containers exit together, and
            # then cannot remove the empty network until it restarts.
            container_ids = run_command("docker", "ps", "--all", "--quiet", "--filter", label)
            if container_ids or "has active endpoints" not in str(error):
                raise
            warnings.warn(f"the engine kept an empty network of {self.name}", stacklevel=1)
        run_command("docker", "image", "prune", "--force", "--filter", label)

    def inspect_containers(self):
        return json.loads(
            run_command("docker", "inspect", *self.compose("ps", "--all", "-q").split())
        )

    def up(self, command="docker compose up", **options):
        """Runs the shell line `command` with the `options` of run_shell."""
        existing = set(self.runs_directory.iterdir())
        log = self.run_shell(command, **options)
        return ComposeRun(
            log, sorted(set(self.runs_directory.iterdir()) - existing), self.inspect_containers()
        )

    def compute_in_process_digest(self, *arguments):
        output_directory = self.directory.parent / "in-process"
        run_command(
            BUILD / "bin/shoal",
            "run",
            *arguments,
            "--in-process",
            "--force",
            "--out",
            output_directory,
        )
        return json.loads((output_directory / "summary.json").read_text())["digest"]


@dataclass
class ComposeRun:
    """The log, new result directories and containers of one `docker compose up`."""

    log: str
    new_directories: list[Path]
    containers: list[dict]

    @property
    def directory(self):
        runs = [
            directory for directory in self.new_directories if directory != self.training_directory
        ]
        assert len(runs) == 1, self.log
        return runs[0]

    @property
    def training_directory(self):
        (directory,) = (path for path in self.new_directories if path.name.startswith("training-"))
        return directory

    @property
    def summary(self):
        return json.loads((self.directory / "summary.json").read_text())

    @property
    def exit_states(self):
        return sorted(
            (
                get_service_name(container),
                container["State"]["Status"],
                container["State"]["ExitCode"],
            )
            for container in self.containers
        )


def get_service_name(container):
    return container["Config"]["Labels"]["com.docker.compose.service"]
