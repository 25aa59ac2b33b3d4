"""The numbers that both versions of each picture draw."""

import numpy as np

START = (-1.0, 0.7)
OPTIMISERS = ("gradient", "momentum", "natural gradient")
CLASSES = np.array(["cat", "dog", "bird"])


def kl(target, mean, width):
    return np.log(width / target[1]) + (target[1] ** 2 + (target[0] - mean) ** 2) / (2 * width**2) - 0.5


def iterates(optimiser, target, rate):
    points, velocity = [np.array(START)], 0
    for _ in range(100):
        mean, width = points[-1]
        miss = mean - target[0]
        gradient = np.array([miss / width**2, 1 / width - (target[1] ** 2 + miss**2) / width**3])
        if optimiser == "natural gradient":
            gradient *= (width**2, width**2 / 2)
        velocity = 0.5 * velocity * (optimiser == "momentum") - rate * gradient
        points.append(points[-1] + velocity)
    return np.array(points)


def softmax_outputs(count, sharpness):
    random = np.random.default_rng(0)
    classes = random.integers(3, size=count)
    weights = np.exp(0.7 * random.normal(size=(count, 3)) + sharpness * np.eye(3)[classes])
    return weights / weights.sum(axis=1, keepdims=True), CLASSES[classes]
