"""A scene has the same results wherever it lies, and however small its `area` is."""

import numpy as np
import pytest
from controllers import IS_SANITIZED
from scene_translation import (
    OFFSETS_M,
    check_translations,
    list_builtin_scenes,
    make_random_scene,
    make_square,
    remove_keys,
    translate_scene,
)

SCENES = list_builtin_scenes()


@pytest.mark.parametrize("name", SCENES)
def test_builtin_scenario_is_independent_of_its_position(shoal, name):
    check_translations(shoal, SCENES[name], "1", OFFSETS_M[2:])


@pytest.mark.parametrize("keys", [["area"], ["area", "search_area"]])
def test_mission_with_default_areas_is_independent_of_its_position(shoal, keys):
    scene = remove_keys(SCENES["mission"], *keys)
    scene["obstacles"] = {"random": {"count": 10}}
    (row,) = check_translations(shoal, scene, "1", OFFSETS_M[1:2])
    assert row["outcome"] == "success"


@pytest.mark.parametrize("seed", range(8))
def test_random_scene_is_independent_of_its_position(shoal, seed):
    scene = make_random_scene(seed)
    check_translations(shoal, remove_keys(scene, "area") if seed % 2 else scene, "1")


def test_zero_predictor_is_independent_of_the_position(shoal):
    scene = SCENES["capture"] | {"capture": {"predictor": "zero"}, "duration_s": 300}
    check_translations(shoal, scene, "1", OFFSETS_M[:1])


@pytest.mark.parametrize(("half_side_m", "north_m"), [(1500, 0), (10, 0), (25000, 65000)])
def test_capture_succeeds_outside_its_area(shoal, half_side_m, north_m):
    scene = translate_scene(SCENES["capture"], (north_m, 0)) | {"area": make_square(half_side_m)}
    rows = shoal.batch(shoal.write_scenario(scene), "1-6")
    assert [row["outcome"] for row in rows] == ["success"] * 6


def test_route_orders_reach_a_search_area_outside_the_area(shoal):
    scene = remove_keys(SCENES["mission"], "obstacles", "search_area") | {"area": make_square(300)}
    (row,) = shoal.batch(shoal.write_scenario(scene), "1")
    assert row["outcome"] == "success"


@pytest.mark.skipif(IS_SANITIZED, reason="Python cannot load a library that is built with ASan")
def test_policy_inputs_are_independent_of_the_position(shoal):
    observations = []
    for offset_m in (0, 0), *OFFSETS_M:
        path = shoal.directory / shoal.write_scenario(translate_scene(SCENES["patrol"], offset_m))
        env = __import__("shoal").VectorEnv(path)
        env.reset(seed=1)
        observations.append([env.step(np.full((16, 3), 0.5))[0] for _ in range(10)])
    assert np.allclose(observations[1:], observations[0], atol=1e-6)
