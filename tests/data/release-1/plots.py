import numpy as np
from matplotlib.figure import Figure


def line():
    figure = Figure()
    figure.add_subplot().plot(np.loadtxt("heights.txt"))
    return figure
