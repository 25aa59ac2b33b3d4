"""Centroids and Chernoff points in mpmath, from their definitions and the formulas of `textbook`."""

import mpmath as mp

from tests.support.textbook import Bernoulli, Categorical, dot, minus, mix


def _minimum(loss, x):
    """Newton's method from a point that is close, with derivatives from differences."""
    x, n = mp.matrix(x), len(x)
    steps = mp.diag([(abs(entry) or 1) * mp.mpf(10) ** -(mp.mp.dps // 3) for entry in x])
    for _ in range(8):
        here, ahead = loss(list(x)), [loss(list(x + steps[:, i])) for i in range(n)]
        gradient = [(ahead[i] - loss(list(x - steps[:, i]))) / 2 for i in range(n)]
        hessian = mp.matrix(n)
        for i in range(n):
            for j in range(i + 1):
                hessian[i, j] = hessian[j, i] = (
                    loss(list(x + steps[:, i] + steps[:, j])) - ahead[i] - ahead[j] + here
                )
        x -= steps * (change := mp.lu_solve(hessian, gradient))
        if mp.norm(change) < mp.mpf(10) ** (mp.mp.dps // 3 - 18):
            break
    return list(x)


def centroid(oracle, points, weights, kind, guess):
    with mp.workdps(oracle.digits):
        points, guess = [oracle.read(point) for point in points], oracle.read(guess)
        weights = Categorical().read(weights)
        if kind == "e" or (kind == "m" and hasattr(oracle, "from_expectation")):
            chart = "natural" if kind == "e" else "expectation"
            columns = zip(*map(getattr(oracle, chart), points), strict=True)
            return getattr(oracle, f"from_{chart}")([dot(weights, column) for column in columns])
        each = {
            "m": oracle.kl,
            "jeffreys": lambda x, c: oracle.kl(x, c) + oracle.kl(c, x),
            "fisher-rao": lambda x, c: mp.re(oracle.distance(x, c) ** 2),
        }[kind]
        in_theta = isinstance(oracle, Categorical | Bernoulli)
        there, back = (oracle.natural, oracle.from_natural) if in_theta else (list, list)
        return back(_minimum(lambda c: dot(weights, [each(x, back(c)) for x in points]), there(guess)))


def bhattacharyya(oracle, p, q, t):
    with mp.workdps(oracle.digits):
        p, q, t = oracle.read(p), oracle.read(q), mp.mpf(t)
        chord = (1 - t) * oracle.potential(p) + t * oracle.potential(q)
        return chord - oracle.potential(oracle.e_point(p, q, t))


def chernoff(oracle, p, q, guess):
    """The information, the time and the point. The time is where the slope of ψ is that of its chord."""
    with mp.workdps(oracle.digits):
        ends = oracle.read(p), oracle.read(q)
        (start, end), rise = map(oracle.natural, ends), oracle.potential(ends[1]) - oracle.potential(ends[0])

        def excess(t):
            return dot(oracle.expectation(oracle.from_natural(mix(start, end, t))), minus(end, start)) - rise

        t, h = mp.mpf(guess), mp.mpf(10) ** -(oracle.digits // 2)
        for _ in range(5):
            t -= h / (excess(t + h) / excess(t) - 1) if excess(t) else 0
        return [bhattacharyya(oracle, p, q, t), t, *oracle.e_point(*ends, t)]
