"""End-to-end tests of the console page and the run report in Chromium."""

import re

import pytest
from browser import launch_chromium, open_page
from console_client import SHORT_MISSION, ConsoleClient
from playwright.sync_api import expect

MARKUP_IDS = ["<img src=x onerror=alert(1)>", "</script><h3>&amp;", 'say "a,b" \\ 海']

COUNT_PIXELS_JS = """(canvas, [red, green, blue]) => {
    const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    let count = 0;
    for (let i = 0; i < data.length; i += 4)
        count += Math.hypot(data[i] - red, data[i + 1] - green, data[i + 2] - blue) < 50;
    return count;
}"""
LOST_PACKET_RGB, FIRST_VEHICLE_RGB = [194, 24, 91], [0, 114, 178]


@pytest.fixture(scope="module")
def browser():
    with launch_chromium() as instance:
        yield instance


def click_button(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def parse_number(text):
    return float(re.sub(r"[^\d.-]", "", text.replace("−", "-")))


def read_clock_s(page):
    expect(page.locator("#clock")).not_to_be_empty()
    return parse_number(page.inner_text("#clock"))


def read_inspector_row(page, name):
    """Returns the estimated value, true value and error in the inspector row `name`."""
    return page.locator("#beliefs tr", has_text=name).locator("td").all_inner_texts()


def expect_drawn(page, *labels, chart="#chart"):
    for label in labels:
        expect(page.locator(chart)).to_have_attribute("aria-label", re.compile(rf" {label}(,|$)"))


def read_view_width_m(page):
    page.evaluate("() => new Promise((r) => requestAnimationFrame(() => requestAnimationFrame(r)))")
    return float(page.get_attribute("#chart", "aria-label").split()[1])


def seek_to(page, time_s):
    page.fill("#scrubber", f"{time_s:g}")
    expect(page.locator("#clock")).to_have_text(f"{time_s:,.1f} s")


def test_live_mission_can_be_viewed_controlled_and_faulted(shoal, browser):
    job = shoal.start(
        "run", "mission", "--console", "--paused", *shoal.format_set_flags(SHORT_MISSION)
    )
    run = shoal.open_run("runs/mission-1")
    with open_page(browser, ConsoleClient(job).url) as page:
        state = page.locator("#state")
        dropout_row = page.locator("#fates [data-fate=dropout]")
        expect(state).to_have_text("paused")
        click_button(page, "Step")
        expect(page.locator("#clock")).to_have_text("5.0 s")
        assert run.ctl("status")["sim_time_s"] == 5
        click_button(page, "10×")
        click_button(page, "Play")
        expect(state).to_have_text("live at 10×")
        expect_drawn(page, "vehicle", "route", "packet delivered")
        expect(page.locator("#fates [data-fate=delivered]")).to_be_visible()
        expect(dropout_row).to_have_count(0)

        # The camera centres the selected vehicle, so a click at a known offset selects it again.
        page.select_option("#vehicle", "auv-3")
        click_button(page, "Vehicle")
        click_button(page, "Pause")
        expect(state).to_have_text("paused")
        paused_s = run.ctl("status")["sim_time_s"]
        expect(page.locator("#clock")).to_have_text(f"{paused_s // 5 * 5:.1f} s")
        page.mouse.move(300, 300)
        page.mouse.down()
        page.mouse.move(350, 300)
        page.mouse.up()
        page.select_option("#vehicle", "auv-1")
        box = page.locator("#chart").bounding_box()
        page.click("#chart", position={"x": box["width"] / 2 + 50, "y": box["height"] / 2})
        expect(page.locator("#vehicle")).to_have_value("auv-3")
        assert page.eval_on_selector("#matrix", COUNT_PIXELS_JS, [208, 86, 132]) == 0

        click_button(page, "Cut link")
        click_button(page, "Fleet")
        click_button(page, "Play")
        expect(dropout_row).to_be_visible()
        expect(page.locator("#outfit")).to_contain_text("link cut")
        expect_drawn(page, "packet lost")
        assert page.eval_on_selector("#chart", COUNT_PIXELS_JS, LOST_PACKET_RGB) > 50
        shoal.wait_until(
            lambda: page.eval_on_selector("#matrix", COUNT_PIXELS_JS, [208, 86, 132]) > 6 * 1200
        )

        # Seeking backwards does not pause the world.
        seek_to(page, 5)
        expect(dropout_row).to_have_count(0)
        expect(state).to_have_text("live at 10×")
        click_button(page, "Live")
        click_button(page, "Restore link")
        expect(page.locator("#cut")).to_have_text("Cut link")
        click_button(page, "Max")
        expect(state).to_have_text("success")
        expect(page.locator("#banner")).to_contain_text("shoal view runs/mission-1")
        job.wait()
        expect(page.locator("#clock")).to_have_text(f"{run.summary['sim_time_s']:,.1f} s")
    dropped = [row for row in run.read_table("packets") if row["outcome"] == "dropout"]
    assert dropped and all("auv-3" in (row["from"], row["to"]) for row in dropped)
    shoal("replay", run.directory)


def test_finished_run_supports_seeking_and_zooming(shoal, browser, mission):
    stages = {stage["name"]: stage for stage in mission.summary["stages"]}
    tracks = {
        float(row["t_s"]): row for row in mission.read_table("tracks") if row["id"] == "auv-2"
    }
    with open_page(browser, ConsoleClient(shoal.start("view", mission.directory)).url) as page:
        expect(page.locator("#state")).to_have_text("success")
        expect(page.locator("#cut")).to_be_disabled()
        expect_drawn(page, "obstacle", "search area", "noise source")
        assert read_view_width_m(page) > 50_000
        page.select_option("#vehicle", "auv-2")
        for name in ("track", "ferry", "search", "capture"):
            time_s = (stages[name]["start_s"] + stages[name]["end_s"]) // 10 * 5
            seek_to(page, time_s)
            expect(page.locator("#stage")).to_have_text(name)
            estimated, actual, error = map(parse_number, read_inspector_row(page, "North"))
            assert actual == pytest.approx(float(tracks[time_s]["north_m"]), abs=0.06)
            assert estimated - actual == pytest.approx(error, abs=0.11) and abs(error) < 6
            assert read_inspector_row(page, "Stage")[:2] == [name, name]
            assert (read_inspector_row(page, "Target range")[0] == "–") == (
                name in ("ferry", "search")
            )
        click_button(page, "Fleet")
        expect_drawn(page, "sonar", "target", "believed target", "search grid")
        page.uncheck("[name=sonar]")
        expect(page.locator("#chart")).not_to_have_attribute("aria-label", re.compile("sonar"))

        click_button(page, "Vehicle")
        page.hover("#chart")
        while read_view_width_m(page) > 3:
            page.mouse.wheel(0, -300)
        assert page.eval_on_selector("#chart", COUNT_PIXELS_JS, [0, 158, 115]) > 50_000

        page.locator("#track").click(position={"x": 8, "y": 20})
        expect(page.locator("#clock")).to_have_text("0.0 s")
        page.keyboard.press("ArrowRight")
        expect(page.locator("#clock")).to_have_text("5.0 s")
        click_button(page, "Play")
        shoal.wait_until(lambda: read_clock_s(page) > 100)
        page.locator("#log li", has_text="ferry").click()
        click_button(page, "Pause")
        expect(page.locator("#play")).to_have_text("Play")


def test_live_view_renders_1000_vehicles(shoal, browser):
    flags = ["--in-process", "--console", "--speed", 5, "--set", "vehicles.0.count=1000"]
    job = shoal.start("run", "patrol", *flags)
    with open_page(browser, ConsoleClient(job).url) as page:
        shoal.wait_until(lambda: read_clock_s(page) > 10)
        assert page.eval_on_selector("#chart", COUNT_PIXELS_JS, FIRST_VEHICLE_RGB) > 1000 * 4
        page.select_option("#vehicle", "auv-1000")
        click_button(page, "Cut link")
        expect(page.locator("#outfit")).to_contain_text("link cut")
        expect(page.locator("#links-note")).to_contain_text("record.packets=all")


def test_vehicle_ids_are_html_escaped(shoal, browser):
    vehicles = [
        {"id": name, "start": {"east_m": 50 * i}, "script": [{"at_s": i, "send_bytes": 4}]}
        for i, name in enumerate(MARKUP_IDS)
    ]
    scenario = shoal.write_scenario({"duration_s": 10, "vehicles": vehicles})
    job = shoal.start("run", scenario, "--console", "--report", "--paused", "--out", "<h3>run")
    with open_page(browser, ConsoleClient(job).url) as page:
        expect(page.locator("#vehicle option")).to_have_text(MARKUP_IDS)
        expect(page.locator("#title")).to_have_text("<h3>run")
        for name in MARKUP_IDS:
            page.select_option("#vehicle", label=name)
            expect(page.locator("#cut")).to_have_text("Cut link")
            click_button(page, "Cut link")
            expect(page.locator("#cut")).to_have_text("Restore link")
        click_button(page, "Play")
        expect(page.locator("#log i")).to_have_text(["world", *reversed(MARKUP_IDS)])
        expect(page.locator("img, h3")).to_have_count(0)
        job.wait()
    with open_page(browser, (shoal.directory / "<h3>run/report.html").as_uri()) as page:
        expect_drawn(page, "vehicle", chart="#map")
        assert set(MARKUP_IDS) <= set(page.locator("td").all_inner_texts())
        expect(page.locator("img, h3")).to_have_count(0)


@pytest.mark.parametrize(
    ("scenario", "map_labels", "plot_label"),
    [
        ("mission", ["obstacle", "target"], "Estimate error (m)"),
        ("follow", ["route"], "Bearing error (°)"),
        ("coastal", ["land"], "Position error (m)"),
        ("survey", ["survey area", "route", "swept"], "Delivered (%)"),
    ],
)
def test_run_report_renders_standalone(shoal, browser, scenario, map_labels, plot_label):
    run = shoal.run(scenario, "--in-process")
    shoal("report", run.directory)
    standalone_report = (run.directory / "report.html").rename(shoal.directory / "alone.html")
    with open_page(browser, standalone_report.as_uri()) as page:
        expect_drawn(page, "vehicle", *map_labels, chart="#map")
        expect(page.locator(".facts")).to_contain_text(run.summary["outcome"])
        for axis in (plot_label, "Range (m)", "Reason"):
            expect(page.locator("svg", has_text=axis).first).to_be_visible()
        for stage in run.summary["stages"]:
            expect(page.get_by_role("cell", name=stage["name"], exact=True).first).to_be_visible()
        page.hover("#map")
        with page.expect_download() as download:
            page.click("#save-map")
        assert download.value.path().read_bytes().startswith(b"\x89PNG")
