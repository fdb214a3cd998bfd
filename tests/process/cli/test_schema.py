"""The scenario JSON Schema, checked with an independent validator."""

import json
import re

import jsonschema
import pytest
import yaml


@pytest.fixture(scope="module")
def validator(session_shoal):
    schema = json.loads(session_shoal("check", "--schema").stdout)
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


def list_error_paths(validator, text):
    # Editors use YAML 1.2, in which a date is a string.
    content = json.loads(json.dumps(yaml.safe_load(text), default=str))
    return [".".join(map(str, error.path)) for error in validator.iter_errors(content)]


def test_builtin_scenarios_are_valid_with_and_without_defaults(shoal, validator):
    builtin_paths = sorted(shoal.root.glob("configs/*.yaml"))
    assert builtin_paths
    for path in builtin_paths:
        assert list_error_paths(validator, path.read_text()) == [], path
        assert list_error_paths(validator, shoal("check", path).stdout) == [], path


@pytest.mark.parametrize(
    ("line", "key_path"),
    [
        ("durration_s: 5", ""),
        ("step_s: 0", "step_s"),
        ("seed: 1.5", "seed"),
        ("channel: {fading: flase}", "channel.fading"),
        ("vehicles: {id: a}", "vehicles"),
        ("vehicles: [{model: remus}]", "vehicles.0.model"),
        ("vehicles: [{sonar: {range: 5}}]", "vehicles.0.sonar"),
        ("vehicles: [{start: {lat_deg: 91, lon_deg: 0}}]", "vehicles.0.start.lat_deg"),
        ("faults: [{kind: loss, loss: 2}]", "faults.0.loss"),
        ("follow: {settle_s: 1, policy: magic}", "follow.policy"),
    ],
)
def test_schema_and_check_reject_the_same_input(shoal, validator, line, key_path):
    assert list_error_paths(validator, line) == [key_path]
    assert key_path.split(".")[-1] in shoal("check", shoal.write_scenario(line), status=2).stderr


def test_schema_contains_every_reference_key_and_default(shoal, validator):
    reference = shoal("check", "--reference").stdout
    rows = re.findall(r"^\| `(\S+)` \| (?:`(.*?)`)?", reference, re.MULTILINE)
    assert len(rows) > 300
    for key, default in rows:
        schema = validator.schema
        for part in key.split("."):
            schema = schema["items"] if part == "N" else schema["properties"][part]
        assert schema["description"], key
        if default and "items" not in schema:
            is_numeric = schema.get("type") in ("number", "integer")
            assert schema["default"] == (float if is_numeric else yaml.safe_load)(default), key
