"""Solutions to the notebooks in docs/homework, as a student might write them."""

import numpy as np


def neighbours(site, shape):
    for side, (down, across) in enumerate([(-1, 0), (0, -1), (0, 1), (1, 0)]):
        row, column = site[0] + down, site[1] + across
        if 0 <= row < shape[0] and 0 <= column < shape[1]:
            yield side, (row, column)


def my_sweep(mask, coupling, field, uniforms):
    for site in sorted(np.ndindex(mask.shape), key=lambda site: sum(site) % 2):
        total = sum(2 * mask[other] - 1 for _, other in neighbours(site, mask.shape))
        mask[site] = uniforms[site] < 1 / (1 + np.exp(-2 * coupling * total - 2 * field))
    return mask


def my_flooding_sweep(messages, coupling, fields):
    new = np.zeros(messages.shape)
    for site in np.ndindex(fields.shape):
        total = fields[site] + messages[:, *site].sum()
        for side, other in neighbours(site, fields.shape):
            new[3 - side, *other] = np.arctanh(np.tanh(coupling) * np.tanh(total - messages[side, *site]))
    return new


def my_forward_step(log_forward, log_factor):
    return np.logaddexp.reduce([log_forward[above][:, None] + log_factor[above] for above in range(len(log_forward))])


def my_rate(log_density, sites, noise_variance):
    return (-log_density / sites - np.log(2 * np.pi * np.e * noise_variance) / 2) / np.log(2)
