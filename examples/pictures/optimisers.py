from duallyflat import Plot


def optimisers(start=(-1.5, 1.0), target=(1.0, 1.0), rate=0.02):
    """Three optimisers minimise one KL loss, and natural gradient follows the m-geodesic."""
    plot = Plot("gaussian", charts=["ordinary", "expectation"])
    plot.contours(lambda p: plot.family.kl(target, p))
    plot.point(start, "start")
    plot.point(target, "target")
    for name, momentum in ("gradient", 0), ("momentum", 0.87), ("natural gradient", 0):
        p, v, steps = start, 0, [start]
        for _ in range(400):
            down = plot.family.velocity(p, target, "m")  # minus the natural gradient of this loss
            v = momentum * v + rate * (down if "natural" in name else plot.family.metric(p) @ down)
            steps.append(p := p + v)
        plot.path(steps, name, dots=False)
    return plot
