"""A scenario and seed produce the same digest in every execution mode."""

import pytest


def test_digest_matches_across_processes_in_process_and_in_batch(shoal, mission):
    unrecorded = shoal.run("mission", "--in-process", settings={"record.enabled": False})
    assert not (unrecorded.directory / "run.mcap").exists()
    ignored_fields = {"wall_time_s": None, "inputs": None}
    assert unrecorded.summary | ignored_fields == mission.summary | ignored_fields
    first, second = shoal.batch("mission", "1-2")
    assert first["digest"] == mission.digest != second["digest"]


@pytest.mark.parametrize(
    ("flags", "env"),
    [
        ([], {}),
        (["--in-process", "--set=record={every_s: 0.3, packets: counts}"], {}),
        (["--in-process"], {"GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA,-FMA4"}),
        (["--in-process"], {"SHOAL_LANES": "1"}),
    ],
    ids=["processes", "recording", "no-fma", "scalar"],
)
def test_saved_scenario_reproduces_the_digest(shoal, short_mission, flags, env):
    rerun = shoal.run(short_mission.directory / "scenario.yaml", *flags, env=env)
    assert rerun.digest == short_mission.digest


def test_digest_matches_with_separate_roles_over_authenticated_tcp(shoal, short_mission):
    def start_role(name, *flags, key=None):
        return shoal.start(name, *flags, f"--key=keys/{key or name}/{key or name}.key")

    shoal("keys")
    endpoint = shoal.find_free_endpoint()
    connect_flags = "--connect", endpoint, "--timeout-s=300"
    world = start_role(
        "world", short_mission.directory / "scenario.yaml", "--listen", endpoint, "--out=out"
    )
    wrong_key_job = start_role("coordinator", *connect_flags, key="agent").wait(1)
    assert "not the coordinator's" in wrong_key_job.stderr
    assert endpoint in shoal("agent", "--connect", endpoint, "--timeout-s=1", status=1).stderr
    for job in [
        start_role("agent", *connect_flags, "--count=4"),
        start_role("coordinator", *connect_flags),
        world,
    ]:
        job.wait()
    assert shoal.open_run("out").digest == short_mission.digest


def test_digest_is_sensitive_to_small_position_and_packet_changes(shoal):
    scenario = shoal.write_scenario(
        "duration_s: 5\nvehicles: [{id: a, script: [{send_bytes: 4}]}, {start: {north_m: 90}}]"
    )
    changes = [
        {},
        {"vehicles.1.start.east_m": 0.001},
        {"channel.loss": 1},
        {"vehicles.0.script.0.send_bytes": 5},
    ]
    digests = {shoal.batch(scenario, "1", settings=change)[0]["digest"] for change in changes}
    assert len(digests) == 4
