"""Results do not depend on a decimal-comma locale, or on accents and spaces in names."""

import locale
import shutil
import subprocess

import numpy as np
import pytest
from controllers import IS_SANITIZED

GERMAN_LOCALE = "de_DE.ISO-8859-1"


@pytest.fixture(scope="module")
def locale_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("locales")
    subprocess.run(
        ["localedef", "-i", "de_DE", "-f", "ISO-8859-1", directory / GERMAN_LOCALE], check=True
    )
    return str(directory)


def test_cli_results_are_locale_independent(shoal, locale_directory):
    scenario_directory = shoal.directory / "côte à l'ouest"
    scenario_directory.mkdir()
    shutil.copy(shoal.root / "configs" / "coastal.nc", scenario_directory / "fond é.nc")
    text = (shoal.root / "configs" / "coastal.yaml").read_text()
    text = text.replace("coastal.nc", "fond é.nc").replace("id: leader", "id: Möwe eins")
    (scenario_directory / "scène 1.yaml").write_text(text, encoding="utf-8")
    tracks = []
    for name in "C", GERMAN_LOCALE:
        env = {"LOCPATH": locale_directory, "LC_ALL": name}
        run = shoal.run(scenario_directory / "scène 1.yaml", settings={"duration_s": 10.5}, env=env)
        shoal("export", run.directory, env=env)
        tracks.append((run.digest, run.read_table("tracks")))
    assert tracks[0] == tracks[1] and tracks[0][1][0]["id"] == "Möwe eins"


@pytest.mark.skipif(IS_SANITIZED, reason="Python cannot load a library that is built with ASan")
def test_python_env_results_are_locale_independent(locale_directory, monkeypatch):
    def run_episode():
        env = __import__("shoal").ParallelEnv("capture", settings={"duration_s": 20.5})
        env.reset(seed=1)
        while env.agents:
            *_, infos = env.step(
                {
                    vehicle_id: np.zeros(env.action_space(vehicle_id).shape)
                    for vehicle_id in env.agents
                }
            )
        return infos

    baseline = run_episode()
    monkeypatch.setenv("LOCPATH", locale_directory)
    previous_locale = locale.setlocale(locale.LC_NUMERIC)
    locale.setlocale(locale.LC_NUMERIC, GERMAN_LOCALE)
    try:
        assert run_episode() == baseline and "digest" in str(baseline)
        assert locale.localeconv()["decimal_point"] == ","
    finally:
        locale.setlocale(locale.LC_NUMERIC, previous_locale)
