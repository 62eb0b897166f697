"""Who releases a handle of the library, and when."""

import ctypes
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, TypeVar

_Self = TypeVar("_Self", bound="Owner")


class Lock:
    """One for each process. A forked child must not wait for a thread that it lacks, but go on to
    the library, which refuses it."""

    def __init__(self) -> None:
        self._by_process: dict[int, AbstractContextManager[object]] = {}
        self._holder: tuple[int, int] | None = None

    @contextmanager
    def __call__(self) -> Iterator[None]:
        caller = os.getpid(), threading.get_ident()
        if self._holder == caller:
            raise RuntimeError("a callback cannot use the object that is calling it")
        with self._by_process.setdefault(caller[0], threading.Lock()):
            try:
                self._holder = caller
                yield
            finally:
                self._holder = None


class Handle:
    """Is released with its last reference. A call that is given it holds one, so no thread can
    release it under another."""

    def __init__(self, release: Callable[[ctypes.c_void_p], None]) -> None:
        self._as_parameter_ = ctypes.c_void_p()
        self.out = ctypes.byref(self._as_parameter_)
        """Where a call stores the handle that it makes."""
        self.borrowed: object = None
        """What owns memory that the handle points into."""
        self._release = release

    @classmethod
    def made_by(cls, create: Any, *arguments: Any, release: Any) -> "Handle":
        handle = cls(release)
        create(*arguments, handle.out)
        return handle

    @property
    def address(self) -> int | None:
        return self._as_parameter_.value

    def __reduce__(self) -> str:
        raise TypeError("an object on a device cannot be copied or pickled")

    def __del__(self) -> None:
        self._release(self._as_parameter_)


class Owner:
    """An object of the library, which can be closed before it is collected."""

    def __init__(self, handle: Handle) -> None:
        self._owned: Handle | None = handle

    @property
    def _handle(self) -> Handle:
        handle = self._owned
        if handle is None:
            raise ValueError(f"the {type(self).__name__} is closed")
        return handle

    def close(self) -> None:
        """Frees it, once the calls that have begun and the objects that need it are done."""
        self._owned = None

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
