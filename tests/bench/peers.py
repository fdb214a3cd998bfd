"""Training benchmarks of other frameworks, each on one core with its fastest settings.

usage: peers.py sb3|jax HIDDEN, for DDPG updates per second
       peers.py torch, for LSTM samples per second
"""

import os
import sys
import time

BUFFER_SIZE = 100_000
INPUT_COUNT = 16
ACTION_COUNT = 2
BATCH_SIZE = 256


def measure_rate(work, item_count):
    """Returns items per second, where one call of `work` processes `item_count` items."""
    work()
    start = time.perf_counter()
    completed_count = 0
    while time.perf_counter() - start < 1.5:
        work()
        completed_count += item_count
    return completed_count / (time.perf_counter() - start)


def import_single_threaded_torch():
    import torch

    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    return torch


def measure_sb3(hidden_size):
    import_single_threaded_torch()
    import gymnasium
    import numpy as np
    from stable_baselines3 import DDPG
    from stable_baselines3.common.logger import Logger

    class SpacesOnlyEnv(gymnasium.Env):
        observation_space = gymnasium.spaces.Box(-1, 1, (INPUT_COUNT,))
        action_space = gymnasium.spaces.Box(-1, 1, (ACTION_COUNT,))

    settings = {"net_arch": [hidden_size, hidden_size], "optimizer_kwargs": {"fused": True}}
    model = DDPG(
        "MlpPolicy", SpacesOnlyEnv(), buffer_size=BUFFER_SIZE, policy_kwargs=settings, device="cpu"
    )
    model.set_logger(Logger(None, []))
    buffer = model.replay_buffer
    for array in buffer.observations, buffer.next_observations, buffer.actions, buffer.rewards:
        array[:] = np.random.default_rng(1).uniform(-1, 1, array.shape)
    buffer.full = True
    return measure_rate(lambda: model.train(gradient_steps=50, batch_size=BATCH_SIZE), 50)


def measure_jax(hidden_size):
    import jax
    import jax.numpy as jnp
    import optax

    key = jax.random.key(1)
    data = jax.random.uniform(key, (BUFFER_SIZE, 2 * INPUT_COUNT + ACTION_COUNT + 1), minval=-1)
    adam = optax.adam(1e-3)

    def make_layers(inputs, outputs):
        shapes = (inputs, hidden_size), (hidden_size, hidden_size), (hidden_size, outputs)
        return [
            (jax.random.normal(key, shape) / shape[0] ** 0.5, jnp.zeros(shape[1]))
            for shape in shapes
        ]

    def forward(layers, x):
        for weights, biases in layers[:-1]:
            x = jax.nn.relu(x @ weights + biases)
        return x @ layers[-1][0] + layers[-1][1]

    def compute_q_value(critic, states, actions):
        return forward(critic, jnp.concatenate([states, actions], 1))

    def take_gradient_step(loss, layers, optimizer_state):
        updates, optimizer_state = adam.update(jax.grad(loss)(layers), optimizer_state)
        return optax.apply_updates(layers, updates), optimizer_state

    def update(state, rows):
        actor, critic, targets, actor_optimizer_state, critic_optimizer_state = state
        states, next_states, actions, rewards = jnp.split(
            data[rows], [INPUT_COUNT, 2 * INPUT_COUNT, data.shape[1] - 1], 1
        )
        td_target = rewards + 0.99 * compute_q_value(
            targets[1], next_states, jnp.tanh(forward(targets[0], next_states))
        )
        critic, critic_optimizer_state = take_gradient_step(
            lambda c: jnp.mean((compute_q_value(c, states, actions) - td_target) ** 2),
            critic,
            critic_optimizer_state,
        )
        actor, actor_optimizer_state = take_gradient_step(
            lambda a: -jnp.mean(compute_q_value(critic, states, jnp.tanh(forward(a, states)))),
            actor,
            actor_optimizer_state,
        )
        targets = optax.incremental_update((actor, critic), targets, 0.005)
        return (actor, critic, targets, actor_optimizer_state, critic_optimizer_state), None

    # Run many updates in one compiled loop to exclude Python overhead.
    @jax.jit
    def run_updates(state):
        return jax.lax.scan(
            update, state, jax.random.randint(key, (200, BATCH_SIZE), 0, BUFFER_SIZE)
        )[0]

    actor = make_layers(INPUT_COUNT, ACTION_COUNT)
    critic = make_layers(INPUT_COUNT + ACTION_COUNT, 1)
    state = actor, critic, (actor, critic), adam.init(actor), adam.init(critic)
    return measure_rate(lambda: jax.block_until_ready(run_updates(state)), 200)


def measure_torch_lstm():
    torch = import_single_threaded_torch()
    lstm = torch.nn.LSTM(2, 32, batch_first=True)
    output_layer = torch.nn.Linear(32, 2)
    adam = torch.optim.Adam([*lstm.parameters(), *output_layer.parameters()], fused=True)
    data = torch.rand(BUFFER_SIZE, 11, 2) * 2 - 1

    def update():
        batch = data[torch.randint(BUFFER_SIZE, (128,))]
        loss = torch.nn.functional.mse_loss(
            output_layer(lstm(batch[:, :10])[1][0][0]), batch[:, 10]
        )
        adam.zero_grad()
        loss.backward()
        adam.step()

    return measure_rate(update, 128)


if __name__ == "__main__":
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    os.environ["JAX_PLATFORMS"] = "cpu"
    measure = {"sb3": measure_sb3, "jax": measure_jax, "torch": measure_torch_lstm}[sys.argv[1]]
    print(round(measure(*map(int, sys.argv[2:]))))
