# True encirclement of a target that flees, with the mission's sonar and channel.
version: 2
seed: 1
duration_s: 3600
step_s: 0.1

target:
  motion: flee
  speed_kn: 8
  turn_deg: 90
  turn_rate_dps: 3
  flee_m: 800
  north_m: 2066
  east_m: 0
  confined: false
goal: {kind: surround, vehicles: 3, radius_m: 200, hold_s: 60, collision_m: 10}

channel: {model: physical, modem: nm3, loss: 0}

vehicles:
  - id: auv
    count: 4
    model: interceptor
    behaviour: mission
    layout: diamond
    spacing_m: 1000
    diamond_deg: 60
    start: {north_m: 0, east_m: 0, depth_m: 50, heading_deg: 0, speed_mps: 6.17}

mission: {first_stage: capture}
