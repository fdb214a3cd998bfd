# The mission on a coast: four REMUS 100s round a headland in a tide, and search a bay with an island.
# The leader knows where it is. The others reckon, and range on it. docs/ocean.md has the keys.
version: 1
seed: 1
duration_s: 20000
record: {every_s: 5}

ocean:
  origin: {lat_deg: 47, lon_deg: -30}
  start_time: 2024-06-01T00:00:00Z
  bathymetry: {file: coastal.nc}      # an invented coast, from tools/make_coast.py
  current: {file: coastal.nc}
  water: {file: coastal.nc}

area: {south_m: -4000, north_m: 4000, west_m: -4000, east_m: 4000}
search_area: {south_m: 900, north_m: 3400, west_m: -600, east_m: 1900}
target: {motion: zigzag, speed_kn: 1.5, turn_deg: 60}
goal: {kind: near, vehicles: 3, radius_m: 60, collision_m: 3}
channel: {modem: nm3}

vehicles:
  - &remus
    id: leader
    model: remus100
    behaviour: mission
    start: {lat_deg: 46.9740, lon_deg: -29.9800, depth_m: 12, heading_deg: 300, speed_mps: 1.5}
    sonar: {range_m: 400}
    navigation: {fix_every_s: 30}
  - <<: *remus
    id: auv
    count: 3
    layout: line
    spacing_m: 40
    start: {lat_deg: 46.97382, lon_deg: -29.97954, depth_m: 12, heading_deg: 300, speed_mps: 1.5}
    navigation: {grade: dvl}

ferry: {clearance_m: 120, spacing_m: 40, step_m: 300}
avoid: {vehicle_m: 20, obstacle_m: 50}
search: {side_m: 350, target_speed_kn: 1.5}
