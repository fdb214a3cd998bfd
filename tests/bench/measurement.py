"""Times Shoal against a limit or a peer, as medians of interleaved measurements."""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

BENCH_DIRECTORY = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("SHOAL_BUILD", BENCH_DIRECTORY.parent.parent / "build"))


SHOAL = BUILD / "bin/shoal"


def make_command_benchmark(*command, **variables):
    """Returns a benchmark function that runs `command` and parses its stdout as a number."""
    options = {"text": True, "env": os.environ | variables}
    return lambda: float(subprocess.check_output([*map(str, command)], **options))


def measure_command(*arguments):
    """Runs a `shoal` command; returns its wall time in seconds and peak memory in megabytes."""
    # A direct child would inherit this process's peak RSS, so GNU time starts the command.
    with tempfile.NamedTemporaryFile("r") as peak_file:
        command = "time", "--format=%M", f"--output={peak_file.name}", SHOAL, *map(str, arguments)
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start, int(peak_file.read()) * 1024 / 1e6


def make_run_benchmark(scenario, summary_key, *flags):
    """Returns a benchmark function that gives `summary_key` of a run per second of wall time."""

    def measure():
        with tempfile.TemporaryDirectory() as directory:
            command = [SHOAL, "run", scenario, "--out", directory, *flags]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            summary = json.loads(Path(directory, "summary.json").read_text())
        return summary[summary_key] / summary["wall_time_s"]

    return measure


def format_number(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def report_benchmark(label, benchmark, repeat_count, **peers):
    """Prints the median of `benchmark` over `repeat_count` rounds, and its ratio to each peer."""
    rounds = [[measure() for measure in (benchmark, *peers.values())] for _ in range(repeat_count)]
    text = f"{label:<64}{format_number(median(results[0] for results in rounds)):>12}"
    for column, name in enumerate(peers, 1):
        ratio = median(results[0] / results[column] for results in rounds)
        peer_median = median(results[column] for results in rounds)
        text += f"   {ratio:.2f} x {name} ({format_number(peer_median)})"
    print(text, flush=True)
