# Six REMUS 100s survey a bay in parallel lanes, and report to the first vehicle every minute.
# docs/survey.md describes the keys, and compares modems for this scenario.
version: 2
seed: 1
duration_s: 14400 # The run ends when the last lane is complete.
record: {every_s: 5}

ocean: {depth_m: 40, current: {north_mps: 0.1, east_mps: 0.25}}
obstacles:
  list: [{north_m: 900, east_m: 2500, radius_m: 120}] # A rocky islet.

survey:
  polygon:
    - {north_m: 0, east_m: 0}
    - {north_m: 0, east_m: 3400}
    - {north_m: 1900, east_m: 3100}
    - {north_m: 1900, east_m: 1900}
    - {north_m: 1000, east_m: 1500}
    - {north_m: 1700, east_m: 900}
    - {north_m: 1500, east_m: 0}
  swath_m: 100
  overlap: 0.15
  heading_deg: 0
  ground_speed_mps: 1.5

vehicles:
  - id: auv
    count: 6
    model: remus100
    behaviour: survey
    spacing_m: 100
    start: {north_m: -500, east_m: 1600, depth_m: 20, speed_mps: 1.5}

channel: {modem: nm3}
mac: {kind: tdma, clock: {drift_ppm: 20}}
traffic:
  - {to: auv-1, bytes: 32, every_s: 60}
