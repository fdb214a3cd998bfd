"""Listening on an ipc:// endpoint replaces only a socket that nothing listens on."""

import socket

import pytest

SHORT = {"duration_s": 1, "vehicles": [{"id": "a"}]}


@pytest.mark.parametrize("name", ["notes.txt", "@notes"])
@pytest.mark.parametrize(
    "command", [["world", "scenario.yaml", "--in-process"], ["trainer", "ddpg", "capture"]]
)
def test_file_is_kept(shoal, command, name):
    shoal.write_scenario(SHORT)
    (shoal.directory / name).write_text("kept")
    assert "not a socket" in shoal(*command, f"--listen=ipc://{name}", "--out=out", status=2).stderr
    assert (shoal.directory / name).read_text() == "kept"


def test_file_named_as_the_control_socket_is_kept(shoal):
    (shoal.directory / "out").mkdir()
    (shoal.directory / "out/control.sock").write_text("kept")
    shoal("run", shoal.write_scenario(SHORT), "--in-process", "--out=out")
    assert (shoal.directory / "out/control.sock").read_text() == "kept"


def test_stale_socket_goes_to_one_of_several_worlds(shoal, monkeypatch):
    monkeypatch.chdir(shoal.directory)
    with socket.socket(socket.AF_UNIX) as stale_socket:
        stale_socket.bind("world")
    command = "world", shoal.write_scenario(SHORT), "--in-process", "--external=a"
    jobs = [shoal.start(*command, "--listen=ipc://world", f"--out={n}") for n in range(4)]
    shoal.wait_until(lambda: sum(job.process.poll() is None for job in jobs) <= 1)
    (winner,) = [job for job in jobs if job.process.poll() is None]
    assert all("in use" in job.wait(2).stderr for job in jobs if job is not winner)
    shoal("agent", "--connect=ipc://world")
    winner.wait()
