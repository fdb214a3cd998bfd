"""A behaviour for mission.yaml that keeps station, and pursues the target when it has a task.

Shoal's agent still does the sensing, reporting and relaying.
"""

from math import atan2, cos, degrees, hypot, radians, sin

import shoal
from shoal.wire import Command, Observation

LOOK_AHEAD_S = 40


class MissionBehaviour(shoal.Behaviour):
    def decide(self, observation: Observation, command: Command) -> None:
        aboard = observation.aboard
        command.wake_s = observation.time_s + 5
        if not aboard.HasField("task") and not aboard.HasField("station"):
            return
        reference = aboard.task.target if aboard.HasField("task") else aboard.station

        # Steer to reach the reference's predicted position in LOOK_AHEAD_S.
        travel_m = LOOK_AHEAD_S * reference.speed_mps
        north_m = (
            reference.north_m + travel_m * cos(radians(reference.heading_deg)) - aboard.own.north_m
        )
        east_m = (
            reference.east_m + travel_m * sin(radians(reference.heading_deg)) - aboard.own.east_m
        )
        command.heading_deg = degrees(atan2(east_m, north_m))
        command.speed_mps = max(hypot(north_m, east_m) / LOOK_AHEAD_S, 2)


if __name__ == "__main__":
    shoal.main(MissionBehaviour)
