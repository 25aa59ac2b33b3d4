"""However processes divide the surveys, and whatever the cache holds, labels take the same slots."""

import time
from types import SimpleNamespace

from duallyflat.pipeline.spec.tasks import Task
from duallyflat.pipeline.writers.surveys import shared_slots
from duallyflat.scenes import Pythagoras


class Short(Pythagoras):
    story = (1, 2, 3)


def share(scratch, claims=lambda name: True):
    """The slots that a new process finds if it wins some claims, and how many pictures it surveys."""
    scratch.mkdir(exist_ok=True)
    film, surveyed = Short.film(), []
    survey = film.survey
    film.survey = lambda state: surveyed.append(state) or survey(state)
    task = Task(SimpleNamespace(code_files=()), scratch, 0, time.time() + 5, False)
    rival = SimpleNamespace(**task._asdict(), claim=lambda name: task.claim(name) and claims(name))
    return shared_slots(rival, film, "", is_cached=True), len(surveyed)


def test_slots_are_those_of_a_film_that_plans_alone(cache, tmp_path):
    alone = Short.film().slots
    deserted, all_itself = share(tmp_path / "a", claims=lambda name: False)
    first, cold = share(tmp_path / "b")
    second, shared = share(tmp_path / "b")
    again, warm = share(tmp_path / "c")
    assert any(alone) and alone == deserted == first == second == again
    assert all_itself == cold > 0 == shared == warm
