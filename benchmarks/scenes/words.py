"""Two slides of bullet points and a flow chart, all in Pango's text."""

import manim as m


class Overfitting(m.Scene):
    def construct(self):
        title = m.Text("Why a model overfits", weight=m.BOLD).to_edge(m.UP)
        self.play(m.Write(title), m.GrowFromCenter(m.Underline(title, color=m.BLUE)))
        causes = self.bullets(
            "It has more parameters than the data can fix",
            "The noise is fitted along with the signal",
            "The test set was used to choose the model",
            "Training went on for too long",
        )
        self.play(m.Indicate(causes[2]))
        self.wait()

        heading = m.Text("What to do about it", weight=m.BOLD).to_edge(m.UP)
        self.play(m.FadeOut(causes, shift=m.LEFT), m.Transform(title, heading))
        cures = self.bullets("Hold some data out", "Penalise large weights", "Stop when the error rises")
        self.play(cures.animate.scale(0.8).shift(0.8 * m.UP))

        boxes = m.VGroup()
        for word, colour in (("Train", m.BLUE), ("Validate", m.GREEN), ("Test", m.RED)):
            boxes.add(m.VGroup(m.RoundedRectangle(0.2, width=3.2, height=1, color=colour), m.Text(word)))
        boxes.arrange(buff=1.2).shift(1.5 * m.DOWN)
        arrows = [m.Arrow(boxes[i].get_right(), boxes[i + 1].get_left()) for i in range(2)]
        self.play(m.LaggedStart(*map(m.FadeIn, boxes), *map(m.GrowArrow, arrows), lag_ratio=0.3), run_time=2)
        moral = m.MarkupText("Look at the test set <i>once</i>.", font_size=36, color=m.YELLOW)
        self.play(m.Write(moral.to_edge(m.DOWN)))
        self.wait(2)

    def bullets(self, *lines):
        group = m.VGroup(*(m.Text(f"• {line}", font_size=32) for line in lines))
        for line in group.arrange(m.DOWN, aligned_edge=m.LEFT, buff=0.45).shift(0.4 * m.UP):
            self.play(m.FadeIn(line, shift=0.3 * m.RIGHT), run_time=0.7)
            self.wait(0.8)
        return group
