"""Every built-in scene and many random ones, moved by 100 km in several directions."""

import pytest
from harness import IS_SAMPLE_RUN
from scene_translation import (
    check_translations,
    list_builtin_scenes,
    make_random_scene,
    make_square,
    remove_keys,
)

SCENES = list_builtin_scenes()


@pytest.mark.parametrize("name", SCENES)
def test_builtin_scenarios_are_independent_of_their_position(shoal, name):
    scene = SCENES[name]
    seeds = "2" if IS_SAMPLE_RUN else "1-5"
    check_translations(shoal, scene, seeds)
    opposite = (
        remove_keys(scene, "area") if "area" in scene else scene | {"area": make_square(9000)}
    )
    check_translations(shoal, opposite, seeds)


@pytest.mark.parametrize("seed", range(8, 14 if IS_SAMPLE_RUN else 96))
def test_random_scenes_are_independent_of_their_position(shoal, seed):
    scene = make_random_scene(seed)
    check_translations(shoal, remove_keys(scene, "area") if seed % 2 else scene, "1")
