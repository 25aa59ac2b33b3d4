"""Exact gradients of the network's losses and penalties, for a batch of networks at once.

Each is the gradient of a function that any curved model has. `targets` are (..., 3, count).
"""

import numpy as np

from duallyflat.geometry.curved.dropout import all_masks, mask_probabilities
from duallyflat.geometry.curved.network import ForwardPass
from duallyflat.geometry.numerics.arrays import Array, inverse


def of_log_loss(forward: ForwardPass, targets: Array) -> Array:
    """The gradient of `CurvedModel.kl`."""
    return forward.back((np.exp(forward.log_p) - targets) / targets.shape[-1])


def of_dropout_loss(forward: ForwardPass, targets: Array, keep: float) -> Array:
    """The gradient of `dropout_loss`, summed over every mask."""
    masks, count = all_masks(forward.hidden.shape[-2]), targets.shape[-1]
    out, h = forward.outgoing.mT[..., None, :], forward.hidden.mT[..., None, :, :]
    # The masks' axis is the long one, so it goes last, and the work is done in place.
    p = (out * h / keep) @ masks.T
    p += forward.bias[..., None]
    p -= p.max(axis=-3, keepdims=True)
    np.exp(p, out=p)
    p *= mask_probabilities(masks, keep) / p.sum(axis=-3, keepdims=True)
    mean = p.sum(axis=-1)
    surplus = (p @ masks / keep - mean[..., None]) / count
    hidden, outgoing = (surplus * out).sum(axis=-3).mT, (surplus * h).sum(axis=-2).mT
    return forward.back((mean - targets) / count, hidden, outgoing)


def of_fisher_penalty(forward: ForwardPass, keep: float) -> Array:
    """The gradient of `fisher_penalty`, a sum of each unit's square times the variance of its weights out."""
    h, p = forward.hidden, np.exp(forward.log_p)
    spread = forward.outgoing[..., None] - (forward.outgoing @ p)[..., None, :]
    squares, weighted = h[..., None, :] ** 2, p[..., None, :, :] * spread
    variance = (weighted * spread).sum(axis=-2)
    logits = (squares * (weighted * spread - p[..., None, :, :] * variance[..., None, :])).sum(axis=-3) / 2
    scale = (1 - keep) / keep / h.shape[-1]
    return scale * forward.back(logits, h * variance, (squares * weighted).sum(axis=-1))


def of_bend(forward: ForwardPass, damping: float) -> Array:
    """The gradient of `Frame.frobenius` at α = 1, from the pairs of weights with a second derivative."""
    p, (i, j) = np.exp(forward.log_p)[..., None, :, :], forward.pairs

    def flat(stack: Array) -> Array:
        return stack.reshape(*stack.shape[:-2], -1)

    def unflat(rows: Array) -> Array:
        return rows.reshape(*rows.shape[:-1], *p.shape[-2:])

    first, second = (flat(stack - (p * stack).sum(axis=-2, keepdims=True)) for stack in forward.derivatives())
    measure, axes = flat(p) / p.shape[-1], np.eye(first.shape[-2])
    lowered = measure * first
    raising = inverse(first @ lowered.mT + damping * axes)
    symbols = second @ lowered.mT @ raising
    form = second - symbols @ first
    counts = np.where(i == j, 1.0, 2.0)
    products = (measure * form) @ form.mT
    # A pair stands for both of its orders.
    left, right = axes[i] * counts[:, None], axes[j]
    raised = left @ raising
    ii, ij, jj = raised @ left.T, raised.take(j, -1), raising.take(j, -2).take(j, -1)
    kernel = (ii * jj + ij * ij.mT) / 2
    norm = np.sqrt((kernel * products).sum(axis=(-2, -1)))

    # Backpropagation of half the squared norm. `by_x` is its derivative by x, without the measure.
    by_form = kernel @ form
    through_symbols = by_form @ lowered.mT @ raising
    by_second = by_form - through_symbols @ first
    by_raising = left.T @ ((products * jj) @ left + 2 * (products * ij.mT) @ right)
    by_raising += right.T @ (products * ii) @ right
    by_metric = -raising @ (by_raising + by_raising.mT) @ raising / 4
    stretched, turned = by_metric @ first, through_symbols.mT @ form
    by_first = stretched - turned - symbols.mT @ by_second
    by_p = ((stretched / 2 - turned) * first).sum(axis=-2) + (by_form * form).sum(axis=-2) / 2
    by_p = unflat(by_p * measure[..., 0, :])
    logits = by_p - p[..., 0, :, :] * by_p.sum(axis=-2, keepdims=True)
    gradient = forward.back_from_derivatives(logits, unflat(measure * by_first), unflat(measure * by_second))
    return gradient / np.maximum(norm, 1e-300)[..., None]
