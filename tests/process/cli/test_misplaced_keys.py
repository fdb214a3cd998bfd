"""Keys that belong elsewhere, and empty lists that would select every vehicle."""

import pytest
import yaml

VEHICLES = {"vehicles": [{"id": "a"}, {"id": "b", "start": {"north_m": 100}}]}
EMPTY_SELECTIONS = {
    "faults.0.vehicles": {"faults": [{"vehicles": []}]},
    "traffic.0.from": {"traffic": [{"to": "a", "from": []}]},
    "mac.order": {"mac": {"order": []}},
}


def check_rejected(shoal, scenario):
    return shoal("check", shoal.write_scenario(scenario), status=2).stderr


@pytest.mark.parametrize("key", EMPTY_SELECTIONS)
def test_an_empty_selection_is_rejected_except_in_version_1(shoal, key):
    scenario = VEHICLES | EMPTY_SELECTIONS[key]
    assert f"{key}: expected at least one name" in check_rejected(shoal, scenario)
    printed = shoal("check", shoal.write_scenario(scenario | {"version": 1})).stdout
    assert f"{key.split('.')[-1]}: []" not in printed
    assert shoal("check", shoal.write_scenario(printed)).stdout == printed


@pytest.mark.parametrize(
    ("keys", "behaviour"),
    [
        ({"waypoints": [{"north_m": 100, "east_m": 0}]}, "waypoints"),
        ({"route": {"laps": 2}}, "waypoints"),
        ({"behaviour": "patrol", "script": [{"rpm": 100}]}, "script"),
    ],
)
def test_a_key_of_another_behaviour_names_it(shoal, keys, behaviour):
    stderr = check_rejected(shoal, {"vehicles": [keys]})
    assert f"vehicles.0.{list(keys)[-1]}: expected `behaviour: {behaviour}` beside it" in stderr


@pytest.mark.parametrize(
    ("key", "value", "kind"),
    [("delay_s", 7, "delay"), ("level_db", 7, "jam"), ("from", "a", "link"), ("loss", 0.7, "loss")],
)
def test_a_key_of_another_fault_kind_names_it(shoal, key, value, kind):
    stderr = check_rejected(shoal, VEHICLES | {"faults": [{key: value}]})
    assert f"faults.0.{key}: expected `kind: {kind}` beside it" in stderr


@pytest.mark.parametrize(
    ("keys", "expected_message"),
    [
        ({"sonar": {"field_deg": 90}}, "`field_deg` is a key of `vehicles.0.cameras`"),
        ({"cameras": [{"ping_s": 1}]}, "`ping_s` is a key of `vehicles.0.sonar`"),
        ({"grade": "dvl"}, "`grade` is a key of `vehicles.0.navigation`"),
    ],
)
def test_a_key_of_another_sensor_names_it(shoal, keys, expected_message):
    assert expected_message in check_rejected(shoal, {"vehicles": [keys]})


def test_the_behaviour_and_fault_kind_of_check_output_can_be_edited(shoal):
    def check_with_edit(scenario, flags):
        return shoal("check", shoal.write_scenario(scenario), *flags).stdout

    source = VEHICLES | {"faults": [{"kind": "loss"}]}
    flags = "--set=vehicles.0.behaviour=patrol", "--set=faults.0.kind=dropout"
    stored = check_with_edit(source, ())
    assert yaml.safe_load(stored)["vehicles"][0]["script"] == []
    assert check_with_edit(stored, flags) == check_with_edit(source, flags)
