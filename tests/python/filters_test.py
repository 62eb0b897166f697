"""Denoising and upscaling of arrays."""

import unittest
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import radeonml

CLEAN = np.tile(np.linspace(0.2, 0.8, 48, dtype=np.float32)[:, None], (32, 1, 3))
NOISY = (CLEAN * np.random.default_rng(0).gamma(8, 1 / 8, CLEAN.shape)).astype(np.float32)


class FiltersTest(unittest.TestCase):
    def test_denoising_removes_most_of_the_noise(self) -> None:
        normal = np.broadcast_to(np.array([0, 0, 1], np.float32), CLEAN.shape)
        result = radeonml.denoise(NOISY, CLEAN, normal)
        self.assertLess(np.abs(result - CLEAN).mean(), np.abs(NOISY - CLEAN).mean() / 3)

    def test_upscaling_keeps_the_picture_and_its_type(self) -> None:
        small = (CLEAN * 255).astype(np.uint8)
        large = radeonml.upscale(small)
        self.assertEqual((large.shape, large.dtype), ((64, 96, 3), np.uint8))
        assert_allclose(large.reshape(32, 2, 48, 2, 3).mean((1, 3)), small, atol=3)

    def test_the_result_is_the_same_wherever_the_pixels_lie(self) -> None:
        upscaler = radeonml.Upscaler()
        expected = upscaler(NOISY)
        bottom_up = NOISY[::-1].copy()[::-1]
        padded = np.dstack([NOISY, NOISY])[..., :3]
        for color in (bottom_up, padded, np.asfortranarray(NOISY), NOISY.astype(np.float64)):
            assert_array_equal(upscaler(color), expected)
        assert_array_equal(upscaler(radeonml.to_device(NOISY)).numpy(), expected)
        for out in (np.zeros_like(expected)[::-1], np.zeros_like(expected, order="F")):
            self.assertIs(upscaler(NOISY, out=out), out)
            assert_array_equal(out, expected)

    def test_matrix_units_are_used_unless_float32_is_asked_for(self) -> None:
        for float32_operands in False, True:
            context = radeonml.Context("cuda", float32_operands=float32_operands)
            self.assertTrue(context.device.has_matrix_units)
            upscaler = radeonml.Upscaler(context)
            upscaler(NOISY[:8, :8])
            self.assertEqual(upscaler.info.uses_matrix_units, not float32_operands)
        with self.assertRaises(radeonml.Error):
            radeonml.Context(float16_operands=True, float32_operands=True)

    def test_layers_add_up_and_a_region_is_all_that_is_written(self) -> None:
        denoiser = radeonml.Denoiser(quality="fast")
        whole, *parts = denoiser.layers([NOISY + CLEAN, NOISY, CLEAN], CLEAN, add_up=True)
        np.testing.assert_allclose(sum(parts), whole, rtol=1e-5)
        self.assertEqual(denoiser.info.weights, "rt_hdr_alb_small")
        out = denoiser(NOISY, out=np.zeros_like(NOISY), region=(2, 1, 5, 3))
        np.testing.assert_allclose(out[1:4, 2:7], denoiser(NOISY)[1:4, 2:7], rtol=1e-4)
        self.assertEqual(np.count_nonzero(out), 5 * 3 * 3)

    def test_a_model_may_be_bytes_and_a_wrong_word_is_refused(self) -> None:
        file = Path(radeonml.__file__).with_name("lib") / "radeonml/weights/rt_nrm.tza"
        normal = NOISY - 0.5
        wanted = radeonml.denoise(normal, content="normal", quality="balanced")
        assert_array_equal(radeonml.denoise(normal, model=file.read_bytes()), wanted)
        with self.assertRaisesRegex(ValueError, "quality is 'best'"):
            radeonml.denoise(NOISY, quality="best")

    def test_float64_is_denoised_in_place(self) -> None:
        color = NOISY.astype(np.float64)
        radeonml.Denoiser()(color, out=color)
        assert_array_equal(color, radeonml.denoise(NOISY))

    def test_progress_is_told_and_its_exception_stops_the_run(self) -> None:
        upscaler = radeonml.Upscaler()
        told: list[float] = []
        upscaler(NOISY, progress=told.append)
        self.assertEqual((told[0], told[-1]), (0, 1))
        with self.assertRaises(ZeroDivisionError):
            upscaler(NOISY, progress=lambda done: 1 / done)
        with self.assertRaisesRegex(RuntimeError, "its own progress"):
            upscaler(NOISY, progress=lambda _: upscaler(NOISY))

    def test_what_is_no_image_is_refused_by_name(self) -> None:
        denoiser = radeonml.Denoiser()
        with self.assertRaisesRegex(ValueError, "color has the shape"):
            denoiser(NOISY.transpose(2, 0, 1))
        with self.assertRaisesRegex(TypeError, "color is an array .* not 'frame.exr'"):
            denoiser("frame.exr")
        with self.assertRaisesRegex(TypeError, "albedo is int32"):
            denoiser(NOISY, CLEAN.astype(np.int32))
        with self.assertRaisesRegex(radeonml.Error, "albedo"):
            denoiser(NOISY, CLEAN[1:])
        with self.assertRaisesRegex(ValueError, "read-only"):
            denoiser(NOISY, out=np.broadcast_to(CLEAN, CLEAN.shape))
