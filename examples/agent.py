"""A complete agent that circles, broadcasts "hello" every 20 s and prints each packet's sender.

agent.c is the same agent in C.
"""

import shoal
from shoal.wire import Command, Observation


class CirclingAgent(shoal.Agent):
    next_transmit_s = 0.0

    def decide(self, observation: Observation, command: Command) -> None:
        now_s = observation.time_s
        for packet in observation.receptions:
            print(f"{now_s:.1f} s: heard {self.briefing.ids[packet.sender]}")
        if now_s >= self.next_transmit_s:
            command.transmissions.add(at_s=now_s + 2 * self.briefing.seat, payload=b"\0hello")
            self.next_transmit_s += 20
        command.heading_deg = observation.navigation.heading_deg + 20
        command.speed_mps = 1.5
        command.wake_s = now_s + 1


if __name__ == "__main__":
    shoal.main(CirclingAgent)
