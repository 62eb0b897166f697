"""What the tests that count a context's work share."""

import unittest
from collections.abc import Callable, Iterable
from dataclasses import astuple
from typing import TypeVar

from numpy.testing import assert_allclose

import radeonml
from outcomes import Feed
from sized_models import reference_session

T = TypeVar("T")


class CountingTest(unittest.TestCase):
    """The tests of a class share a context, and so the kernels that it has compiled."""

    context: radeonml.Context

    @classmethod
    def setUpClass(cls) -> None:
        cls.context = cls.enterClassContext(radeonml.Context())

    def work(self, run: Callable[[T], object], items: Iterable[T]) -> radeonml.Counters:
        """What running all of `items` adds to the counters."""
        before = astuple(self.context.counters())
        for item in items:
            run(item)
        after = astuple(self.context.counters())
        return radeonml.Counters(*(b - a for a, b in zip(before, after, strict=True)))

    def checked(self, source: bytes) -> Callable[[Feed], None]:
        """Runs one model, and compares each run with ONNX Runtime's."""
        model, reference = radeonml.Model(source, self.context), reference_session(source)

        def run(feed: Feed) -> None:
            for ours, theirs in zip(model.run(None, feed), reference.run(None, feed), strict=True):
                assert_allclose(ours, theirs, rtol=1e-4, atol=1e-4, strict=True)

        return run

    def assert_reuses_plans(
        self, run: Callable[[T], object], first: Iterable[T], later: Iterable[T]
    ) -> radeonml.Counters:
        """Returns the work for the `first` items, after which the `later` must need none."""
        start, rest = self.work(run, first), self.work(run, later)
        self.assertGreater(start.plans, 0)
        self.assertEqual((rest.plans, rest.compilations), (0, 0), "new plans and kernels")
        return start
