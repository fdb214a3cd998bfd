"""Times the console with 1,000 vehicles, in Chromium without a GPU."""

import signal
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median, quantiles

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
from browser import launch_chromium, open_page
from console_client import ConsoleClient
from harness import Shoal

SCENARIO_ARGUMENTS = ["patrol", "--in-process", "--set=vehicles.0.count=1000"]

FRAME_INTERVALS_JS = """(seconds) => new Promise((resolve) => {
    const times = [];
    requestAnimationFrame(function recordFrame(now) {
        times.push(now);
        if (now < times[0] + 1000 * seconds) requestAnimationFrame(recordFrame);
        else resolve(times.slice(1).map((time, i) => time - times[i]));
    });
})"""


def report_frame_rate(label, page):
    page.wait_for_timeout(2000)
    initial_clock = page.inner_text("#clock")
    intervals_ms = page.evaluate(FRAME_INTERVALS_JS, 8)
    assert page.inner_text("#clock") != initial_clock, "the page's clock did not advance"
    rate = 1000 * len(intervals_ms) / sum(intervals_ms)
    p95_ms = quantiles(intervals_ms, n=20)[-1]
    print(f"{label:<58}{rate:>10.0f}   95% of frames within {p95_ms:.0f} ms", flush=True)


def benchmark_live_run(shoal, browser):
    job = shoal.start("run", *SCENARIO_ARGUMENTS, "--console", "--speed=10")
    with open_page(browser, ConsoleClient(job).url) as page:
        report_frame_rate("console, 1,000 vehicles live at 10 x: frames per second", page)
    job.process.send_signal(signal.SIGINT)
    job.wait(1)


def benchmark_finished_run(shoal, browser):
    run = shoal.run(*SCENARIO_ARGUMENTS, "--set=duration_s=3600")
    size_mb = (run.directory / "run.mcap").stat().st_size / 1e6
    start_s = time.perf_counter()
    console = ConsoleClient(shoal.start("view", run.directory))
    console.wait_until_finished()
    label = f"one-hour recording, {size_mb:.0f} MB: seconds to index"
    print(f"{label:<58}{time.perf_counter() - start_s:>10.1f}")
    latencies_s = []
    for at_s in range(100, 3600, 170):
        start_s = time.perf_counter()
        console.request("/scene", at_s=at_s)
        latencies_s.append(time.perf_counter() - start_s)
    print(f"{'  ms to serve a scene':<58}{1000 * median(latencies_s):>10.0f}")
    with open_page(browser, console.url) as page:
        page.get_by_role("button", name="Play").click()
        report_frame_rate("  played at 10 x: frames per second", page)
    status = Path(f"/proc/{console.job.pid}/status").read_text().split()
    print(f"{'  peak server memory, MB':<58}{int(status[status.index('VmHWM:') + 1]) / 1e3:>10.0f}")
    console.job.kill()


def measure_run_time_s(shoal, browser=None):
    """Returns the wall time of an unpaced run. If given, `browser` holds a suspended console."""
    output_directory = f"run-{len(shoal.jobs)}"
    job = shoal.start(
        "run",
        *SCENARIO_ARGUMENTS,
        "--paused",
        "--out",
        output_directory,
        *(["--console"] if browser else []),
    )
    run = shoal.open_run(output_directory)
    run.wait_for_status(job, lambda status: status["state"] == "paused")
    with ExitStack() as stack:
        if browser:
            page = stack.enter_context(open_page(browser, ConsoleClient(job).url))
            page.get_by_text("paused").wait_for()
            debugger = page.context.new_cdp_session(page)
            debugger.send("Debugger.enable")
            debugger.send("Debugger.pause")
        start_s = time.perf_counter()
        run.ctl("resume")
        job.wait_until(lambda: "results:" in job.stdout)
        elapsed_s = time.perf_counter() - start_s
    job.wait()
    return elapsed_s


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory, Shoal(Path(directory)) as shoal:
        with launch_chromium() as browser:
            benchmark_live_run(shoal, browser)
            benchmark_finished_run(shoal, browser)
            ratio = median(
                measure_run_time_s(shoal, browser) / measure_run_time_s(shoal) for _ in range(5)
            )
        print(f"{'run time with a stalled browser, relative to no console':<58}{ratio:>10.2f}")
