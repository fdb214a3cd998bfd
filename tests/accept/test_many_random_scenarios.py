"""The property test of tests/process/scenarios/test_random_scenarios.py, on 1,000 scenarios."""

from harness import IS_SAMPLE_RUN
from track_checks import assert_outcomes_match_tracks

SCENARIO_COUNT = 100 if IS_SAMPLE_RUN else 1000


def test_outcomes_and_routes_of_many_random_scenarios_match_their_tracks(shoal):
    assert_outcomes_match_tracks(shoal, range(1, SCENARIO_COUNT + 1))
