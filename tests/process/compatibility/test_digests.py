"""Every built-in scenario gives the digest in tests/fixtures/digests.csv.

A commit that changes one of those digests says why in its message.
"""

import pytest
from harness import ROOT, read_csv

EXPECTED_DIGESTS = {}
for row in read_csv(ROOT / "tests/fixtures/digests.csv"):
    EXPECTED_DIGESTS.setdefault(row["scenario"], {})[row["seed"]] = row["digest"]


def test_every_builtin_scenario_is_pinned():
    assert set(EXPECTED_DIGESTS) == {path.stem for path in (ROOT / "configs").glob("*.yaml")}


@pytest.mark.parametrize("scenario", EXPECTED_DIGESTS)
def test_a_builtin_scenario_gives_its_pinned_digests(shoal, scenario):
    expected = EXPECTED_DIGESTS[scenario]
    rows = shoal.batch(scenario, ",".join(expected))
    assert {row["seed"]: row["digest"] for row in rows} == expected
