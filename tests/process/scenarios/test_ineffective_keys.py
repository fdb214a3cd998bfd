"""A key that can have no effect is rejected with its cause, or dropped with a notice.

tests/unit/runner/test_key_effects.c covers every key. These tests cover messages and exemptions.
"""

import pytest
import yaml
from controllers import build_plugin
from harness import ROOT

CASES = ROOT / "tests/fixtures/cases"
PAIR = "duration_s: 30\nvehicles: [{id: a}, {id: b, model: buoy, start: {north_m: 500}}]\n"


def read_case(name):
    return (CASES / f"{name}.yaml").read_text()


# The scenario, then the line and key of its error, and what would make the key apply.
INEFFECTIVE_KEYS = [
    (read_case("ignored-keys/cell_m-no-file"), "3: ocean.bathymetry.cell_m", "bathymetry.file"),
    (read_case("ignored-keys/fault-stage-no-mission"), "3: faults.0.stage", "behaviour: mission"),
    (read_case("ignored-keys/goal-radius-no-goal"), "4: goal.vehicles", "goal.kind: near"),
    (
        read_case("ignored-keys/route-speed-with-follow-route"),
        "3: vehicles.0.route.speed_mps",
        "`waypoints`",
    ),
    (read_case("ignored-keys/usim-wp-depth"), "2: vehicles.0.waypoints.0.depth_m", "can dive"),
    (PAIR + "channel: {source_level_db: 120}", "3: channel.source_level_db", "calibrate: false"),
    (PAIR + "channel: {model: disc}\nocean: {wind_mps: 20}", "4: ocean.wind_mps", "physical"),
    (PAIR + "faults: [{kind: sensor, sensor: camera}]", "3: faults.0.sensor", "`cameras`"),
    (PAIR + "faults: [{kind: kill, at_s: 31}]", "3: faults.0.at_s", "duration_s"),
    (PAIR + "faults: [{kind: partition, vehicles: [a, b]}]", "3: faults.0.vehicles", "not listed"),
    (PAIR + "capture: {team: 3}", "3: capture.team", "behaviour: mission"),
    (
        "channel: {modem: m16}\nvehicles: [{navigation: {fix_every_s: 30}}]",
        "2: vehicles.0.navigation.fix_every_s",
        "cannot measure range",
    ),
    (
        "vehicles: [{model: usimmarine, script: [{speed_mps: 9}]}]",
        "1: vehicles.0.script.0.speed_mps",
        "above 2,",
    ),
    (
        "vehicles: [{model: usimmarine, behaviour: patrol}]\npatrol: {speed_mps: 9}",
        "2: patrol.speed_mps",
        "top speed",
    ),
    (
        "vehicles: [{model: usimmarine, behaviour: waypoints}]\n"
        "follow: {speed_mps: 9, route: [{north_m: 50, east_m: 0}]}",
        "2: follow.speed_mps",
        "top speed",
    ),
]
for_each_key = pytest.mark.parametrize(
    ("text", "location", "remedy"),
    INEFFECTIVE_KEYS,
    ids=[location.split()[1] for _, location, _ in INEFFECTIVE_KEYS],
)


@for_each_key
def test_ineffective_key_is_rejected_with_its_cause(shoal, text, location, remedy):
    error = shoal("check", shoal.write_scenario(text), status=2).stderr
    assert f"scenario.yaml:{location}: has no effect" in error and remedy in error


@for_each_key
def test_version_1_drops_the_key_with_a_notice(shoal, text, location, remedy):
    job = shoal("check", shoal.write_scenario(f"{text}\nversion: 1\n"))
    assert f"notice: scenario.yaml:{location}: has no effect" in job.stderr and remedy in job.stderr
    assert shoal("check", shoal.write_scenario(job.stdout, "migrated.yaml")).stderr == ""


def test_version_1_drops_a_whole_fault_whose_stage_never_starts(shoal):
    text = "version: 1\n" + read_case("ignored-keys/fault-stage-no-mission")
    job = shoal("run", shoal.write_scenario(text), "--out", "old")
    assert job.stderr.count("notice:") == 1
    without_fault = shoal.run("scenario.yaml", "--in-process", settings={"faults": []})
    assert shoal.open_run("old").digest == without_fault.digest


@pytest.mark.parametrize("version", [1, 2])
def test_flag_is_judged_as_version_2(shoal, version):
    name = shoal.write_scenario(f"version: {version}\n" + read_case("source-level-ignored"))
    flag = "channel.source_level_db=120"
    error = shoal("run", name, "--out", "out", "--set", flag, status=2).stderr
    assert f"--set {flag}: channel.source_level_db: has no effect" in error
    sweep = ("--sweep", f"{flag},200")
    error = shoal("batch", name, "--seeds", "1", "--out", "batch", *sweep, status=2).stderr
    assert "channel.source_level_db: has no effect" in error


@pytest.mark.parametrize(
    "keys",
    [
        "goal: {radius_m: 200}\nnoise_sources: {speed_kn: 3.0}",  # defaults
        "channel: {modem: nm3, source_level_db: 168}",  # a derived value
        "follow: {network: {hidden: 9}}\ngoal: {reward: paper}",  # training
        "mac: {kind: tdma, backoff_s: 3}\nchannel: {model: disc, spreading: 2}",  # alternatives
    ],
)
def test_exempt_key_is_accepted_without_a_notice(shoal, keys):
    assert shoal("check", shoal.write_scenario(PAIR + keys)).stderr == ""


def test_sweep_may_switch_off_keys_of_the_file(shoal):
    name = shoal.write_scenario(PAIR + "noise_sources: {count: 2, radius_m: 50}")
    sweep = ("--sweep", "noise_sources.count=0,1")
    job = shoal("batch", name, "--seeds", "1-3", "--out", "batch", *sweep)
    assert job.stderr.count("noise_sources.radius_m: has no effect") == 1
    rows = shoal.read_csv(shoal.directory / "batch/runs.csv")
    assert [row["outcome"] for row in rows] == ["success"] * 6


@pytest.mark.parametrize(
    "flag", ["channel.modem=seatrac", "channel.modem=m64", "channel.ranging_sd_m=-1"]
)
def test_flag_may_switch_off_ranging(shoal, flag):
    notice = shoal("check", "coastal", "--set", flag).stderr
    assert notice.startswith("notice:") and "navigation.fix_every_s: has no effect" in notice


def test_key_in_the_briefing_applies_to_user_code(shoal):
    scenario = yaml.safe_load(read_case("ignored-keys/goal-radius-no-goal"))
    job = shoal.start("run", shoal.write_scenario(scenario), "--external", "a", "--out", "out")
    job.wait_until(lambda: "listening on" in job.stdout or "waiting" in job.stdout + job.stderr)
    scenario["vehicles"][0]["command"] = ["controller"]
    assert shoal("check", shoal.write_scenario(scenario, "controlled.yaml")).stderr == ""


def write_traffic_scenario(shoal, level, header=""):
    plugin = build_plugin(shoal.directory, "idle", "", level=level)
    return shoal.write_scenario(
        f"traffic: [{{to: b, every_s: 5}}]\nduration_s: 30\n{header}"
        f"vehicles: [{{id: a, plugin: {plugin}}}, {{id: b, start: {{north_m: 500}}}}]"
    )


@pytest.mark.parametrize("flags", [(), ("--in-process",)])
def test_traffic_from_a_whole_agent_is_rejected(shoal, flags):
    name = write_traffic_scenario(shoal, "AGENT")
    job = shoal.start("run", name, "--allow-code", "--out", "out", *flags)
    assert job.process.wait() != 0
    assert "scenario.yaml:1: traffic.0: has no effect" in job.stdout + job.stderr


def test_traffic_from_a_behaviour_is_sent(shoal):
    run = shoal.run(write_traffic_scenario(shoal, "BEHAVIOUR"), "--allow-code")
    assert run.read_table("packets")


def test_version_1_runs_a_whole_agent_with_a_traffic_notice(shoal):
    name = write_traffic_scenario(shoal, "AGENT", "version: 1\n")
    job = shoal("run", name, "--allow-code", "--out", "out")
    assert "notice: scenario.yaml:1: traffic.0: has no effect if" in job.stderr
