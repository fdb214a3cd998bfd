# follow.yaml exactly as its paper specifies: dead reckoning, no pursuit of a lost leader, and a
# network evolved on the paper's training route with the paper's fitness function.
version: 2
seed: 1
duration_s: 3600 # The run ends at the last waypoint.
step_s: 0.1
goal: {collision_m: 0.5}

# Only the leader transmits, twice a second, and each packet gives a range to within 0.5 m.
channel: {model: physical, bit_rate_bps: 2400, ranging_sd_m: 0, ranging_max_m: 0.5, loss: 0}
mac: {order: [leader], slot_s: 0.5, guard_s: 0.02, packet_bytes: 26}

vehicles:
  - id: leader
    model: usimmarine
    behaviour: waypoints
    start: {north_m: 3, east_m: 0, heading_deg: 36.5}
    navigation: {grade: accurate}
  - id: follower
    model: usimmarine
    behaviour: follow
    start: {north_m: 0, east_m: 0, heading_deg: 36.5}
    station: {range_m: 3, bearing_deg: -60}
    navigation: {grade: cheap}
    cameras: [{mount_deg: 0}]

follow:
  route:
    - {north_m: 30, east_m: 20}
    - {north_m: 80, east_m: 20}
    - {north_m: 80, east_m: 60}
    - {north_m: 60, east_m: 90}
    - {north_m: 100, east_m: 90}
  speed_mps: 1
  pass_m: 3
  estimator: reckoning
  policy: aeeo
  model: follow-paper.model
  clearance_m: 0 # Disables collision avoidance, which is left to the policy.
  lost_m: 10000000
  lost_deg: 180
  network: {inputs: paper, recurrent: false}
  pid: # The gains for `policy: pid`, tuned with dead reckoning.
    speed: {p: 0.222, i: 0.011, d: 0.164, cross: 0.568, match: 0.259, turn: -0.283}
    heading: {p: 0.738, i: -0.066, d: 0.23, cross: -0.415, match: 1.025, turn: 0.372}
