"""Shoal cross-compiled for arm64 and run under emulation."""

import json
import re

import pytest
from container_engine import ROOT, SUITE, list_apt_sources, run_command
from harness import IS_SAMPLE_RUN

pytestmark = pytest.mark.skipif(IS_SAMPLE_RUN, reason="rebuilds Shoal")


def test_arm64_digests_match_native_digests(shoal):
    run_command(ROOT / "tools/install", "arm64")
    sysroot = shoal.directory / "system"
    build = shoal.directory / "build"
    listing = (ROOT / "tools/packages.txt").read_text()
    packages = re.findall(r"lib\S+", " ".join(re.findall(r"^build +debian (.*)", listing, re.M)))
    flags = "--variant=extract", "--architectures=arm64", f"--include={','.join(packages)}"
    run_command("mmdebstrap", *flags, SUITE, sysroot, *list_apt_sources())
    library_directories = [sysroot / path / "aarch64-linux-gnu" for path in ("lib", "usr/lib")]
    linker_flags = " ".join(f"-L{path} -Wl,-rpath-link={path}" for path in library_directories)
    compiler = f"CC=aarch64-linux-gnu-gcc --sysroot={sysroot}"
    run_command(
        "make", f"BUILD={build}", compiler, "CFLAGS=-O2", f"LDFLAGS={linker_flags}", cwd=ROOT
    )

    # With --in-process, shoal-world runs the whole scenario and executes no other program.
    library_path = f"LD_LIBRARY_PATH={':'.join(map(str, library_directories))}"
    world_command = "qemu-aarch64", "-L", sysroot, "-E", library_path, build / "libexec/shoal-world"
    for scenario in "mission", "follow":
        run_command(*world_command, scenario, "--in-process", "--out", shoal.directory / scenario)
        summary = json.loads((shoal.directory / scenario / "summary.json").read_text())
        assert summary["digest"] == shoal.run(scenario, "--in-process").digest
