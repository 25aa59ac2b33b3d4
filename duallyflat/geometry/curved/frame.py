"""The geometry of a curved model at a point, inside the space of all distributions.

A vector of that space is a change of logits, and ⟨u, v⟩ is the covariance of u and v, averaged over
the inputs. Centring a vector and scaling it by √p makes that the dot product, which is how it is held here.
"""

from functools import cached_property
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.errors import BadInput
from duallyflat.geometry.curved.calculus import Jet
from duallyflat.geometry.numerics.arrays import Array, apply, column, floats, inverse, outer, total
from duallyflat.geometry.numerics.failures import NoSolution
from duallyflat.geometry.numerics.stable import softmax


class Split(NamedTuple):
    """The two orthogonal parts of a vector."""

    tangent: Array
    normal: Array


class Frame:
    """The geometry at one point or a batch. α is a number or an array that broadcasts against the batch."""

    def __init__(self, jet: Jet, shape: tuple[int, ...], damping: float = 0.0) -> None:
        logits, first, second = jet
        if not 0 <= damping < np.inf:
            raise BadInput(f"the damping is {damping}; give a number of 0 or more")
        if not (np.isfinite(logits).all() and np.isfinite(second).all()):
            raise NoSolution("the logits are not finite at or beside these weights; give others")
        self._shape, self._damping = shape, damping
        self._rows = (prod(shape[:-1]), shape[-1])
        self._dim = first.shape[-len(shape) - 1]
        self.distribution = softmax(logits)
        self._p = self._as_rows(self.distribution)[..., None, :, :]
        self._root = np.sqrt(self._p / self._rows[0])
        self._scores = self._centred(self._as_rows(first))
        self._second = self._as_rows(second)
        self._tangents = self._scaled(self._scores)
        self.metric = self._tangents @ self._tangents.mT
        """The Fisher metric, (..., dim, dim)."""

    # Between changes of logits and Euclidean vectors. Stacks of vectors have shape (..., count, *rows).

    def _as_rows(self, v: Array) -> Array:
        return v.reshape(*v.shape[: -len(self._shape)], *self._rows)

    def _centred(self, stack: Array) -> Array:
        return stack - column(total(self._p * stack))

    def _scaled(self, stack: Array) -> Array:
        scaled = self._root * stack
        return scaled.reshape(*scaled.shape[:-2], -1)

    def _one(self, v: ArrayLike) -> Array:
        v = floats(v)
        if v.shape[-len(self._shape) :] != self._shape:
            raise BadInput(f"the vector has shape {v.shape}; give a change of logits of shape {self._shape}")
        return self._centred(self._as_rows(v)[..., None, :, :])

    def _shaped(self, stack: Array, *axes: int) -> Array:
        return stack.reshape(*stack.shape[:-3], *axes, *self._shape)

    def _combined(self, coefficients: Array, stack: Array) -> Array:
        sums = coefficients @ stack.reshape(*stack.shape[:-2], -1)
        return sums.reshape(*sums.shape[:-1], *self._rows)

    # Tangent and normal

    @cached_property
    def basis(self) -> Array:
        """Rows that are an orthonormal basis of the tangent space, in the weights' components."""
        metric = self.metric + self._damping * np.eye(self._dim)
        try:
            factor = floats(np.linalg.cholesky(metric))
            regular = bool((factor.diagonal(0, -2, -1) ** 2 > 1e-13 * metric.diagonal(0, -2, -1)).all())
        except np.linalg.LinAlgError:
            regular = False
        if not regular:
            raise NoSolution("the Fisher metric is singular at these weights; give others, or some damping")
        return inverse(factor)

    def _components(self, stack: Array) -> Array:
        return self._scaled(stack) @ self._tangents.mT @ self.basis.mT @ self.basis

    def _normal(self, stack: Array) -> Array:
        return stack - self._combined(self._components(stack), self._scores)

    def inner(self, u: ArrayLike, v: ArrayLike) -> Array:
        """⟨u, v⟩ for two changes of logits."""
        return total(self._scaled(self._one(u)) * self._scaled(self._one(v)))[..., 0]

    def velocity(self, u: ArrayLike) -> Array:
        """The change of logits that the change of weights u makes."""
        return self._shaped(self._combined(floats(u)[..., None, :], self._scores))

    def split(self, v: ArrayLike) -> Split:
        """A change of logits as a part along the model and a part orthogonal to it."""
        stack = self._one(v)
        normal = self._normal(stack)
        return Split(self._shaped(stack - normal), self._shaped(normal))

    # Connections

    def _accelerations(self, alpha: ArrayLike) -> Array:
        """∇_i ∂_j in the surrounding space, as a stack of dim² vectors."""
        share = (1 - floats(alpha)[..., None, None, None, None]) / 2
        if not np.isfinite(share).all():
            raise BadInput("alpha is not finite; give a number such as 1")
        pairs = self._second + share * (self._scores[..., :, None, :, :] * self._scores[..., None, :, :, :])
        return self._centred(pairs.reshape(*pairs.shape[:-4], -1, *self._rows))

    def acceleration(self, u: ArrayLike, alpha: ArrayLike = 1) -> Array:
        """The α-acceleration, in the surrounding space, of the curve whose weights are w + tu."""
        pairs = outer(floats(u), floats(u))
        pairs = pairs.reshape(*pairs.shape[:-2], 1, -1)
        return self._shaped(self._combined(pairs, self._accelerations(alpha)))

    def connection(self, alpha: ArrayLike = 1) -> Array:
        """The induced α-connection: Γ^k_ij at [..., i, j, k]. At α = 0 it is Levi-Civita's."""
        symbols = self._components(self._accelerations(alpha))
        return symbols.reshape(*symbols.shape[:-2], *[self._dim] * 3)

    # The second fundamental form

    def form(self, alpha: ArrayLike = 1) -> Array:
        """L_ij, the normal part of ∇_i ∂_j, as changes of logits (..., dim, dim, *shape)."""
        return self._shaped(self._normal(self._accelerations(alpha)), self._dim, self._dim)

    def _unit_form(self, alpha: ArrayLike) -> Array:
        """L in orthonormal bases: a symmetric matrix for each axis of the surrounding space."""
        form = self._scaled(self._normal(self._accelerations(alpha))).mT
        basis = self.basis[..., None, :, :]
        return basis @ form.reshape(*form.shape[:-1], self._dim, self._dim) @ basis.mT

    def frobenius(self, alpha: ArrayLike = 1) -> Array:
        """The root of the sum of ‖L(e_i, e_j)‖² over an orthonormal basis."""
        return np.sqrt((self._unit_form(alpha) ** 2).sum(axis=(-3, -2, -1)))

    def norm(self, alpha: ArrayLike = 1) -> Array:
        """‖L‖, the largest ‖L(u, u)‖ for a unit vector u."""
        form = self._unit_form(alpha)
        normals = self._rows[0] * (self._rows[1] - 1) - self._dim
        if normals > 1 or self._damping:
            return _largest_bend(form)
        # With one normal direction, each matrix is a multiple of the same one.
        return np.sqrt(np.linalg.eigvalsh((form @ form).sum(axis=-3))[..., -1])

    @cached_property
    def scalar_curvature(self) -> Array:
        """By Gauss's equation. Each input's distributions lie on a sphere of radius 2/√inputs."""
        inputs = self._rows[0]
        units = self.basis @ self._tangents
        units = units.reshape(*units.shape[:-1], *self._rows).swapaxes(-3, -2)
        return inputs / 4 * _gauss_terms(units @ units.mT) + _gauss_terms(self._unit_form(0))


def _gauss_terms(matrices: Array) -> Array:
    """Σ (tr A)² − tr A² over symmetric matrices (..., count, n, n)."""
    return total(np.trace(matrices, axis1=-2, axis2=-1) ** 2) - (matrices**2).sum(axis=(-3, -2, -1))


def _largest_bend(form: Array) -> Array:
    """Maximise ‖L(u, u)‖ from several starts, by updating the normal L(u, u) and its best u in turn."""
    dim = form.shape[-1]
    flat = form.reshape(*form.shape[:-2], -1)
    axes = np.linalg.eigh((form @ form).sum(axis=-3))[1].mT
    leading = axes[..., -1:, :]
    u = np.concatenate([axes, axes[..., :-1, :] + leading, axes[..., :-1, :] - leading], axis=-2)
    u, sizes = u / column(np.sqrt(total(u**2))), np.zeros(())
    for _ in range(500):
        normals = outer(u, u).reshape(*u.shape[:-1], -1) @ flat.mT
        previous, sizes = sizes, np.sqrt(total(normals**2))
        if (sizes - previous <= 1e-14 * sizes).all():
            break
        values, vectors = np.linalg.eigh((normals @ flat).reshape(*u.shape, dim))
        u = apply(vectors, np.eye(dim)[np.abs(values).argmax(axis=-1)])
    return sizes.max(axis=-1)
