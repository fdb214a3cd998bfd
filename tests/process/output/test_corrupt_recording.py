"""A recording that is corrupt midway is reported, and is never taken for a truncated one."""

import struct

import pytest

CHUNK, MESSAGE_INDEX, DATA_END = 6, 7, 15


def list_records(content):
    """Returns the opcode and offset of each record, up to and including the data end."""
    records, offset = [], 8
    while not records or records[-1][0] != DATA_END:
        opcode, length = struct.unpack_from("<BQ", content, offset)
        records.append((opcode, offset))
        offset += 9 + length
    return records


def list_offsets(content, expected_opcode):
    return [offset for opcode, offset in list_records(content) if opcode == expected_opcode]


def flip_bits(content, offset, mask):
    return content[:offset] + bytes([content[offset] ^ mask]) + content[offset + 1 :]


def corrupt(content, damage):
    """Returns `content` with `damage` in its second chunk, and without its summary."""
    chunks = list_offsets(content, CHUNK)
    index = next(offset for offset in list_offsets(content, MESSAGE_INDEX) if offset > chunks[1])
    content = content[: chunks[-1]]
    return {
        "data": flip_bits(content, (chunks[1] + index) // 2, 0x10),
        "chunk opcode": flip_bits(content, chunks[1], 0x01),
        "chunk length": flip_bits(content, chunks[1] + 4, 0x04),
        "index opcode": flip_bits(content, index, 0x08),
        "index length": flip_bits(content, index + 4, 0x04),
        "lost chunk": content[: chunks[1]] + content[chunks[2] :],
        "zeroed block": content[: chunks[1]] + bytes(64) + content[chunks[1] + 64 :],
    }[damage]


DAMAGES = [
    "data",
    "chunk opcode",
    "chunk length",
    "index opcode",
    "index length",
    "lost chunk",
    "zeroed block",
]


@pytest.fixture(scope="module")
def original(session_shoal):
    """A run with at least four chunks."""
    scenario = {"duration_s": 300, "record": {"every_s": 0.1}, "vehicles": [{"count": 10}]}
    run = session_shoal.run(session_shoal.write_scenario(scenario, "chunks.yaml"), "--in-process")
    assert len(list_offsets(read_recording(run), CHUNK)) >= 4
    return run


def read_recording(run):
    return (run.directory / "run.mcap").read_bytes()


def write_recording(shoal, content):
    run = shoal.open_run("out")
    run.directory.mkdir(exist_ok=True)
    (run.directory / "run.mcap").write_bytes(content)
    return run


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize("command", ["export", "report", "replay"])
def test_reader_rejects_a_corrupt_recording(shoal, original, command, damage):
    write_recording(shoal, corrupt(read_recording(original), damage))
    assert "is damaged" in shoal(command, "out", status=2).stderr


@pytest.mark.parametrize("zero_count", [0, 100_000])
@pytest.mark.parametrize("chunk_bytes", [0, 5, 30, 500])
def test_truncated_recording_resumes(shoal, original, chunk_bytes, zero_count):
    content = read_recording(original)
    size = list_offsets(content, CHUNK)[2] + chunk_bytes
    run = write_recording(shoal, content[:size] + bytes(zero_count))
    assert "unfinished" in shoal("export", "out").stderr
    shoal("run", "--resume=out", "--in-process")
    assert run.digest == original.digest


@pytest.mark.parametrize("damage", DAMAGES)
def test_resume_rejects_a_corrupt_recording_and_keeps_it(shoal, original, damage):
    content = corrupt(read_recording(original), damage)
    run = write_recording(shoal, content)
    (run.directory / "summary.json").write_text("kept")
    assert "is damaged" in shoal("run", "--resume=out", status=2).stderr
    assert read_recording(run) == content
    assert (run.directory / "summary.json").read_text() == "kept"


def test_view_reports_a_corrupt_recording(shoal, original):
    write_recording(shoal, corrupt(read_recording(original), "chunk length"))
    assert "is damaged" in shoal("view", "out", "--until-end", status=2).stderr


def test_corrupt_recording_does_not_shorten_an_earlier_export(shoal, original):
    run = write_recording(shoal, read_recording(original))
    tracks = run.read_table("tracks")
    write_recording(shoal, corrupt(read_recording(original), "data"))
    shoal("export", "out", status=2)
    assert run.read_table("tracks") == tracks
