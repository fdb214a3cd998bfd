"""Scenario files and flags: equivalent forms parse identically, and errors state their cause."""

import json
import math

import pytest
import yaml

INVALID_LINES = [
    ("step_s: 0,5", "step_s", "write decimals with a point"),
    ("target: {speed_kn: 6 knots}", "target.speed_kn", "write the bare number"),
    ("channel: {fading: flase}", "channel.fading", "expected true or false"),
    ("step_s: .nan", "step_s", "expected a number"),
    ("seed: 2", "seed", "duplicate key"),
    ("durration_s: 5", "durration_s", "nearest valid key is `duration_s`"),
    ("vehicles: [{start: {north_m: 9000}}]", "vehicles.0.start", "expected open water"),
]


@pytest.mark.parametrize(
    "command",
    [["check"], ["run"], ["batch", "--seeds=1", "--out=runs"]],
    ids=lambda command: command[0],
)
@pytest.mark.parametrize(("line", "key", "expected_message"), INVALID_LINES)
def test_scenario_error_reports_file_line_key_and_expectation(
    shoal, command, line, key, expected_message
):
    scenario = shoal.write_scenario(
        f"seed: 1\nobstacles: {{list: [{{north_m: 9000}}]}}\n{line}\n", "bad.yaml"
    )
    job = shoal(*command, scenario, status=2)
    assert f"bad.yaml:3: {key}: " in job.stderr and expected_message in job.stderr
    assert job.stdout == "" and not (shoal.directory / "runs").exists()


def test_unreachable_goal_is_rejected(shoal):
    obstacle_ring = [
        {
            "north_m": round(3000 * math.cos(n * math.pi / 6)),
            "east_m": round(3000 * math.sin(n * math.pi / 6)),
            "radius_m": 900,
        }
        for n in range(12)
    ]
    lines = [
        "vehicles: [{count: 4, model: interceptor, behaviour: mission, layout: line}]",
        "search_area: {south_m: 9000, west_m: 9000}",
        "target: {speed_kn: 6}",
        f"obstacles: {{list: {json.dumps(obstacle_ring)}}}",
    ]
    message = shoal("run", shoal.write_scenario("\n".join(lines)), status=2).stderr
    assert "scenario.yaml:2: search_area: " in message and "route" in message


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["fly"], "fly"),
        (["run"], "missing SCENARIO"),
        (["run", "nowhere"], "`nowhere` is neither a file nor a scenario"),
        (["run", "."], "cannot read ."),
        (["run", "patrol", "--sped=2"], "unknown option --sped"),
        (["run", "patrol", "-seed", "2"], "unknown option -s"),
        (["run", "patrol", "--seed"], "needs a value"),
        (["run", "patrol", "--seed=-1"], "an integer"),
        (["run", "patrol", "--speed=0"], "--speed"),
        (["run", "patrol", "--external=auv-17"], "`auv-17`"),
        (["run", "patrol", "--set=duration_s"], "KEY=VALUE"),
        (["run", "patrol", "--set=vehicles.1.count=2"], "list of 1"),
        (["run", "patrol", "--set=channel.los=1"], "`loss`"),
        (["run", "mission", "--set=vehicles.0.count=65"], "3 to 64"),
        (["agent"], "--connect"),
        (["export", "nowhere"], "nowhere/run.mcap"),
        (["formation", "--method=sa"], "pso or ga"),
        (["formation", "--evaluate=1,2,3"], "six numbers"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_invalid_command_line_is_rejected(shoal, arguments, expected_message):
    assert expected_message in shoal(*arguments, status=2).stderr
    assert not (shoal.directory / "runs").exists()


def test_uncreatable_output_directory_exits_with_status_one(shoal):
    job = shoal("run", shoal.write_scenario("duration_s: 1"), "--out=scenario.yaml/out", status=1)
    assert "scenario.yaml/out" in job.stderr


FILE_ENCODERS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "no-final-newline": lambda text: text.rstrip().encode(),
    "trailing-blanks": lambda text: text.replace("\n", "  \n").encode(),
    "document-markers": lambda text: f"---\n{text}...\n---\n".encode(),
    "json": lambda text: json.dumps(yaml.safe_load(text), indent=2).encode(),
    "sorted": lambda text: yaml.safe_dump(yaml.safe_load(text)).encode(),
}


@pytest.mark.parametrize("encoding", FILE_ENCODERS)
def test_scenario_parses_identically_in_every_encoding(shoal, encoding):
    text = (shoal.root / "configs" / "capture.yaml").read_text()
    (shoal.directory / "my scénario.yaml").write_bytes(FILE_ENCODERS[encoding](text))
    assert shoal("check", "my scénario.yaml").stdout == shoal("check", "capture").stdout


def test_set_creates_the_first_item_of_an_omitted_list(shoal):
    flags = shoal.format_set_flags({"vehicles.0.count": 3, "faults.0.at_s": 7, "faults.0.for_s": 2})
    printed = yaml.safe_load(shoal("check", shoal.write_scenario("faults: []"), *flags).stdout)
    assert [(group["id"], group["count"]) for group in printed["vehicles"]] == [("auv", 3)]
    assert [(fault["at_s"], fault["for_s"]) for fault in printed["faults"]] == [(7, 2)]


def test_check_output_round_trips(shoal):
    builtin_paths = sorted(shoal.root.glob("configs/*.yaml"))
    assert builtin_paths
    for path in builtin_paths:
        printed = shoal("check", path).stdout
        assert shoal("check", shoal.write_scenario(printed)).stdout == printed


@pytest.mark.parametrize("seed", [10**15, 2**53 - 1])
def test_printed_numbers_parse_as_numbers_in_pyyaml(shoal, seed):
    settings = {"seed": seed, "channel.loss": 1e-6, "ocean.current.east_mps": -2.5e-7}
    printed = yaml.safe_load(shoal("check", "patrol", *shoal.format_set_flags(settings)).stdout)
    assert [
        printed["seed"],
        printed["channel"]["loss"],
        printed["ocean"]["current"]["east_mps"],
    ] == list(settings.values())


def test_formation_prints_json(shoal):
    feasible = json.loads(shoal("formation", "--evaluate=-0.87,2000,4.01,2000,4.01,2000").stdout)
    assert feasible["feasible"] and feasible["objective"] == pytest.approx(-1.460, abs=0.001)
    infeasible = json.loads(shoal("formation", "--evaluate=0,2000,0,2000,0,2000").stdout)
    assert (infeasible["feasible"], infeasible["objective"]) == (False, None)
    optimised = json.loads(
        shoal("formation", "--method=ga", "--evaluations=500", "--max-link-m=900").stdout
    )
    assert optimised["feasible"] and max(optimised["links_m"]) <= 900.001
