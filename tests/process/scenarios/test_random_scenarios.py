"""A success is confirmed by its tracks, and an accepted route is clear of the chart."""

from track_checks import assert_outcomes_match_tracks


def test_outcomes_and_routes_of_random_scenarios_match_their_tracks(shoal):
    assert_outcomes_match_tracks(shoal, range(1001, 1041))
