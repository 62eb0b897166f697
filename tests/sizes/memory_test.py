"""Long loops and many sizes take their tensors' memory, and a constant."""

import ctypes
import itertools
import resource
import tempfile
import unittest
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import radeonml
import sized_models as models
from counting import CountingTest
from outcomes import Array, Feed
from sized_models import normal

MIB = 1 << 20
STEPS = 200_000


class _HeapInfo(ctypes.Structure):
    NAMES = "arena ordblks smblks hblks hblkhd usmblks fsmblks uordblks fordblks keepcost"
    _fields_ = tuple((name, ctypes.c_size_t) for name in NAMES.split())


def heap_bytes() -> int:
    mallinfo2 = ctypes.CDLL(None).mallinfo2
    mallinfo2.restype = _HeapInfo
    info = mallinfo2()
    return int(info.uordblks + info.hblkhd)


def resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()


class LongRunTest(CountingTest):
    """A software device's memory is the host's too. Each constant is a few hundred bytes a step."""

    def run_long(self, source: bytes, feed: Callable[[int], Feed], tensors: int) -> list[Array]:
        model, long = radeonml.Model(source, self.context), feed(STEPS)
        model.run(None, feed(3000))  # So that no compiler runs in what is measured.
        before = resident_bytes()
        results = model.run(None, long)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
        copies = sum(x.nbytes for x in results)
        self.assertLessEqual(self.context.counters().live_bytes, tensors + 24 * MIB)
        self.assertLessEqual(peak - before, tensors + copies + 48 * MIB)
        return results


class LongLstm(LongRunTest):
    def test_its_memory_is_that_of_its_tensors(self) -> None:
        width, hidden = 4, 8
        source, x = models.recurrent("LSTM", width, hidden), normal(STEPS, 1, width)
        # Each step has its input, four gates from the input's GEMM, two states and its output.
        tensors = STEPS * (width + 4 * hidden + 2 * hidden + hidden) * 4
        results = self.run_long(source, lambda steps: {"x": x[:steps]}, tensors)
        answers = models.reference_session(source).run(None, {"x": x})
        for ours, theirs in zip(results, answers, strict=True):
            assert_allclose(ours, theirs, rtol=1e-4, atol=1e-4, strict=True)


class LongLoop(LongRunTest):
    def test_its_memory_is_that_of_its_tensors(self) -> None:
        x = np.array([0, 3, -5, 1000], np.float32)
        last, seen = self.run_long(
            models.counted_loop(),
            lambda trips: {"trips": np.array(trips), "x": x},
            STEPS * x.nbytes,
        )
        state, rows = x, np.empty((STEPS, 4), np.float32)
        for trip in range(STEPS):
            rows[trip] = trip - state
            state = np.maximum(rows[trip], state)
        assert_array_equal(last, state)
        assert_array_equal(seen, rows)


class ManySizes(CountingTest):
    SIZES = 1000
    BATCH = 200

    def assert_memory_is_flat(
        self, run: Callable[[int, int], object], first: Iterable[int], second: Iterable[int]
    ) -> None:
        """Over pairs of sizes that never repeat, once the largest has run and caches are full."""
        *pairs, largest = itertools.product(first, second)
        np.random.default_rng(0).shuffle(pairs)
        measured, spare = pairs[: self.SIZES], pairs[self.SIZES :]
        self.assertGreaterEqual(len(spare), 2 * self.BATCH)
        run(*largest)
        for start in range(0, len(spare), self.BATCH):
            heap = heap_bytes()
            self.work(lambda pair: run(*pair), spare[start : start + self.BATCH])
            if heap_bytes() - heap < MIB // 8:
                break
        heap = heap_bytes()
        work = self.work(lambda pair: run(*pair), measured)
        self.assertLessEqual(heap_bytes() - heap, 2 * MIB)
        self.assertLessEqual(work.live_bytes, MIB // 4)
        self.assertLessEqual(work.plans, self.SIZES // 100)

    def test_a_decoder_stays_flat(self) -> None:
        run = self.checked(models.decoder(layers=4))
        self.assert_memory_is_flat(
            lambda tokens, past: run(models.decoder_feed(4, tokens, past)),
            range(2, 16),
            range(10, 240),
        )

    def test_a_detector_stays_flat(self) -> None:
        run = self.checked(models.detector())
        self.assert_memory_is_flat(
            lambda *sizes: run(models.detector_feed(*sizes)), range(130, 250), range(34, 64)
        )

    def test_a_filter_stays_flat(self) -> None:
        """The default network would take the stand-in CUDA driver too long."""
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        is_cuda = self.context.device.selector.startswith("cuda")
        path = models.write_small_denoiser(folder) if is_cuda else None
        denoiser = radeonml.Denoiser(self.context, model=path)
        sides = range(17, 73)
        self.assert_memory_is_flat(lambda h, w: denoiser(abs(normal(h, w, 3))), sides, sides)
        frame = abs(normal(41, 50, 3))
        assert_array_equal(
            denoiser(frame), radeonml.denoise(frame, device=self.context, model=path)
        )


if __name__ == "__main__":
    unittest.main()
