"""Tensors of other libraries. Those on CUDA need its driver, or the stand-in."""

import ctypes
import unittest
import weakref
from typing import Any

import ml_dtypes
import numpy as np
from numpy.testing import assert_array_equal

import radeonml
from radeonml import _cuda, _dlpack
from small_models import scale_and_shift

X = np.arange(6, dtype=np.float32).reshape(3, 2)


class Foreign:
    """Shows nothing of a tensor but DLPack."""

    def __init__(self, tensor: Any) -> None:
        self._tensor = tensor

    def __dlpack__(self, **options: Any) -> Any:
        return self._tensor.__dlpack__(**options)

    def __dlpack_device__(self) -> Any:
        return self._tensor.__dlpack_device__()


class Unversioned(Foreign):
    """As a library from before DLPack 1.0."""

    def __dlpack__(self, *, stream: Any = None) -> Any:  # type: ignore[override]
        return super().__dlpack__(stream=stream)


class HostTest(unittest.TestCase):
    def test_a_strided_tensor_is_read(self) -> None:
        for producer in (Foreign, Unversioned):
            assert_array_equal(radeonml.to_device(producer(X.T[:, 1:])).numpy(), X.T[:, 1:])

    def test_vulkan_memory_is_not_offered(self) -> None:
        with self.assertRaisesRegex(BufferError, "needs CUDA"):
            radeonml.to_device(X, "vulkan").__dlpack__()


class CudaTest(unittest.TestCase):
    def test_the_driver_reads_a_tensor_at_the_address_of_its_capsule(self) -> None:
        x = radeonml.to_device(X, "cuda")
        self.assertEqual(x.__dlpack_device__(), (2, 0))
        borrowed, copy = _dlpack.borrow(x, None), np.empty_like(X)
        source, target = ctypes.c_uint64(borrowed.address), ctypes.c_void_p(copy.ctypes.data)
        with _cuda._primary_context(0):
            _cuda._call("cuMemcpyDtoH_v2", target, source, ctypes.c_size_t(copy.nbytes))
        assert_array_equal(copy, X)

    def test_a_tensor_is_shared_in_place_on_any_stream(self) -> None:
        x = radeonml.to_device(X, "cuda")
        address = _dlpack.borrow(x, None).address
        with _cuda._primary_context(0):
            contexts = radeonml.Context("cuda"), radeonml.Context(cuda_stream=0)
        for context, producer in zip(contexts, (Unversioned, Foreign), strict=True):
            shared = radeonml.to_device(producer(x), context)
            self.assertEqual(_dlpack.borrow(shared, None).address, address)
            assert_array_equal(shared.numpy(), X)

    def test_a_model_runs_on_a_shared_tensor_with_no_copy(self) -> None:
        x = radeonml.to_device(X, "cuda")
        with _cuda._primary_context(0):
            contexts = radeonml.Context("cuda"), radeonml.Context(cuda_stream=0)
        for context in contexts:
            model = radeonml.Model(scale_and_shift(), context)
            model.run_on_device(None, {"x": Foreign(x)})
            copies = context.counters().host_copies
            (y,) = model.run_on_device(None, {"x": Foreign(x)})
            self.assertEqual(context.counters().host_copies, copies)
            assert_array_equal(radeonml.to_device(Foreign(y), "cuda").numpy(), 2 * X + 1)

    def test_memory_lasts_as_long_as_its_loan_and_no_longer(self) -> None:
        array = X.astype(ml_dtypes.bfloat16)
        tensor = radeonml.to_device(array, "cuda")
        handle, shared = weakref.ref(tensor._handle), radeonml.to_device(Foreign(tensor), "cuda")
        tensor.close()
        assert_array_equal(shared.numpy(), array, strict=True)
        self.assertIsNotNone(handle())
        shared.close()
        self.assertIsNone(handle())

    def test_another_device_refuses_a_cuda_tensor(self) -> None:
        with self.assertRaisesRegex(ValueError, "on cuda:0"):
            radeonml.to_device(Foreign(radeonml.to_device(X, "cuda")), "vulkan")
