"""The default policy and predictor suit the target that the scenario has, not only its own."""

import pytest

SLOW_TARGET = {"target.speed_kn": 2}
FAST_FLEEING_TARGET = {"target.motion": "flee", "target.speed_kn": 10}


@pytest.mark.parametrize(
    ("scenario", "settings"),
    [
        ("capture", FAST_FLEEING_TARGET),
        ("surround", SLOW_TARGET),
        ("surround", SLOW_TARGET | {"target.motion": "zigzag"}),
    ],
)
def test_defaults_reach_a_target_unlike_those_of_training(shoal, scenario, settings):
    rows = shoal.batch(scenario, "1-4", settings=settings)
    assert [row["outcome"] for row in rows] == ["success"] * 4


@pytest.mark.parametrize(
    ("scenario", "settings", "expected_line"),
    [
        ("mission", FAST_FLEEING_TARGET, "predictor: kalman"),
        ("capture", {"vehicles.0.sonar.ping_s": 2}, "predictor: kalman"),
        ("capture", {"target.motion": "straight"}, "predictor: lstm"),
        ("surround", {"capture.predictor_model": "lstm-paper.model"}, "predictor: lstm"),
        ("capture", FAST_FLEEING_TARGET | {"capture.predictor": "lstm"}, "predictor: lstm"),
        ("capture", {"vehicles.0.model": "remus100", "vehicles.0.start": {}}, "policy: guidance"),
        ("surround", SLOW_TARGET | {"capture.model": "surround.model"}, "policy: ddpg"),
    ],
)
def test_defaults_follow_the_other_keys(shoal, scenario, settings, expected_line):
    assert expected_line in shoal("check", scenario, *shoal.format_set_flags(settings)).stdout
