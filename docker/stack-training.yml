# A trainer and its workers on a Docker Swarm. See docs/clusters.md.
version: "3.9"

x-role: &role
  image: ${SHOAL_IMAGE:-shoal}
  read_only: true
  cap_drop: [ALL]
  networks: [training]

# A restarted trainer resumes from its checkpoint, and workers may join or leave at any time.
x-deploy: &deploy
  endpoint_mode: dnsrr
  restart_policy: {condition: on-failure, delay: 1s, max_attempts: 10}

services:
  trainer:
    <<: *role
    command: >-
      trainer ${SHOAL_TRAINING:-ddpg surround} --out runs/${SHOAL_MODEL:-policy.model}
      --listen tcp://0.0.0.0:5551 --key /run/secrets/trainer.key
    secrets:
      - {source: trainer.key, uid: "10001", mode: 0400}
      - worker.pub
    volumes: ["runs:/work/runs"]
    healthcheck:
      test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/5551"]
      interval: 3s
      timeout: 15s
      retries: 5
    deploy:
      <<: *deploy
      # The volume is local to a node.
      placement: {constraints: ["node.labels.shoal.results == true"]}
      resources:
        limits: {cpus: "2", memory: 4G}
        reservations: {memory: 256M}

  worker:
    <<: *role
    command: worker --connect tcp://trainer:5551 --key /run/secrets/worker.key
    secrets: [{source: worker.key, uid: "10001", mode: 0400}]
    deploy:
      <<: *deploy
      replicas: ${SHOAL_WORKERS:-4}
      resources:
        limits: {cpus: "1", memory: 512M}
        reservations: {memory: 32M}

networks:
  training: {driver: overlay, internal: true}

volumes:
  runs:

secrets:
  trainer.key: {file: "${SHOAL_KEYS:-../keys}/trainer/trainer.key"}
  worker.pub: {file: "${SHOAL_KEYS:-../keys}/trainer/worker.pub"}
  worker.key: {file: "${SHOAL_KEYS:-../keys}/worker/worker.key"}
