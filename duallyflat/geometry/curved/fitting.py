"""Fits of a curved model to a target: by projection, with dropout, or with a penalty."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.geometry.curved.calculus import Jet, differentiated, minimise
from duallyflat.geometry.curved.dropout import mask_factors
from duallyflat.geometry.curved.model import CurvedModel
from duallyflat.geometry.numerics.arrays import Array, column, outer, total
from duallyflat.geometry.numerics.stable import log_softmax

_TRIES = 7


def _log_loss(model: CurvedModel, q: Array, w: Array) -> Jet:
    logits, first, second = model.jet(w)
    log_p = log_softmax(logits)
    p, axis = np.exp(log_p), -len(model.shape) - 1
    error, each = np.expand_dims(p - q, axis), np.expand_dims(p, axis)
    scores = np.sqrt(each) * (first - column(total(each * first)))
    scores = scores.reshape(*scores.shape[: axis + 1], -1)
    hessian = scores @ scores.mT / model.inputs + model.average(np.expand_dims(error, axis) * second)
    return -model.average(q * log_p), model.average(error * first), hessian


def _tries(model: CurvedModel, q: Array, starts: ArrayLike | None) -> Array:
    if starts is None:
        starts = np.vstack([np.zeros(model.dim), np.random.default_rng(0).normal(size=(_TRIES, model.dim))])
    starts = np.atleast_2d(model.weights(starts))
    lead = q.shape[: -len(model.shape)]
    if starts.ndim == 2:
        starts = starts.reshape(-1, *[1] * len(lead), model.dim)
    return np.broadcast_to(starts, (len(starts), *lead, model.dim))


def fit(model: CurvedModel, target: ArrayLike, keep: float = 1, starts: ArrayLike | None = None) -> Array:
    """The weights of least `dropout_loss`, for each target (..., *shape).

    With `keep` 1 that is the m-projection, or ERM. The loss need not be convex, so this is the best
    of the local minima reached from `starts`, (tries, dim) or (tries, ..., dim): by default 0 and a few
    seeded points.
    """
    q = model.target(target)
    tries = _tries(model, q, starts)
    factors, chances = mask_factors(model, keep)
    factors = factors.reshape(-1, *[1] * (tries.ndim - 1), model.dim)

    def jet(w: Array) -> Jet:
        value, gradient, hessian = _log_loss(model, q, factors * w)
        terms = value, factors * gradient, outer(factors, factors) * hessian
        value, gradient, hessian = (np.tensordot(chances, term, 1) for term in terms)
        return value, gradient, hessian

    return minimise(jet, tries)[0]


def penalised_fit(
    model: CurvedModel, target: ArrayLike, penalty: Callable[[Array], Array], starts: ArrayLike | None = None
) -> Array:
    """The weights of least KL[target : p_w] + penalty(w), for a penalty that takes batches of weights."""
    q = model.target(target)
    tries = _tries(model, q, starts)
    return minimise(lambda w: differentiated(lambda v: model.kl(q, v) + penalty(v), w, 2.0**-11), tries)[0]


def divergence_from(model: CurvedModel, p: ArrayLike) -> Array:
    """The least KL[p : r] over the model, which is 0 exactly when p lies in it."""
    return model.kl(p, fit(model, p))
