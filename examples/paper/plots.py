"""The paper's own figure. The venue sets its width and type."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from palette import BLUE, ORANGE

import duallyflat
from duallyflat.geometry import Gaussian


def convergence():
    plt.style.use(duallyflat.style())
    figure, axes = plt.subplots()
    for path, colour, dashes in zip(
        sorted(Path("runs").glob("*.csv")), (ORANGE, BLUE), ("--", "-"), strict=False
    ):
        fits = np.loadtxt(path, delimiter=",", skiprows=1)
        axes.semilogy(Gaussian().kl((2, 0.5), fits), dashes, color=colour, label=path.stem)
    axes.set(xlabel="step", ylabel="KL to the target")
    axes.legend()
    return figure
