"""Used by both the figure and the scene, so an edit here rebuilds both."""

BLUE, ORANGE = "#0072B2", "#B85C00"
