"""Each limit is refused in little memory: limits_test.py RML. `./dev bench limits` times them."""

import sys
import unittest

from benchmark.excesses import EXCESSES, chain, nested, run_rml

RML = sys.argv.pop(1)


class Limits(unittest.TestCase):
    def test_a_model_beyond_a_limit_is_refused(self) -> None:
        for make in EXCESSES:
            with self.subTest(make.__name__):
                excess = make()
                outcome = run_rml(RML, excess.command, excess.main, excess.functions)
                self.assertEqual(outcome.status, 1, outcome.text)
                self.assertIn(excess.words, outcome.text)

    def test_subgraphs_may_nest_up_to_the_limit(self) -> None:
        self.assertEqual(run_rml(RML, "bench", nested(63)).status, 0)

    def test_a_chain_takes_memory_in_proportion_to_its_length(self) -> None:
        for command in ("check", "bench"):
            short, long = (run_rml(RML, command, chain(length)) for length in (10_000, 100_000))
            self.assertEqual((short.status, long.status), (0, 0), long.text)
            self.assertLess(long.usage.ru_maxrss, 15 * short.usage.ru_maxrss)


if __name__ == "__main__":
    unittest.main()
