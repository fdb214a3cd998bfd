"""Regression tests for issues reported against other simulators, each named after its report.

The cases that need no subprocess are among the unit tests.
"""

import contextlib
import os
import random
import signal
import time

CONTENDED_CHANNEL = """
duration_s: 60
channel: {loss: 0.2}
mac: {kind: aloha, backoff_s: 2}
patrol: {report_every_s: 2}
vehicles: [{count: 4, behaviour: patrol}]
"""


def test_subt_257_digest_is_independent_of_delays_and_start_order(shoal):
    expected = shoal.run(shoal.write_scenario(CONTENDED_CHANNEL), "--in-process").digest
    for seed in range(2):
        rng = random.Random(seed)
        endpoint = shoal.find_free_endpoint()
        connect_flags = "--connect", endpoint, "--timeout-s=300"
        commands = [("agent", *connect_flags, f"--id=auv-{n}") for n in range(1, 5)]
        commands += [
            ("coordinator", *connect_flags),
            ("world", "scenario.yaml", "--listen", endpoint, f"--out={seed}", "--speed=100"),
        ]
        rng.shuffle(commands)
        jobs = [shoal.start(*command) for command in commands]
        while running := [job for job in jobs if job.process.poll() is None]:
            with contextlib.suppress(ProcessLookupError):
                pid = rng.choice(running).pid
                os.kill(pid, signal.SIGSTOP)
                time.sleep(rng.uniform(0, 0.02))
                os.kill(pid, signal.SIGCONT)
            time.sleep(0.002)
        for job in jobs:
            job.wait()
        assert shoal.open_run(str(seed)).digest == expected


def test_lrauv_36_world_waits_for_a_late_agent_and_reports_its_id(shoal):
    endpoint = shoal.find_free_endpoint()
    job = shoal.start(
        "run",
        shoal.write_scenario(CONTENDED_CHANNEL),
        "--external=auv-3",
        "--listen",
        endpoint,
        "--out=late",
    )
    job.wait_until(lambda: "auv-3" in job.stderr)
    assert "waiting for" in job.stderr
    shoal("agent", "--connect", endpoint)
    job.wait()
    assert shoal.open_run("late").digest == shoal.run("scenario.yaml", "--in-process").digest


def test_goby3_115_pacing_does_not_change_packet_outcomes(shoal):
    unpaced = shoal.run(shoal.write_scenario(CONTENDED_CHANNEL))
    paced = shoal.run("scenario.yaml", "--speed=120")
    assert paced.digest == unpaced.digest
    assert paced.read_table("packets") == unpaced.read_table("packets")
    assert {"delivered", "collision", "noise"} <= {
        row["outcome"] for row in paced.read_table("packets")
    }


def test_gz_transport_166_unreachable_world_times_out_and_reports_the_endpoint(shoal):
    endpoint = shoal.find_free_endpoint()
    for job in [
        shoal.start(role, "--connect", endpoint, "--timeout-s=1")
        for role in ("agent", "coordinator")
    ]:
        assert endpoint in job.wait(1).stderr


def test_gz_transport_166_world_rejects_a_wildcard_port(shoal):
    assert "PORT" in shoal("world", "patrol", "--listen=tcp://127.0.0.1:*", status=2).stderr
