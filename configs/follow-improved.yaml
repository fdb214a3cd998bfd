# follow.yaml with the improvements that its paper leaves as future work: all-round cameras,
# more inputs and a recurrent network. The leader and the sensor errors are unchanged.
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
    cameras: [{mount_deg: -60}, {mount_deg: 60}, {mount_deg: 180}]

follow:
  route:
    - {north_m: 30, east_m: 20}
    - {north_m: 80, east_m: 20}
    - {north_m: 80, east_m: 60}
    - {north_m: 60, east_m: 90}
    - {north_m: 100, east_m: 90}
  speed_mps: 1
  pass_m: 3
  max_error_m: 10 # Increases the weight of the range error in the fitness.
  estimator: ekf
  policy: aeeo
  model: follow-improved.model
  clearance_m: 0 # Disables collision avoidance, which is left to the policy.
  network: {inputs: extended, recurrent: true}
