"""Runs the built `shoal` executable as a subprocess and reads its output files."""

import csv
import json
import os
import signal
import socket
import subprocess
import time
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parents[2]
BUILD = os.environ.get("SHOAL_BUILD", "build")
BINARY = ROOT / BUILD / "bin" / "shoal"

# CI sets SHOAL_SAMPLE=1 to run the acceptance tests on fewer seeds and to skip the slowest.
IS_SAMPLE_RUN = os.environ.get("SHOAL_SAMPLE") == "1"

# Long enough that only a hang exceeds it, even on a heavily loaded machine.
TIMEOUT_S = 200


def wait_until(condition):
    """Polls `condition` for up to TIMEOUT_S and returns its first truthy value."""
    deadline = time.monotonic() + TIMEOUT_S
    while not (value := condition()):
        assert time.monotonic() < deadline, f"condition was not met within {TIMEOUT_S} s"
        time.sleep(0.02)
    return value


def read_csv(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, strict=True))


def format_set_flags(settings):
    """Returns one `--set` flag for each dotted key in the mapping `settings`."""
    return [f"--set={key}={json.dumps(value)}" for key, value in (settings or {}).items()]


class Job:
    """A `shoal` subprocess in its own process group, as a shell would start it."""

    def __init__(self, arguments, directory, log_path, env, prefix=()):
        self.stdout_path = log_path.with_suffix(".out")
        self.stderr_path = log_path.with_suffix(".err")
        with open(self.stdout_path, "w") as stdout, open(self.stderr_path, "w") as stderr:
            self.process = subprocess.Popen(
                [*prefix, BINARY, *map(str, arguments)],
                cwd=directory,
                env=os.environ | (env or {}),
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        self.pid = self.process.pid

    @property
    def stdout(self):
        return self.stdout_path.read_text(errors="replace")

    @property
    def stderr(self):
        return self.stderr_path.read_text(errors="replace")

    def list_processes(self):
        """Returns the argv of each live process in the process group, keyed by pid."""
        processes = {}
        for directory in Path("/proc").glob("[0-9]*"):
            try:
                state, _, group = (directory / "stat").read_text().rpartition(")")[2].split()[:3]
                if int(group) == self.pid and state != "Z":
                    processes[int(directory.name)] = (directory / "cmdline").read_text().split("\0")
            except OSError:
                continue
        return processes

    def wait_until(self, condition):
        """Returns the first truthy value of `condition`; fails if the process exits first."""

        def poll_condition():
            has_exited = self.process.poll() is not None
            value = condition()
            assert value or not has_exited, self.stderr
            return value

        return wait_until(poll_condition)

    def wait(self, status=0):
        """Waits for the process to exit with `status` and without a sanitizer report."""
        assert self.process.wait(TIMEOUT_S) == status, self.stderr
        assert "Sanitizer" not in self.stderr and "runtime error:" not in self.stderr, self.stderr
        return self

    def kill(self):
        if self.process.poll() is None:
            os.killpg(self.pid, signal.SIGKILL)
            self.process.wait()


class Run:
    """The output directory of one run."""

    def __init__(self, shoal, directory):
        self.shoal = shoal
        self.directory = shoal.directory / directory

    @property
    def summary(self):
        return json.loads((self.directory / "summary.json").read_text())

    @property
    def digest(self):
        return self.summary["digest"]

    def ctl(self, *arguments, status=0):
        """Runs `shoal ctl`. Returns its JSON reply, or its stderr if `status` is not 0."""
        job = self.shoal("ctl", "--run", self.directory, *arguments, status=status)
        return job.stderr if status else json.loads(job.stdout)

    def wait_for_status(self, job, condition):
        """Polls `shoal ctl status` while `job` runs; returns the first to satisfy `condition`."""

        def poll_status():
            request = self.shoal.start("ctl", "--run", self.directory, "status")
            if request.process.wait() != 0:
                return None
            status = json.loads(request.stdout)
            return status if condition(status) else None

        return job.wait_until(poll_status)

    def read_table(self, name):
        """Returns the rows of `tracks`, `packets` or `events`, exporting them if necessary."""
        path = self.directory / f"{name}.csv"
        if not path.exists():
            self.shoal("export", self.directory)
        return read_csv(path)


class Shoal:
    """Starts `shoal` commands in `directory`, and kills any still running on context exit."""

    root, build = ROOT, BUILD
    wait_until = staticmethod(wait_until)
    read_csv = staticmethod(read_csv)
    format_set_flags = staticmethod(format_set_flags)

    def __init__(self, directory):
        self.directory = directory
        self.jobs = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for job in self.jobs:
            job.kill()

    def start(self, *arguments, env=None, prefix=()):
        log_path = self.directory / f".job-{len(self.jobs)}"
        self.jobs.append(Job(arguments, self.directory, log_path, env, prefix))
        return self.jobs[-1]

    def __call__(self, *arguments, status=0, env=None):
        """Runs a command to completion and asserts that it exits with `status`."""
        return self.start(*arguments, env=env).wait(status)

    def write_scenario(self, content, name="scenario.yaml"):
        """Writes `content`, which is YAML text or a mapping, to the file `name`; returns `name`."""
        text = content if isinstance(content, str) else yaml.safe_dump(content)
        (self.directory / name).write_text(text, encoding="utf-8")
        return name

    def run(self, scenario, *flags, settings=None, env=None):
        """Runs `shoal run` into a new output directory and returns its Run."""
        output = f"run-{len(self.jobs)}"
        self("run", scenario, "--out", output, *flags, *format_set_flags(settings), env=env)
        return self.open_run(output)

    def open_run(self, directory):
        return Run(self, directory)

    def batch(self, scenario, seeds, *flags, settings=None):
        """Runs `shoal batch` and returns the rows of its runs.csv."""
        output = self.directory / f"batch-{len(self.jobs)}"
        flags = [*flags, *format_set_flags(settings)]
        self("batch", scenario, "--seeds", seeds, "--out", output, *flags)
        return read_csv(output / "runs.csv")

    @staticmethod
    def find_free_endpoint():
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            return f"tcp://127.0.0.1:{probe.getsockname()[1]}"
