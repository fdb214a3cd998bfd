"""The dependency checker reports each kind of violation, and the agent links no world code."""

import re
import subprocess
import sys

import pytest
from harness import BUILD, ROOT

TABLE = "low:\nmiddle/state: low\nmiddle/part: middle/state\nmiddle: middle/part\nside: low\n"
VALID_SOURCES = {
    "low/a.h": "",
    "middle/state.h": '#include "low/a.h"',
    "middle/part/deep/b.h": '#include "middle/state.h"\n#include "low/a.h"',
    "middle/step.h": '#include "middle/part/deep/b.h"\n#include <stdio.h>',
    "side/c.c": '#include "low/a.h"',
}


def run_checker(directory, files):
    for name, text in ({"tools/dependencies.txt": TABLE} | VALID_SOURCES | files).items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text)
    command = [sys.executable, ROOT / "tools/check_dependencies.py", directory]
    return subprocess.run(command, capture_output=True, text=True)


def test_transitive_dependencies_are_allowed(tmp_path):
    result = run_checker(tmp_path, {})
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(
    ("files", "expected_error"),
    [
        ({"side/c.c": '#include "middle/state.h"'}, "side may not include middle/state.h"),
        ({"side/c.c": "#include <middle/state.h>"}, "side may not include middle/state.h"),
        ({"middle/part/d.c": '#include "middle/step.h"'}, "middle/part may not include"),
        ({"side/c.c": '#include "../middle/state.h"'}, "not a header's path from the root"),
        ({"low/a.h": '#include "low/e.h"', "low/e.h": '#include "low/a.h"'}, "include cycle"),
        ({"tools/dependencies.txt": "low: side\nside: low"}, "side is not on an earlier line"),
    ],
)
def test_a_violation_is_reported(tmp_path, files, expected_error):
    result = run_checker(tmp_path, files)
    assert result.returncode == 1 and expected_error in result.stderr


def list_functions(path):
    symbols = subprocess.check_output(["nm", "--defined-only", ROOT / BUILD / path], text=True)
    return set(re.findall(r" T (\w+)", symbols))


@pytest.mark.parametrize("role", ["agent", "coordinator"])
def test_a_participant_links_no_function_of_the_world(role):
    world_functions = list_functions("obj/world.a")
    assert world_functions & list_functions("libexec/shoal-world")
    assert not world_functions & list_functions(f"libexec/shoal-{role}")
