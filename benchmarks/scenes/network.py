"""A signal passes through a small network, and a bar chart shows what comes out."""

from itertools import pairwise, product

import manim as m


class Layers(m.Scene):
    def construct(self):
        title = m.Text("A forward pass", font_size=42).to_edge(m.UP)
        layers = m.VGroup(
            *(m.VGroup(*(m.Circle(0.22, m.WHITE) for _ in range(n))).arrange(m.DOWN) for n in (4, 6, 6, 3))
        ).arrange(buff=1.3)
        layers.shift(3 * m.LEFT + 0.3 * m.DOWN)
        weights = [
            m.VGroup(*(m.Line(a, b, stroke_width=1.5, color=m.GREY) for a, b in product(*pair)))
            for pair in pairwise(layers)
        ]
        self.play(m.FadeIn(title), m.LaggedStartMap(m.Create, layers))
        self.play(*map(m.Create, weights), run_time=1.5)
        self.wait()
        for edges, layer in zip(weights, layers[1:], strict=True):
            self.play(m.ShowPassingFlash(edges.copy().set_stroke(m.YELLOW, 3), time_width=0.5))
            lit = (node.animate.set_fill(m.BLUE, (3 * i % 5) / 4) for i, node in enumerate(layer))
            self.play(*lit, run_time=0.5)
        self.play(m.Indicate(layers[-1][1]))

        chart = m.BarChart([0.33] * 3, ["cat", "dog", "fox"], [0, 1, 0.5], 4, 3).shift(4 * m.RIGHT)
        rule = m.MathTex(r"p_k = \frac{e^{z_k}}{\sum_j e^{z_j}}").next_to(chart, m.UP)
        self.play(m.FadeIn(chart), m.Write(rule))
        self.wait()
        self.play(chart.animate.change_bar_values([0.1, 0.75, 0.15]), run_time=1.5)
        self.wait(2)
