# Uses all three parts: a vehicle makes for a noise source, detects it, and turns back.
duration_s: 600
search_area: {south_m: 1000, north_m: 1010, west_m: -5, east_m: 5}
noise_sources: {count: 1, speed_kn: 0, radius_m: 1, reach_m: 500}
vehicles:
  - {id: auv, model: dubins, behaviour: shy, loudest_db: 6, hydrophone: {fitted: true, sd_db: 0.1}}
