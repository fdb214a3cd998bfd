"""A follower for follow.yaml. It replaces the behaviour, and uses Shoal's position estimates.

follower.c is the same controller in C.
"""

from math import atan2, cos, pi, remainder, sin, sqrt

import shoal
from shoal.wire import Command, Observation

POSITION_GAIN = 0.3  # The speed in m/s per metre of distance from the station.
HEADING_GAIN = 4.0  # Amplifies the heading error, since the autopilot alone is slow.
RAD_PER_DEG = pi / 180


class Follower(shoal.Behaviour):
    def decide(self, observation: Observation, command: Command) -> None:
        own, station = observation.aboard.own, observation.aboard.station

        # Match the station's velocity, and add a correction towards its position.
        north_mps = station.speed_mps * cos(station.heading_deg * RAD_PER_DEG)
        north_mps += POSITION_GAIN * (station.north_m - own.north_m)
        east_mps = station.speed_mps * sin(station.heading_deg * RAD_PER_DEG)
        east_mps += POSITION_GAIN * (station.east_m - own.east_m)
        error_deg = remainder(atan2(east_mps, north_mps) / RAD_PER_DEG - own.heading_deg, 360)
        command.heading_deg = own.heading_deg + max(-90, min(HEADING_GAIN * error_deg, 90))
        command.speed_mps = sqrt(north_mps * north_mps + east_mps * east_mps)


if __name__ == "__main__":
    shoal.main(Follower)
