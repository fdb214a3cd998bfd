"""Runs the manual's shell commands verbatim, and checks its links."""

import os
import re
import shutil

import pytest
from container_engine import BUILD, ROOT, copy_checkout, run_command
from harness import IS_SAMPLE_RUN


def run_shell_blocks(page, directory):
    blocks = re.findall(r"^```sh\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.M | re.S)
    environment = os.environ | {"PATH": f"{BUILD}/bin:{os.environ['PATH']}", "MAKEFLAGS": ""}
    return run_command("bash", "-ec", "".join(blocks), cwd=directory, env=environment)


def test_tutorial_commands_run(shoal):
    assert "message_delivery" in run_shell_blocks("tutorial.md", shoal.directory)
    assert shoal.open_run("first").digest == shoal.open_run("second").digest
    bay, cut = (shoal.open_run(name).summary for name in ("bay", "cut"))
    assert bay["outcome"] == "success"
    assert cut["packets"]["dropout"] > bay["packets"]["dropout"] == 0
    for path in "first/report.html", "first/tracks.csv", "loss/report.html", "loss/runs.csv":
        assert (shoal.directory / path).exists()


@pytest.mark.skipif(IS_SAMPLE_RUN, reason="rebuilds Shoal")
def test_extension_guide_adds_a_behaviour_a_sensor_and_a_vehicle_model(shoal):
    checkout = copy_checkout(shoal.directory / "checkout")
    run_shell_blocks("extending.md", checkout)
    assert "`vehicles.N.hydrophone.sd_db`" in (checkout / "docs/scenario.md").read_text()
    shutil.copytree(checkout / "runs/shy", shoal.directory / "shy")
    run_command(checkout / "build/bin/shoal", "export", shoal.directory / "shy")
    north_m = [
        float(row["north_m"])
        for row in shoal.open_run("shy").read_table("tracks")
        if row["id"] == "auv"
    ]

    # Noise is 1 + (500 m / range)^2 times ambient, which is 6 dB at 290 m. The turn takes 20 m.
    assert max(north_m) == pytest.approx(1005 - 290 + 20, abs=20)
    assert north_m[-1] < 0


def test_every_relative_link_resolves():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor else []
            anchors = [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]
            assert not anchor or anchor in anchors, (page.name, path, anchor)
