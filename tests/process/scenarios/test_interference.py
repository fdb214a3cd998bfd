"""The interference at a receiver is the sum of the packets that overlap in time."""

import pytest

CAPTURE_DB = 10


def send_packets(shoal, interferer_starts_s):
    """Returns the receptions at one receiver of a near sender and of distant interferers.

    The sender's packet arrives first, and lasts 2 s. Each interferer's packet lasts 0.26 s.
    """

    def make_sender(vehicle_id, east_m, start_s, byte_count):
        script = [{"at_s": start_s, "send_bytes": byte_count}]
        return {"id": vehicle_id, "model": "buoy", "start": {"east_m": east_m}, "script": script}

    vehicles = [{"id": "receiver", "model": "buoy"}, make_sender("sender", 50, 1, 250)]
    for index, start_s in enumerate(interferer_starts_s):
        vehicles.append(make_sender(f"interferer{index}", 240 * (-1) ** index, start_s, 32))
    channel = {"fading": False, "capture_db": CAPTURE_DB}
    scenario = shoal.write_scenario({"duration_s": 5, "channel": channel, "vehicles": vehicles})
    rows = shoal.run(scenario, "--in-process").read_table("packets")
    return [row for row in rows if row["to"] == "receiver"]


@pytest.mark.parametrize(
    ("interferer_starts_s", "expected_outcome"),
    [([1.5], "delivered"), ([1.5, 2], "delivered"), ([1.5, 1.6], "collision")],
    ids=["one", "two in sequence", "two at once"],
)
def test_interferers_add_up_only_while_they_overlap(shoal, interferer_starts_s, expected_outcome):
    receptions = {row["from"]: row for row in send_packets(shoal, interferer_starts_s)}
    signal = receptions.pop("sender")
    assert len(receptions) == len(interferer_starts_s)

    # One interferer leaves the signal above the capture threshold; the 3 dB of a second do not.
    for interferer in receptions.values():
        assert CAPTURE_DB < float(signal["snr_db"]) - float(interferer["snr_db"]) < CAPTURE_DB + 3
    assert signal["outcome"] == expected_outcome
