"""The console's HTTP server and the run report, tested without a browser."""

import os
import pty
import re
import signal
import socket
import subprocess

import numpy as np
import pytest
from console_client import ConsoleClient, decode_floats, get_column
from harness import BINARY

BUOYS = """
duration_s: 100000
vehicles:
  - {id: a, model: buoy, script: [{at_s: 1, send_bytes: 8}]}
  - {id: b, model: buoy, start: {north_m: 100}}
"""


@pytest.fixture(scope="module")
def console(session_shoal, mission):
    client = ConsoleClient(session_shoal.start("view", mission.directory))
    client.wait_until_finished()
    yield client
    client.job.process.send_signal(signal.SIGINT)
    client.job.wait()


def test_server_listens_on_loopback_only(console):
    with open("/proc/net/tcp") as tcp_table:
        sockets = [line.split() for line in tcp_table]
    listening = [row[1] for row in sockets if row[1].endswith(f":{console.port:04X}")]
    assert set(listening) == {f"0100007F:{console.port:04X}"}


@pytest.mark.parametrize("path", ["/", "/run", "/history", "/scene", "/control"])
def test_requests_require_valid_token_host_and_origin(console, path):
    own_host = f"localhost:{console.port}"
    method = "POST" if path == "/control" else "GET"
    response = console.request(path, method, {"Host": own_host, "Origin": f"http://{own_host}"})
    assert response[0] == 200
    for token in ("", console.token[:-1], console.token + "0", "0" * len(console.token)):
        assert console.request(path, method, token=token)[0] == 403
    for host in ("example.test", "localhost.example.test", "127.0.0.1:80@example.test", ""):
        assert console.request(path, method, {"Host": host})[0] == 403
    for origin in ("http://example.test", "null", f"http://127.0.0.1:{console.port + 1}"):
        assert console.request(path, method, {"Origin": origin})[0] == 403


def test_control_endpoint_accepts_only_post(console):
    assert console.request("/control", verb="status")[0] == 404
    assert console.send_control("pause") == {"reply": None, "error": "the run is over"}


@pytest.mark.parametrize(("at_s", "span_s"), [(0, 0), (3002, 0), (8400, 60), (500, 5000), (1e9, 1)])
def test_scene_matches_exported_tracks_and_packets(console, mission, at_s, span_s):
    run = console.get_json("/run")
    scene = console.get_json("/scene", at_s=at_s, span_s=span_s)
    times_s = scene["frames"]["times_s"]
    end_s = mission.summary["sim_time_s"]
    assert (scene["from_s"], scene["to_s"]) == (min(at_s, end_s), min(at_s + span_s, end_s))
    assert scene["from_s"] - 5 < times_s[0] <= scene["from_s"] and times_s[-1] >= scene["to_s"]
    east_m_by_time_and_id = {
        (float(row["t_s"]), row["id"]): row["east_m"] for row in mission.read_table("tracks")
    }
    expected = [
        [float(east_m_by_time_and_id[time_s, name]) for name in run["ids"]] for time_s in times_s
    ]
    assert get_column(scene["frames"], "east_m") == pytest.approx(np.array(expected), abs=0.005)

    window_start_s = scene["from_s"] - scene["link_window_s"]
    assert [
        (run["ids"][int(sender)], run["ids"][int(receiver)], run["fates"][int(outcome_index)])
        for _, _, sender, receiver, outcome_index in decode_floats(scene["passages"]).reshape(-1, 5)
    ] == [
        (row["from"], row["to"], row["outcome"])
        for row in mission.read_table("packets")
        if float(row["end_s"]) >= window_start_s and float(row["sent_s"]) <= scene["to_s"]
    ]


def test_scene_route_and_search_grid_match_the_run(console, mission):
    search = next(stage for stage in mission.summary["stages"] if stage["name"] == "search")
    transit_scene = console.get_json("/scene", at_s=search["start_s"] / 2)
    route = next(plan["route"] for plan in transit_scene["plans"] if plan["vehicle"] == 0)
    points = np.array(route["north_m"]) + 1j * np.array(route["east_m"])
    path = np.linspace(points[:-1], points[1:], 1000)
    position = [get_column(transit_scene["frames"], name)[0, 0] for name in ("north_m", "east_m")]
    assert abs(path - complex(*position)).min() < 30
    assert not any(plan["grid"] for plan in transit_scene["plans"])

    search_scene = console.get_json("/scene", at_s=search["end_s"] - 60)
    grid = next(plan["grid"] for plan in search_scene["plans"] if plan["grid"])
    cells = decode_floats(grid["cells"]).view(np.uint8).reshape(-1, grid["columns"])
    north_m, east_m = (
        get_column(search_scene["frames"], name)[0, 0] for name in ("north_m", "east_m")
    )
    row, column = np.array([north_m - grid["south_m"], east_m - grid["west_m"]]) // grid["cell_m"]
    assert cells[int(row), int(column)] < 40 and 100 < np.median(cells) <= 128


def test_response_size_does_not_grow_with_run_duration(shoal):
    sizes = []
    for duration_s in (400, 4000):
        settings = {"vehicles.0.count": 200, "duration_s": duration_s, "step_s": 0.5}
        scenario = shoal.write_scenario("vehicles: [{model: buoy}]")
        run = shoal.run(scenario, "--in-process", settings=settings)
        console = ConsoleClient(shoal.start("view", run.directory))
        times_s = console.wait_until_finished()["overview"]["times_s"]
        assert len(set(np.diff(times_s))) == 1 and times_s[-1] > 0.99 * duration_s
        requests = [("/history", {}), ("/scene", {"at_s": 200, "span_s": 1e6})]
        sizes.append(sum(len(console.request(path, **query)[1]) for path, query in requests))
    assert sizes[1] < 1.5 * sizes[0]


def test_live_run_is_controllable_and_not_blocked_by_a_stalled_client(shoal):
    job = shoal.start("run", shoal.write_scenario(BUOYS), "--in-process", "--console", "--paused")
    console = ConsoleClient(job)
    run = shoal.open_run("runs/scenario-1")
    console.wait_for_update(lambda update: update["live"])
    response = console.send_control("fault", "kind=dropout", "vehicles=[c]")
    assert "vehicle's id" in response["error"]
    response = console.send_control("fault", "kind=dropout", 'vehicles=["b"]')
    assert response["reply"][0]["number"] == 1
    console.send_control("step", "30")
    console.wait_for_update(lambda update: update["history"]["end_s"] == 3)
    outcome_index = decode_floats(console.get_json("/scene", at_s=3)["passages"])[-1]
    assert console.get_json("/run")["fates"][int(outcome_index)] == "dropout"

    # This client requests far more data than the socket buffers hold, and never reads it.
    with socket.create_connection(("127.0.0.1", console.port)) as stalled:
        stalled.sendall(
            200 * f"GET /?token={console.token} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()
        )
        assert console.send_control("status")["reply"]["state"] == "paused"
        view_pid = next(
            pid for pid, argv in job.list_processes().items() if argv[0].endswith("-view")
        )
        os.kill(view_pid, signal.SIGSTOP)
        run.ctl("resume")
        job.wait_until(lambda: "results:" in job.stdout)
        os.kill(view_pid, signal.SIGCONT)
        assert not job.wait().list_processes()
    assert run.summary["sim_time_s"] == 100000


def test_console_keeps_serving_after_the_run_on_a_terminal(shoal):
    master_fd, slave_fd = pty.openpty()
    command = [BINARY, "run", "follow", "--in-process", "--console"]
    with subprocess.Popen(command, cwd=shoal.directory, stdin=slave_fd, stdout=slave_fd) as process:
        try:
            os.close(slave_fd)
            output = ""
            while "Ctrl-C" not in output or "token=" not in output:
                output += os.read(master_fd, 4096).decode()
            socket.create_connection(("127.0.0.1", re.search(r":(\d+)/", output)[1])).close()
        finally:
            process.send_signal(signal.SIGINT)
    os.close(master_fd)
    assert process.returncode == 0


def test_view_next_waits_for_a_new_run_and_exits_at_its_end(shoal):
    scenario = shoal.write_scenario(BUOYS)
    port = shoal.find_free_endpoint().rpartition(":")[2]
    shoal("run", scenario, "--in-process", "--set", "duration_s=1")
    os.utime(shoal.directory / "runs/scenario-1/run.mcap", (0, 0))
    console = ConsoleClient(shoal.start("view", "runs", "--next", "--until-end", "--port", port))
    assert console.port == int(port) and console.get_json("/history")["history"] is None
    assert "cannot listen" in shoal("view", "runs/scenario-1", "--port", port, status=1).stderr
    job = shoal.start("run", scenario, "--in-process", "--paused")
    console.wait_for_update(lambda update: update["live"])
    assert console.get_json("/run")["title"] == "runs/scenario-2"
    shoal.open_run("runs/scenario-2").ctl("stop")
    job.wait()
    console.job.wait()


def test_view_tails_a_run_across_kill_and_resume(shoal):
    flags = ["--in-process", "--set", "duration_s=2000", "--speed", 50, "--out", "run"]
    job = shoal.start("run", shoal.write_scenario(BUOYS), *flags)
    job.wait_until(lambda: job.stdout)
    console = ConsoleClient(shoal.start("view", "run"))
    first_update = console.wait_for_update(lambda update: update["history"]["end_s"] > 0)
    job.kill()
    assert console.wait_for_update(lambda update: not update["live"])["history"]["summary"] is None
    shoal("report", "run")
    assert "unfinished" in (shoal.directory / "run/report.html").read_text()
    shoal("run", "--resume", "run", "--in-process")
    assert console.wait_until_finished()["end_s"] == 2000
    assert console.get_json("/history")["generation"] > first_update["generation"]


def test_invalid_input_is_reported_with_its_cause(shoal, mission):
    assert "nowhere/run.mcap" in shoal("view", "nowhere", status=2).stderr
    assert "not a directory" in shoal("view", "nowhere", "--next", status=2).stderr
    for flag in ("--console", "--report"):
        job = shoal("run", "patrol", flag, "--set", "record.enabled=false", status=2)
        assert "record.enabled" in job.stderr

    content = bytearray((mission.directory / "run.mcap").read_bytes())
    start = content.index(b"\x28\xb5\x2f\xfd", len(content) // 2)  # zstd magic number
    content[start + 100] ^= 0x10
    (shoal.directory / "run.mcap").write_bytes(content)
    assert "damaged after" in shoal("report", ".", status=2).stderr
    console = ConsoleClient(shoal.start("view", "."))
    damaged = console.wait_for_update(lambda update: update["history"]["state"] == "damaged")
    end_s = damaged["history"]["end_s"]
    assert 0 < end_s == console.get_json("/scene", at_s=1e9)["frames"]["times_s"][-1]


def test_report_matches_summary(shoal):
    job = shoal("run", "follow", "--in-process", "--report", "--set", "channel.loss=0.25")
    assert job.stdout.endswith("report: runs/follow-1/report.html\n")
    run = shoal.open_run("runs/follow-1")
    page = (run.directory / "report.html").read_text()
    text = re.sub(r"(\s*<[^>]*>\s*)+", "|", page)
    for outcome in ("delivered", "noise"):
        assert f"|{outcome.capitalize()}|{run.summary['packets'][outcome]}|" in text
    assert all(f"|{axis}|" in text for axis in ("Range error (m)", "Delivered (%)", "Reason"))
    assert run.digest in page and str(shoal.directory) not in page
