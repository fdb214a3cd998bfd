"""Writes the weights that PyTorch reaches after three updates, as reference data for unit tests.

Every initial value is a sine of its index, so the C and Python code share no input data.
"""

from copy import deepcopy
from pathlib import Path

import torch
from torch import nn

torch.set_default_dtype(torch.float64)
UPDATE_COUNT, BATCH_SIZE = 3, 16


def make_sine_tensor(phase, *shape):
    return 0.5 * torch.sin(phase + 1.7 * torch.arange(torch.Size(shape).numel())).reshape(shape)


def load_layer(weights, biases, rows):
    """Loads a layer from Shoal's layout: one row for each input, then a row of biases."""
    weights.data = rows[:-1].T.clone()
    biases.data = rows[-1].clone()


def flatten_layer(weights, biases):
    return torch.cat([weights.T.flatten(), biases])


def make_mlp(phase, *sizes):
    layers = [nn.Linear(a, b) for a, b in zip(sizes, sizes[1:], strict=False)]
    counts = [(layer.in_features + 1) * layer.out_features for layer in layers]
    for layer, part in zip(layers, make_sine_tensor(phase, sum(counts)).split(counts), strict=True):
        load_layer(layer.weight, layer.bias, part.reshape(-1, layer.out_features))
    return nn.Sequential(layers[0], nn.ReLU(), layers[1], nn.ReLU(), layers[2])


def take_gradient_step(optimizer, loss):
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()


def train_ddpg(action_count, activation, critic_count):
    actor = make_mlp(1, 5, 8, 8, 2)
    critics = [make_mlp(2 + i, 5 + action_count, 8, 8, 1) for i in range(critic_count)]
    networks = [actor, *critics]
    targets = deepcopy(networks)
    optimizers = [torch.optim.Adam(network.parameters(), 0.01) for network in networks]
    for update in range(UPDATE_COUNT):
        states = make_sine_tensor(10 + update, BATCH_SIZE, 5)
        next_states = make_sine_tensor(20 + update, BATCH_SIZE, 5)
        actions = make_sine_tensor(30 + update, BATCH_SIZE, action_count)
        rewards = make_sine_tensor(40 + update, BATCH_SIZE, 1)
        discounts = 0.99 * (torch.arange(BATCH_SIZE) % 4 > 0)[:, None]
        with torch.no_grad():
            target_inputs = torch.cat([next_states, activation(targets[0](next_states))], 1)
            td_target = rewards + discounts * torch.stack(
                [t(target_inputs) for t in targets[1:]]
            ).amin(0)
        for critic, optimizer in zip(critics, optimizers[1:], strict=True):
            take_gradient_step(
                optimizer,
                nn.functional.mse_loss(critic(torch.cat([states, actions], 1)), td_target),
            )
        take_gradient_step(
            optimizers[0], -critics[0](torch.cat([states, activation(actor(states))], 1)).mean()
        )
        for target, network in zip(targets, networks, strict=True):
            for target_parameter, parameter in zip(
                target.parameters(), network.parameters(), strict=True
            ):
                target_parameter.data.lerp_(parameter.data, 0.3)
    return torch.cat(
        [flatten_layer(layer.weight, layer.bias) for network in networks for layer in network[::2]]
    )


def train_lstm():
    cell = nn.LSTM(3, 6)
    output_layer = nn.Linear(6, 2)
    gates, output_weights = make_sine_tensor(1, 10 * 24 + 7 * 2).split([10 * 24, 7 * 2])
    gates = gates.reshape(10, 24)
    cell.weight_ih_l0.data = gates[:3].T.clone()
    load_layer(cell.weight_hh_l0, cell.bias_hh_l0, gates[3:])
    load_layer(output_layer.weight, output_layer.bias, output_weights.reshape(7, 2))
    cell.bias_ih_l0.requires_grad_(False).zero_()
    optimizer = torch.optim.Adam([*cell.parameters(), *output_layer.parameters()], 0.01)
    for update in range(UPDATE_COUNT):
        outputs = output_layer(cell(make_sine_tensor(10 + update, 7, BATCH_SIZE, 3))[0][4:])
        take_gradient_step(
            optimizer, ((outputs - make_sine_tensor(20 + update, 3, BATCH_SIZE, 2)) ** 2).sum() / 2
        )
    hidden = flatten_layer(cell.weight_hh_l0, cell.bias_hh_l0)
    return torch.cat(
        [
            cell.weight_ih_l0.T.flatten(),
            hidden,
            flatten_layer(output_layer.weight, output_layer.bias),
        ]
    )


def subtract_sigmoids(outputs):
    return outputs[:, :1].sigmoid() - outputs[:, 1:].sigmoid()


if __name__ == "__main__":
    results = {
        "ddpg": train_ddpg(1, subtract_sigmoids, 1),
        "twin": train_ddpg(2, torch.tanh, 2),
        "lstm": train_lstm(),
    }
    for name, weights in results.items():
        lines = ["weight", *(f"{weight:.9f}" for weight in weights.tolist())]
        Path(__file__).with_name(f"{name}.csv").write_text("\n".join(lines) + "\n")
