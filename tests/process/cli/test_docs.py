"""Checks generated documentation against the executable."""


def test_scenario_reference_is_up_to_date(shoal):
    page = (shoal.root / "docs/scenario.md").read_text()
    assert page.endswith(shoal("check", "--reference").stdout), "run `make docs`"
