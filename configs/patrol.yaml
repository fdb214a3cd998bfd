# Each vehicle patrols its own square. This scenario benchmarks the cost of a decision.
version: 2
seed: 1
duration_s: 600
step_s: 0.1

vehicles:
  - id: auv
    count: 16
    model: usimmarine
    behaviour: patrol
    layout: grid
    spacing_m: 200

patrol: {side_m: 100, speed_mps: 1.5, decide_every_s: 0.25}
