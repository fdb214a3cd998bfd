# The capture stage only, as in Table 2 of Wen et al.: four interceptors pursue a zigzagging target.
version: 2
seed: 1
duration_s: 2400
step_s: 0.1

target:
  motion: zigzag
  speed_kn: 8
  turn_deg: 90
  north_m: 0
  east_m: 0
  min_offset_m: 1500
  max_offset_m: 2500
  confined: false
goal: {kind: near, vehicles: 3, radius_m: 200, collision_m: 10}

channel: {model: physical, modem: nm3, loss: 0}

vehicles:
  - id: auv
    count: 4
    model: interceptor
    behaviour: mission
    layout: diamond
    spacing_m: 1000
    diamond_deg: 120
    start: {north_m: 0, east_m: 0, depth_m: 50, heading_deg: 0, speed_mps: 6.17}
    # The sonar gives a target fix every 5 s at any range, and misses it with probability 0.3.
    sonar:
      range_m: 100000
      sector_deg: 360
      ping_s: 5
      detection_probability: 0.7
      false_alarm_probability: 0
      noise_share: 0.02
      noise_floor_m: 2
      sees_vehicles: false

mission: {first_stage: capture}
track: {confirm_fixes: 1}
