# `docker compose up` runs one simulation and writes it to ./runs. See docs/containers.md.
# It needs Compose 2.26 or later; docker-compose 1.x fails with "Invalid interpolation format".
x-role: &role
  image: ${SHOAL_IMAGE:-shoal}
  pull_policy: never
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # The world locks this file while it runs, so that the other services exit as soon as it does.
  environment: &environment
    SHOAL_WORLD_LOCK: /state/world.lock

# Only root can change user, so as-owner starts as root. It drops root before it starts Shoal.
x-as-owner: &as-owner
  user: "0"
  cap_add: [SETUID, SETGID, SETPCAP]
  entrypoint: [as-owner, runs, shoal]

services:
  # Builds the shared image, and generates the keys unless the volumes already contain them.
  # It also removes the previous world's lock file.
  keys:
    <<: *role
    pull_policy: build
    build:
      context: .
      dockerfile: docker/Dockerfile
      args:
        BASE: ${SHOAL_BASE:-debian:12-slim}
    entrypoint:
      - sh
      - -ec
      - |
        rm -f /state/world.lock
        shoal keys /keys
        chmod g+r /keys/world/world.key /keys/trainer/trainer.key
    network_mode: none
    tmpfs: ["/keys:uid=10001"] # for the lock file of `shoal keys`; the volumes are mounted below it
    volumes:
      - world-key:/keys/world
      - coordinator-key:/keys/coordinator
      - agent-key:/keys/agent
      - operator-key:/keys/operator
      - trainer-key:/keys/trainer
      - worker-key:/keys/worker
      - state:/state

  # The default number of agents runs the scenario as written, and any other number resizes it.
  world:
    <<: [*role, *as-owner]
    entrypoint: [as-owner, runs, start-world]
    command: >-
      "${SHOAL_SCENARIO:-configs/mission.yaml}" ${SHOAL_SEED:+--seed ${SHOAL_SEED:-}}
      --listen tcp://0.0.0.0:5550 --key /keys/world/world.key --trainer
      --elastic ${SHOAL_AGENTS:-3} --default-agents 4 ${SHOAL_AGENTS:+--default-agents 0}
      --speed ${SHOAL_SPEED:-100} ${SHOAL_FLAGS:-}
    environment:
      <<: *environment
      SHOAL_RESUME: ${SHOAL_RESUME:-}
    volumes:
      - world-key:/keys/world:ro
      - ./configs:/work/configs:ro
      - ./runs:/work/runs
      - state:/state
    depends_on:
      keys: {condition: service_completed_successfully}

  # Makes `up` fail, before it starts the services below, if the world rejects its input.
  ready:
    <<: *role
    entrypoint: [wait-for-world, world, "5550"]
    volumes:
      - state:/state:ro
    depends_on: [world]

  # The console tails the recording, so it needs no key and no connection to the world.
  console: &console
    <<: [*role, *as-owner]
    command: view runs --next --until-unwatched --published --port ${SHOAL_PORT:-8750}
    ports: ["127.0.0.1:${SHOAL_PORT:-8750}:${SHOAL_PORT:-8750}"]
    networks: [console]
    volumes:
      - ./runs:/work/runs
      - state:/state:ro
    depends_on:
      ready: {condition: service_completed_successfully}

  coordinator:
    <<: *role
    restart: on-failure:3
    command: coordinator --connect tcp://world:5550 --key /keys/coordinator/coordinator.key
    volumes:
      - coordinator-key:/keys/coordinator:ro
      - state:/state:ro
    depends_on: [console]

  # The world assigns each agent the first unassigned vehicle.
  agent:
    <<: *role
    restart: on-failure:3
    command: agent --connect tcp://world:5550 --key /keys/agent/agent.key
    volumes:
      - agent-key:/keys/agent:ro
      - state:/state:ro
    depends_on: [console]
    deploy:
      replicas: ${SHOAL_AGENTS:-4}

  # Stores the run's experience, then fine-tunes the built-in policy on it and on new episodes.
  trainer:
    <<: [*role, *as-owner]
    command: >-
      train ddpg capture --from capture.model --updates 10000 --workers 1
      --connect tcp://world:5550 --key /keys/trainer/trainer.key
    tmpfs: ["/tmp:mode=1777"]
    volumes:
      - trainer-key:/keys/trainer:ro
      - ./runs:/work/runs
      - state:/state:ro
    # The world counts agents until the trainer has joined, so the trainer starts after them all.
    depends_on: [agent]

  # docker compose run --rm --service-ports review runs/mission-1
  review:
    <<: *console
    profiles: [review]
    entrypoint: [as-owner, runs, shoal, view, --published, --port, "${SHOAL_PORT:-8750}"]
    command: runs/mission-1
    depends_on: []

  # docker compose run --rm ctl dropout --vehicles auv-2 --for-s 600
  ctl:
    <<: *role
    profiles: [ctl]
    entrypoint: [shoal, ctl, --connect, "tcp://world:5550", --key, /keys/operator/operator.key]
    command: status
    volumes:
      - operator-key:/keys/operator:ro

networks:
  default:
    internal: true
  console:

volumes:
  world-key:
  coordinator-key:
  agent-key:
  operator-key:
  trainer-key:
  worker-key:
  state:
