"""The lecturer's own picture. It is a chapter of the overview, and a figure on one of its slides."""

from duallyflat import Plot


def two_kinds_of_ball(centre=(0.0, 1.5), radius=0.15):
    """A divergence has two kinds of ball, one for each order of its arguments."""
    plot = Plot("gaussian", charts=["ordinary"])
    plot.point(centre, "$P$", name="centre")
    plot.ball(centre, radius, "m", r"$\mathrm{KL}[X:P] = r$", name="inward")
    plot.ball(centre, radius, "e", r"$\mathrm{KL}[P:X] = r$", name="outward")

    plot.beat(
        r"These Gaussians all have the same divergence \m{to $P$}.",
        show=["centre", "inward"],
        say="Fix a Gaussian, $P$, and collect all those that have one divergence to it.",
    )
    plot.beat(
        r"Measure \e{from $P$} instead, and the ball has another shape.",
        show="outward",
        focus=["centre", "outward"],
        say="Swap the two arguments, and the ball reaches further towards the wide Gaussians.",
    )
    plot.beat(
        "Small balls agree: that is the Fisher metric.",
        move={"radius": radius / 15},
        formula=r"r = \val{radius}",
        say="Now shrink them. Both tend to one ellipse, whose shape is the Fisher metric.",
    )
    plot.beat(
        "Large balls do not agree at all.",
        move={"radius": 3 * radius},
        formula=r"r = \val{radius}",
        say="Far from the centre, the order of the arguments matters a great deal.",
    )
    return plot
