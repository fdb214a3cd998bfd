"""A stored scenario behaves like its source, before and after an edit."""

import copy
import json
import re
import shutil
from datetime import datetime

import pytest
import yaml
from harness import ROOT
from mcap.reader import make_reader
from mcap_protobuf.decoder import DecoderFactory

BUILTIN_NAMES = [path.stem for path in sorted(ROOT.glob("configs/*.yaml"))]

# Each key is one from which other values are derived. An edit may make a scenario invalid.
EDITS = [
    {"channel.modem": "s2c"},
    {"channel.range_m": 900},
    {"channel.bit_rate_bps": 4800},
    {"mac.kind": "aloha"},
    {"mac.packet_bytes": 32},
    {"vehicles.-1.navigation.grade": "compass"},
    {"vehicles.-1.model": "remus100"},
    {"vehicles.-1.model": "usimmarine"},
    {"vehicles.-1.count": 5},
    {"vehicles.-1.sonar.range_m": 500},
    {"vehicles.-1.cameras": [{"kind": "sonar"}]},
    {"survey.swath_m": 75},
    {"goal.radius_m": 150},
    {"goal.kind": "surround"},
    {"target.speed_kn": 2},
    {"ocean.depth_m": 30},
    {"ocean.water.temperature_c": 25},
    {"ocean.origin": {"lat_deg": 47, "lon_deg": -30}, "ocean.current.file": "coastal.nc"},
]


def format_time(time: datetime):
    return f"{time:%Y-%m-%dT%H:%M:%SZ}"


def apply_edit(scenario, edit):
    """Returns a copy of `scenario` with the dotted keys of `edit` set."""
    scenario = json.loads(json.dumps(scenario, default=format_time))  # also expands aliases
    for path, value in edit.items():
        *parent_keys, key = path.split(".")
        parent = scenario
        for parent_key in parent_keys:
            if isinstance(parent, list):
                parent = parent[int(parent_key)]
            else:
                parent[parent_key] = parent.get(parent_key) or {}
                parent = parent[parent_key]
        parent[key] = copy.deepcopy(value)
    return scenario


def parse_resolved(text):
    """Parses the output of `check` with its comments turned into values."""
    return yaml.load(re.sub(r"^([ -]*)# ", r"\1", text, flags=re.MULTILINE), yaml.CSafeLoader)


def resolve_scenario(shoal, scenario):
    """Returns every value of `scenario`, or None if it is rejected."""
    job = shoal.start("check", shoal.write_scenario(yaml.dump(scenario, Dumper=yaml.CSafeDumper)))
    status = job.process.wait()
    assert status in (0, 2), job.stderr
    return None if status else parse_resolved(job.stdout)


def compute_digest(shoal, scenario, duration_s=60):
    (row,) = shoal.batch(scenario, "1", settings={"duration_s": duration_s})
    return row["digest"]


def read_run_header(run):
    with open(run.directory / "run.mcap", "rb") as file:
        reader = make_reader(file, decoder_factories=[DecoderFactory()])
        return next(reader.iter_decoded_messages(topics=["/run"])).decoded_message


@pytest.mark.parametrize("name", BUILTIN_NAMES)
def test_check_output_is_a_fixed_point_with_the_same_digest(shoal, name):
    printed = shoal("check", name).stdout
    assert printed.startswith("version: 2\n") and str(ROOT) not in printed
    stored = shoal.write_scenario(printed)
    assert shoal("check", stored).stdout == printed
    uncommented = shoal.write_scenario(parse_resolved(printed), "uncommented.yaml")
    assert parse_resolved(shoal("check", uncommented).stdout) == parse_resolved(printed)
    digests = {compute_digest(shoal, scenario) for scenario in (name, stored, uncommented)}
    assert len(digests) == 1


@pytest.mark.parametrize("name", BUILTIN_NAMES)
def test_an_edit_resolves_to_the_same_values_in_check_output_as_in_its_source(shoal, name):
    source = yaml.safe_load((ROOT / "configs" / f"{name}.yaml").read_text())
    stored = yaml.safe_load(shoal("check", name).stdout)
    accepted_count = 0
    for edit in EDITS:
        expected = resolve_scenario(shoal, apply_edit(source, edit))
        assert resolve_scenario(shoal, apply_edit(stored, edit)) == expected, edit
        accepted_count += expected is not None
    assert accepted_count >= 3


@pytest.mark.parametrize(
    "edit",
    [
        {"channel.modem": "s2c"},
        {"vehicles.-1.navigation.grade": "compass"},
        {"vehicles.-1.model": "usimmarine"},
        {"vehicles.-1.count": 4},
        {"channel.range_m": 300},
        {"survey.swath_m": 75},
    ],
    ids=str,
)
def test_an_edit_to_check_output_gives_the_digest_of_that_edit_to_its_source(shoal, edit):
    source = yaml.safe_load((ROOT / "configs/survey.yaml").read_text())
    stored = yaml.safe_load(shoal("check", "survey").stdout)
    expected = compute_digest(shoal, shoal.write_scenario(apply_edit(source, edit)), 600)
    assert compute_digest(shoal, shoal.write_scenario(apply_edit(stored, edit)), 600) == expected
    assert expected != compute_digest(shoal, "survey", 600)


def test_only_derived_values_are_comments(shoal):
    text = (
        "channel: {modem: nm3, range_m: 2000}\nvehicles: [{id: leader, start: {north_m: 20}}, "
        "{id: a, model: usimmarine, behaviour: follow, cameras: [{}]}]"
    )
    printed = shoal("check", shoal.write_scenario(text)).stdout
    assert "\n  range_m: 2000\n  # bit_rate_bps: 640\n" in printed
    assert "\n  rice_k: 10\n" in printed and "\n  # slot_s: 2.459\n" in printed
    scenario, resolved = yaml.safe_load(printed), parse_resolved(printed)
    assert scenario["target"] is None and resolved["target"]["motion"] == "none"
    vehicle, resolved_vehicle = scenario["vehicles"][1], resolved["vehicles"][1]
    assert vehicle["battery"] is None and resolved_vehicle["battery"]["capacity_wh"] > 0
    assert "range_m" not in vehicle["cameras"][0] and resolved_vehicle["cameras"][0]["range_m"] > 0


@pytest.mark.parametrize("text", ["no", "7", 'a "b" \\ # c: d', "é\u2028\ufeff🐟"])
def test_a_string_round_trips(shoal, text):
    scenario = {"vehicles": [{"id": "a", "command": ["true", text]}]}
    printed = shoal("check", shoal.write_scenario(scenario)).stdout
    (vehicle,) = yaml.safe_load(printed)["vehicles"]
    assert vehicle["command"] == ["true", text]
    assert vehicle["directory"] == str(shoal.directory.resolve())


@pytest.mark.parametrize("name", ["follow", "coastal"])
def test_a_recording_holds_the_resolved_values_and_restores_scenario_yaml(shoal, name):
    run = shoal.run(name, "--in-process", settings={"duration_s": 5})
    scenario_path = run.directory / "scenario.yaml"
    text, summary = scenario_path.read_text(), run.summary
    assert text == shoal("check", name, "--set=duration_s=5").stdout
    header = read_run_header(run)
    assert yaml.safe_load(header.scenario_yaml) == parse_resolved(text) != yaml.safe_load(text)
    assert run.digest in shoal("replay", run.directory).stdout
    scenario_path.unlink()
    shoal("export", run.directory)
    assert scenario_path.read_text() == text
    assert shoal.run(scenario_path, "--in-process").summary["inputs"] == summary["inputs"]


def test_a_resumed_run_keeps_both_forms_of_its_scenario(shoal):
    run = shoal.run("patrol", "--in-process", settings={"duration_s": 5})
    header, summary = read_run_header(run), run.summary
    recording = (run.directory / "run.mcap").read_bytes()

    # Keep the MCAP header, the schemas and the chunk that holds /run.
    offset = 8
    while True:
        opcode = recording[offset]
        offset += 9 + int.from_bytes(recording[offset + 1 : offset + 9], "little")
        if opcode == 0x06:
            break
    (run.directory / "run.mcap").write_bytes(recording[:offset])
    (run.directory / "summary.json").unlink()
    shoal("run", "--resume", run.directory, "--in-process")
    assert read_run_header(run).SerializeToString() == header.SerializeToString()
    assert (run.summary["inputs"], run.digest) == (summary["inputs"], summary["digest"])


def test_a_file_of_version_1_is_migrated_and_a_later_version_is_rejected(shoal):
    outputs = {
        shoal("check", shoal.write_scenario(f"{line}\nduration_s: 5")).stdout
        for line in ("", "version: 1", "version: 2")
    }
    assert len(outputs) == 1 and outputs.pop().startswith("version: 2\n")
    stderr = shoal("check", shoal.write_scenario("version: 3\nnew_key: 1"), status=2).stderr
    assert "version: expected at most 2, found 3; this scenario needs a newer Shoal" in stderr


def test_a_users_file_keeps_its_path_even_with_the_name_of_a_builtin_file(shoal):
    model_path = shutil.copy(ROOT / "configs/follow.model", shoal.directory.resolve())
    printed = shoal("check", "follow", "--set=follow.model=follow.model").stdout
    assert yaml.safe_load(printed)["follow"]["model"] == model_path


@pytest.mark.parametrize(
    ("version", "path", "is_builtin"),
    [
        (1, "removed/share/shoal/configs/follow.model", True),
        (1, "removed/configs/follow.model", True),
        (1, "removed/models/follow.model", False),
        (1, "removed/configs/mine.model", False),
        (1, "configs/follow.model", False),
        (2, "removed/share/shoal/configs/follow.model", False),
    ],
)
def test_only_a_missing_builtin_file_of_version_1_is_replaced(shoal, version, path, is_builtin):
    (shoal.directory / "configs").mkdir()
    settings = {"version": version, "follow.model": str(shoal.directory / path)}
    job = shoal("check", "follow", *shoal.format_set_flags(settings), status=0 if is_builtin else 2)
    assert 'model: "follow.model"' in job.stdout if is_builtin else path in job.stderr
