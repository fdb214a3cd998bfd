# Publishes the world's port on the host's loopback, for docker/attach. The port still requires CURVE.
services:
  world:
    ports: ["127.0.0.1:${SHOAL_WORLD_PORT:-5550}:5550"]
    networks: [default, host-agent]

# The engine publishes no port of a container that is only on an internal network.
networks:
  host-agent:
