# One leader and six followers, in two columns that follow its track. The followers carry laser
# detectors, since most are out of camera range, and use each other's beacons to avoid collisions.
version: 2
seed: 1
duration_s: 3600 # The run ends at the last waypoint.
step_s: 0.1
goal: {collision_m: 0.5}

# Each vehicle transmits about twice a second.
channel: {model: physical, bit_rate_bps: 4800, ranging_sd_m: 0, ranging_max_m: 0.5, loss: 0}
mac: {slot_s: 0.07, guard_s: 0.02, packet_bytes: 26}

vehicles:
  - id: leader
    model: usimmarine
    behaviour: waypoints
    start: {north_m: 0, east_m: 0}
    navigation: {grade: accurate}
  - id: port
    count: 3
    model: usimmarine
    behaviour: follow
    start: {north_m: -1.5, east_m: -2.6}
    station: {range_m: 3, bearing_deg: 60}
    layout: line
    spacing_m: 4
    navigation: {grade: cheap}
    cameras: [{kind: laser, mount_deg: 30}]
  - id: starboard
    count: 3
    model: usimmarine
    behaviour: follow
    start: {north_m: -1.5, east_m: 2.6}
    station: {range_m: 3, bearing_deg: -60}
    layout: line
    spacing_m: 4
    navigation: {grade: cheap}
    cameras: [{kind: laser, mount_deg: -30}]

follow:
  route:
    - {north_m: 30, east_m: 20}
    - {north_m: 80, east_m: 20}
    - {north_m: 80, east_m: 60}
    - {north_m: 60, east_m: 90}
    - {north_m: 100, east_m: 90}
  turn_dps: 5
  estimator: ekf
  policy: aeeo
  model: follow-improved.model
  clearance_m: 2.4
