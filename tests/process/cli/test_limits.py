"""Input that exceeds a limit in docs/limits.md is rejected within bounded memory and CPU time."""

import struct

import pytest

RESOURCE_LIMITS = ("prlimit", f"--as={1 << 30}", "--cpu=10")


def format_repeated_list(item, count):
    return "[" + ",".join([item] * count) + "]"


def make_alias_bomb():
    levels = (
        f"a{n}: &a{n} {format_repeated_list(f'*a{n - 1}' if n else 'x', 9)}" for n in range(12)
    )
    return "\n".join(levels)


WIDE_MAP = "{" + ",".join(f"k{n}: 1" for n in range(1000)) + "}"
CORNERS = "[{north_m: 0, east_m: 0}, {north_m: 1e6, east_m: 0}, {north_m: 0, east_m: 1e6}]"

SCENARIOS_BY_MESSAGE = {
    "larger than 16 MiB": lambda: "#" * (16 << 20) + "\n",
    "32 levels": lambda: "a: " + "[" * 10**6,
    "2,000,000 values": make_alias_bomb,
    "250,000 maps": lambda: "vehicles: " + format_repeated_list("{}", 10**6),
    "1,000 keys": lambda: WIDE_MAP.replace("{", "{a: 1,"),
    "10,000 anchors": lambda: "a: " + format_repeated_list("&a 1", 10001),
    "too many aliases and merges": lambda: (
        f"a: &a {WIDE_MAP}\nb: {{<<: {format_repeated_list('*a', 1900)}}}"
    ),
    "too many aliases": lambda: f"a: &a {'x' * 10**6}\nb: {format_repeated_list('*a', 10**5)}",
    "100,000 items": lambda: "vehicles: " + format_repeated_list("{}", 100001),
    "from 1 to 100000": lambda: "vehicles: [{count: 100001}]",
    "100000 vehicles in all": lambda: "vehicles: " + format_repeated_list("{count: 100000}", 1000),
    "1000 faults": lambda: (
        "vehicles: [{count: 100000}]\nfaults: " + format_repeated_list("{}", 10**5)
    ),
    "20000 obstacles": lambda: f"obstacles: {{list: {format_repeated_list('{}', 20001)}}}",
    "20000 lanes": lambda: (
        f"vehicles: [{{behaviour: survey}}]\nsurvey: {{swath_m: 0.1, polygon: {CORNERS}}}"
    ),
    "from 4 to 200": lambda: "search: {cells: 201}",
    "from 0.001 to": lambda: "traffic: [{every_s: 1e-9}]",
}


@pytest.fixture
def run_rejected(shoal):
    """A function that runs a command under RESOURCE_LIMITS, expects status 2 and returns stderr."""
    if b"__asan_init" in (shoal.root / shoal.build / "bin" / "shoal").read_bytes():
        pytest.skip("AddressSanitizer reserves terabytes of address space")
    return lambda *arguments: shoal.start(*arguments, prefix=RESOURCE_LIMITS).wait(2).stderr


@pytest.mark.parametrize("expected_message", SCENARIOS_BY_MESSAGE)
def test_oversized_scenario_is_rejected(shoal, run_rejected, expected_message):
    assert expected_message in run_rejected(
        "check", shoal.write_scenario(SCENARIOS_BY_MESSAGE[expected_message]())
    )


def test_oversized_chart_is_rejected(run_rejected):
    assert "4000000 cells" in run_rejected("check", "coastal", "--set=ocean.bathymetry.cell_m=0.1")


@pytest.mark.parametrize("arguments", [["/dev/zero"], ["follow", "--set=follow.model=/dev/zero"]])
def test_unbounded_file_is_rejected(run_rejected, arguments):
    assert "larger than 16 MiB" in run_rejected("check", *arguments)


@pytest.mark.parametrize("command", ["export", "report", "replay"])
@pytest.mark.parametrize(
    ("length", "uncompressed_size"), [(1 << 40, 0), (44, 1 << 40), (44, 256 << 20)]
)
def test_recording_with_oversized_chunk_header_is_rejected(
    shoal, run_rejected, command, length, uncompressed_size
):
    chunk = struct.pack("<BQ16xQ20x", 6, length, uncompressed_size)
    (shoal.directory / "run.mcap").write_bytes(b"\x89MCAP0\r\n" + chunk)
    assert "no Shoal run that can be read" in run_rejected(command, ".")
