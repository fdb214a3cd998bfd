"""When `shoal view --until-unwatched` exits."""

from console_client import ConsoleClient


def test_console_exits_after_a_run_that_no_page_shows(shoal):
    run = shoal.run(shoal.write_scenario("duration_s: 1"), "--in-process")
    shoal("view", run.directory, "--until-unwatched")


def test_console_stays_after_the_run_while_a_page_is_open(shoal):
    (shoal.directory / "runs").mkdir()
    console = ConsoleClient(shoal.start("view", "runs", "--next", "--until-unwatched"))
    console.get_json("/history", watching=1)
    shoal("run", shoal.write_scenario("duration_s: 1"), "--in-process")
    console.job.wait_until(lambda: "stays open" in console.job.stdout)
    assert not console.get_json("/history")["closing"]
    console.job.process.terminate()
    console.job.wait()
