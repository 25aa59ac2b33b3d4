"""What the paper adds to a topic's figure."""


def neighbourhood(plot, r):
    """`r` is filled in from the topic's value of that name."""
    plot.ellipse(r, 0.2)
