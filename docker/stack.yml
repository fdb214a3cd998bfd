# One mission on a Docker Swarm. See docs/clusters.md.
version: "3.9"

x-role: &role
  image: ${SHOAL_IMAGE:-shoal}
  read_only: true
  cap_drop: [ALL]
  networks: [simulation]

# A participant exits when its connection to the world times out, so it needs no health check.
x-participant: &participant
  endpoint_mode: dnsrr
  restart_policy: {condition: on-failure, delay: 1s, max_attempts: 10}
  resources:
    limits: {cpus: "1", memory: 128M}
    reservations: {memory: 8M}

services:
  world:
    <<: *role
    entrypoint: [run-or-resume]
    command: >-
      runs/${SHOAL_RUN:-mission} ${SHOAL_SCENARIO:-mission} --set=vehicles.0.count=${SHOAL_AGENTS:-4}
      --listen=tcp://0.0.0.0:5550 --key=/run/secrets/world.key ${SHOAL_FLAGS:-}
    secrets:
      - {source: world.key, uid: "10001", mode: 0400}
      - agent.pub
      - coordinator.pub
      - operator.pub
    volumes: ["runs:/work/runs"]
    healthcheck:
      test: [CMD, shoal, ctl, --run, "runs/${SHOAL_RUN:-mission}", status]
      interval: 3s
      timeout: 15s
      retries: 5
    deploy:
      <<: *participant
      # The volume is local to a node.
      placement: {constraints: ["node.labels.shoal.results == true"]}
      resources:
        limits: {cpus: "2", memory: 2G}
        reservations: {memory: 64M}

  coordinator:
    <<: *role
    command: coordinator --connect tcp://world:5550 --key /run/secrets/coordinator.key
    secrets: [{source: coordinator.key, uid: "10001", mode: 0400}]
    deploy: *participant

  agent:
    <<: *role
    command: agent --connect tcp://world:5550 --key /run/secrets/agent.key
    secrets: [{source: agent.key, uid: "10001", mode: 0400}]
    deploy:
      <<: *participant
      replicas: ${SHOAL_AGENTS:-4}

networks:
  simulation: {driver: overlay, internal: true, attachable: true}

volumes:
  runs:

secrets:
  world.key: {file: "${SHOAL_KEYS:-../keys}/world/world.key"}
  agent.pub: {file: "${SHOAL_KEYS:-../keys}/world/agent.pub"}
  coordinator.pub: {file: "${SHOAL_KEYS:-../keys}/world/coordinator.pub"}
  operator.pub: {file: "${SHOAL_KEYS:-../keys}/world/operator.pub"}
  agent.key: {file: "${SHOAL_KEYS:-../keys}/agent/agent.key"}
  coordinator.key: {file: "${SHOAL_KEYS:-../keys}/coordinator/coordinator.key"}
