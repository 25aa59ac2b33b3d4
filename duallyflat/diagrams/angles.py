"""Angles as readers see them. Results are mathematics, to be put between dollars."""


def degrees(angle: float, decimals: int = 0) -> str:
    return rf"\num{{{angle:z.{decimals}f}}}^{{\circ}}"
