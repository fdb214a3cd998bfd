"""Builds and starts user controllers by the procedure in the manual."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("SHOAL_BUILD", "build")
EXAMPLES = ROOT / "examples"
IS_SANITIZED = b"__asan_init" in (BUILD / "bin/shoal").read_bytes()

# Make the built Python package importable in this process and in its subprocesses.
sys.path.insert(0, str(BUILD / "python"))
os.environ["PYTHONPATH"] = str(BUILD / "python")


def make_python_command(script, *arguments):
    """Returns the value of a vehicle's `command` key that runs the Python file `script`."""
    return [sys.executable, str(script), *map(str, arguments)]


def compile_c(source, output_path, *flags):
    """Compiles `source` to a plugin if `output_path` ends in .so, otherwise to an executable."""
    is_plugin = Path(output_path).suffix == ".so"
    package_flags = subprocess.check_output(
        ["pkg-config", "--cflags", "--libs", "shoal"],
        env=os.environ | {"PKG_CONFIG_PATH": str(BUILD / "lib/pkgconfig")},
        text=True,
    )
    sanitizer_flags = ["-fsanitize=address,undefined"] if IS_SANITIZED else []
    link_flags = ["-shared", "-fPIC"] if is_plugin else sanitizer_flags
    warning_flags = "-Wall", "-Wextra", "-Werror"
    command = [
        "cc",
        "-O2",
        *warning_flags,
        *link_flags,
        *flags,
        source,
        *shlex.split(package_flags),
        "-lm",
        "-o",
        output_path,
    ]
    subprocess.run(command, check=True)
    return str(output_path)


def build_plugin(directory, name, body, level="AGENT", version="SHOAL_INTERFACE"):
    """Compiles a plugin whose `decide` function has the C code `body`; returns its path."""
    source = Path(directory, f"{name}.c")
    source.write_text(
        f"""#include "shoal.h"
        #include <math.h>
        #include <signal.h>
        static void decide(void *state, shoal_step_t *step) {{ (void)state; (void)step; {body} }}
        const shoal_controller_t shoal_controller = {{
            .version = {version}, .level = SHOAL__LEVEL__LEVEL_{level}, .decide = decide}};
        """
    )
    return compile_c(source, source.with_suffix(".so"))


# The same pursuit policy in C and in NumPy. Both forms are exact in single precision.
PURSUIT_C = "step->actions[0] = 2 * step->observation->aboard->inputs[1]; step->actions[1] = 1;"


def compute_pursuit_actions(observations, action_count=2):
    actions = np.zeros((*observations.shape[:-1], action_count), np.float32)
    actions[..., 0], actions[..., 1] = 2 * observations[..., 1], 1
    return actions
