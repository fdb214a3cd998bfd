"""run.mcap as read by the official MCAP library, and the files exported from it."""

import json
import random
import shutil
from collections import Counter
from math import cos, isnan, radians, sin

import pytest
import yaml
from foxglove_schemas_protobuf.PosesInFrame_pb2 import PosesInFrame
from mcap.reader import NonSeekingReader, make_reader
from mcap_protobuf.decoder import DecoderFactory

ANGLES = ["roll", "pitch", "heading"]
OUTCOMES = [
    "dropout",
    "range",
    "blocked",
    "half_duplex",
    "jammed",
    "collision",
    "noise",
    "delivered",
]


def decode_messages(run, **selection):
    with open(run.directory / "run.mcap", "rb") as file:
        reader = make_reader(file, validate_crcs=True, decoder_factories=[DecoderFactory()])
        return [
            (channel.topic, message.log_time, decoded)
            for _, channel, message, decoded in reader.iter_decoded_messages(**selection)
        ]


def copy_recording(shoal, content):
    directory = shoal.directory / "copy"
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir()
    (directory / "run.mcap").write_bytes(content)
    return directory


def test_official_reader_decodes_every_message(mission):
    messages = decode_messages(mission)
    summary = mission.summary
    counts = Counter(topic for topic, _, _ in messages)
    assert counts["/commands"] == summary["decisions"]
    assert counts["/packets"] == 3 * summary["packets"]["sent"]
    scenario_text = (mission.directory / "scenario.yaml").read_text()
    assert messages[0][2].editable_scenario_yaml == scenario_text
    assert json.loads(messages[-1][2].json) == summary
    with open(mission.directory / "run.mcap", "rb") as file:
        index = make_reader(file).get_summary()
        file.seek(0)
        assert sum(1 for _ in NonSeekingReader(file).iter_messages()) == len(messages)
    message_counts = index.statistics.channel_message_counts
    assert {
        index.channels[channel].topic: count for channel, count in message_counts.items()
    } == counts
    assert index.statistics.chunk_count == len(index.chunk_indexes) > 1
    assert index.statistics.message_end_time == pytest.approx(summary["sim_time_s"] * 1e9, abs=10)


def test_official_reader_seeks_by_time(mission):
    messages = decode_messages(
        mission, topics=["/truth"], starting_at=4999 * 10**9, ending_before=5011 * 10**9
    )
    assert [poses.time_s for _, _, poses in messages] == [5000, 5005, 5010]
    rows = [row for row in mission.read_table("tracks") if row["t_s"] == "5005"]
    assert [float(row["east_m"]) for row in rows] == pytest.approx(
        messages[1][2].east_m, abs=5.1e-5
    )


def test_summary_is_consistent_with_exported_tables(mission):
    summary = mission.summary
    assert {"seed", "version", "inputs", "wall_time_s", "metrics"} <= set(summary)
    stages = summary["stages"]
    expected_ends_s = [stage["start_s"] for stage in stages[1:]] + [summary["sim_time_s"]]
    assert [stage["end_s"] for stage in stages] == expected_ends_s
    assert summary["metrics"]["time_to_capture_s"] == summary["sim_time_s"]
    outcomes = Counter(row["outcome"] for row in mission.read_table("packets"))
    assert summary["packets"] == {"sent": outcomes.total() / 3} | {
        name: outcomes[name] for name in OUTCOMES
    }
    stage_events = [
        (row["detail"], float(row["t_s"]))
        for row in mission.read_table("events")
        if row["kind"] == "stage"
    ]
    assert stage_events == [(stage["name"], stage["start_s"]) for stage in stages]


def test_export_writes_the_documented_columns(shoal):
    scenario = {
        "duration_s": 2.5,
        "channel": {"model": "disc"},
        "target": {"north_m": 5, "east_m": -7, "speed_kn": 0, "heading_deg": -90},
        "vehicles": [
            {
                "id": "a",
                "model": "buoy",
                "start": {"heading_deg": -1e-7},
                "script": [{"send_bytes": 32}],
            },
            {"id": "b", "model": "buoy", "start": {"north_m": 1500}},
        ],
    }
    run = shoal.run(shoal.write_scenario(scenario), "--in-process")
    shoal("export", run.directory)
    bodies = [
        "a,vehicle,0,0,20,0,0,0,0",
        "b,vehicle,1500,0,20,0,0,0,0",
        "target,target,5,-7,20,0,0,270,0",
    ]
    expected = {
        "tracks": ["t_s,id,kind,north_m,east_m,depth_m,roll_deg,pitch_deg,heading_deg,speed_mps"]
        + [f"{time_s},{body}" for time_s in (0, 1, 2, 2.5) for body in bodies],
        "packets": [
            "sent_s,end_s,from,to,bytes,range_m,snr_db,outcome",
            "0,1.256,a,b,32,1500,,delivered",
        ],
        "events": ["t_s,kind,id,detail", "2.5,end,world,success"],
    }
    for name, lines in expected.items():
        assert (run.directory / f"{name}.csv").read_text().splitlines() == lines


def test_packets_are_only_counted_above_64_vehicles(shoal):
    scenario = shoal.write_scenario(
        "duration_s: 2\nvehicles: [{count: 65, script: [{send_bytes: 1}]}]"
    )
    run = shoal.run(scenario, "--in-process")
    assert run.read_table("packets") == [] and run.summary["packets"]["sent"] == 65
    detailed_run = shoal.run(scenario, "--in-process", settings={"record.packets": "all"})
    assert len(detailed_run.read_table("packets")) == 65 * 64


def test_vehicle_ids_are_escaped_in_csv_and_yaml(shoal):
    plain_names = ["no", "null", "a,b", 'say "hi"', "Ægir 海", "a;b", "--x", "a: b #c"]
    formulas = ["=1+1", "@SUM(A1)", "+cmd", "--x"]
    names = list(dict.fromkeys(plain_names + formulas))
    vehicles = [{"id": name, "start": {"east_m": 50 * i}} for i, name in enumerate(names)]
    run = shoal.run(shoal.write_scenario({"duration_s": 0.1, "vehicles": vehicles}))
    exported_ids = [row["id"] for row in run.read_table("tracks") if row["t_s"] == "0"]
    assert exported_ids == ["'" + name if name in formulas else name for name in names]
    saved_scenario = yaml.safe_load((run.directory / "scenario.yaml").read_text(encoding="utf-8"))
    assert [vehicle["id"] for vehicle in saved_scenario["vehicles"]] == names


def test_export_restores_summary_and_scenario_from_the_recording(shoal, short_mission):
    directory = copy_recording(shoal, (short_mission.directory / "run.mcap").read_bytes())
    shoal("export", directory)
    for name in ("summary.json", "scenario.yaml"):
        assert (directory / name).read_text() == (short_mission.directory / name).read_text()


def test_truncated_recording_exports_its_valid_prefix(shoal, mission):
    content = (mission.directory / "run.mcap").read_bytes()
    full_tracks = mission.read_table("tracks")
    directory = copy_recording(shoal, content[: len(content) * 2 // 3])
    assert "unfinished" in shoal("export", directory).stderr
    rows = shoal.read_csv(directory / "tracks.csv")
    assert 0 < len(rows) < len(full_tracks) and rows == full_tracks[: len(rows)]
    assert not (directory / "summary.json").exists()
    for size in (0, 5, 8, 100):
        assert "run.mcap" in shoal("export", copy_recording(shoal, content[:size]), status=2).stderr


def test_corrupted_recording_never_exports_wrong_data(shoal, short_mission):
    short_mission.read_table("tracks")
    content = (short_mission.directory / "run.mcap").read_bytes()
    full_tracks = (short_mission.directory / "tracks.csv").read_text()
    statuses = set()
    for offset in random.Random(1).sample(range(len(content)), 20):
        damaged = bytearray(content)
        damaged[offset] ^= 0x10
        directory = copy_recording(shoal, damaged)
        job = shoal.start("export", directory)
        status = job.process.wait()
        statuses.add(status)
        job.wait(2 if status else 0)
        tracks = (
            (directory / "tracks.csv").read_text() if (directory / "tracks.csv").exists() else ""
        )
        assert full_tracks.startswith(tracks) and (tracks == full_tracks or job.stderr)
    assert 2 in statuses


def test_poses_decode_with_the_foxglove_schema(shoal):
    script = [{"rudder_deg": 10, "stern_deg": 8, "rpm": 1525}]
    vehicle = {"start": {"north_m": 30, "east_m": -50, "heading_deg": 200}, "script": script}
    run = shoal.run(
        shoal.write_scenario({"duration_s": 30.5, "vehicles": [vehicle]}), "--in-process"
    )
    with open(run.directory / "run.mcap", "rb") as file:
        messages = list(make_reader(file).iter_messages(topics=["/poses"]))
    rows = run.read_table("tracks")
    assert max(abs(float(row["pitch_deg"])) for row in rows) > 5
    for (schema, _, message), row in zip(messages, rows, strict=True):
        frame = PosesInFrame.FromString(message.data)
        assert schema.name == frame.DESCRIPTOR.full_name and frame.frame_id == "world"
        assert frame.timestamp.ToNanoseconds() == message.log_time == float(row["t_s"]) * 1e9
        position = frame.poses[0].position
        orientation = frame.poses[0].orientation
        expected_position = [float(row[name]) for name in ("east_m", "north_m", "depth_m")]
        assert [position.x, position.y, -position.z] == pytest.approx(expected_position, abs=1e-4)

        # Compare the bow vector and the elevation of the port side, computed from the quaternion
        # and from the Euler angles.
        x = orientation.x
        y = orientation.y
        z = orientation.z
        w = orientation.w
        bow = [1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)]
        roll, pitch, heading = (radians(float(row[f"{name}_deg"])) for name in ANGLES)
        expected = [sin(heading) * cos(pitch), cos(heading) * cos(pitch), sin(pitch)]
        assert bow == pytest.approx(expected, abs=1e-5)
        assert 2 * (y * z + x * w) == pytest.approx(sin(roll) * cos(pitch), abs=1e-5)


def test_recorded_beliefs_are_consistent_with_ground_truth(shoal, mission):
    errors = {"position_sd_m": 0, "heading_sd_deg": 0, "heading_bias_deg": -7}
    settings = {"duration_s": 20, "vehicles.0.navigation": errors, "record.every_s": 3}
    run = shoal.run("patrol", "--in-process", settings=settings)
    for _, _, poses in decode_messages(run, topics=["/truth"])[1:]:
        assert poses.beliefs.heading_error_deg == pytest.approx([-7] * 16, abs=1e-3)
        assert poses.beliefs.north_error_m == pytest.approx([0] * 16, abs=1e-3)

    frames = [poses for _, _, poses in decode_messages(mission, topics=["/truth"])]
    transit_frame, last_frame = frames[10], frames[-1]
    assert isnan(transit_frame.beliefs.target_east_m[0]) and not any(transit_frame.sonar_on)
    assert (transit_frame.beliefs.stage, last_frame.beliefs.stage) == ([1] * 4, [4] * 4)
    assert last_frame.beliefs.leader == [1] * 4 and last_frame.sonar_on[:4] == [True] * 4
    assert last_frame.beliefs.target_east_m == pytest.approx([last_frame.east_m[-1]] * 4, abs=50)
