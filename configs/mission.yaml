# The four-stage mission: transit past obstacles, search in formation, track the target, capture it.
version: 2
seed: 1
duration_s: 30000
step_s: 0.1
record: {every_s: 5}

area: {south_m: 0, north_m: 50000, west_m: 0, east_m: 50000}
search_area: {south_m: 37000, north_m: 47000, west_m: 37000, east_m: 47000}
obstacles:
  random: {count: 24, across_route: 3, min_radius_m: 500, max_radius_m: 2000}
noise_sources: {count: 6, radius_m: 100, speed_kn: 3, reach_m: 500}
target: {motion: zigzag, speed_kn: 6, turn_deg: 90}
goal: {kind: near, vehicles: 3, radius_m: 200, collision_m: 10}

channel:
  model: physical
  modem: nm3          # Rated for 2000 m, with 64-byte packets at 640 bit/s.
  loss: 0

vehicles:
  - id: auv
    count: 4
    model: interceptor
    behaviour: mission
    layout: line
    spacing_m: 100
    start: {north_m: 2000, east_m: 2000, depth_m: 50, heading_deg: 45, speed_mps: 5}
    sonar:
      range_m: 1320
      sector_deg: 120
      ping_s: 5
      detection_probability: 0.8
      false_alarm_probability: 0.01
      noise_share: 0.02
      noise_floor_m: 2

search: {formation: diamond, planner: sweep}
