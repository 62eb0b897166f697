"""The ctypes declarations, and the wheel's description, against the C headers and the library."""

import ctypes
import importlib.metadata
import os
import re
import subprocess
import unittest
from collections.abc import Iterator
from typing import Any

import radeonml
from radeonml import _abi, _elements
from small_models import ROOT

PRELUDE = """
#include <RadeonML_cuda.h>
#include <RadeonML_filter.h>
#include <RadeonML_operators.h>
#include <cstddef>
#include <string_view>
#include <type_traits>

template <class T> constexpr char Kind() {
  if constexpr (std::is_void_v<T>) return 'v';
  else if constexpr (std::is_array_v<T>) return 'a';
  else if constexpr (std::is_class_v<T>) return 's';
  else if constexpr (std::is_pointer_v<T>) return 'p';
  else if constexpr (std::is_floating_point_v<T>) return sizeof(T) == 4 ? 'f' : 'd';
  else return '0' + sizeof(T);
}
template <class R, class... A> constexpr bool Is(R (*)(A...), std::string_view wanted) {
  const char kinds[] = {Kind<R>(), Kind<A>()..., 0};
  return wanted == kinds;
}
"""


def kind(declared: Any) -> str:
    """As the prelude's Kind."""
    if declared is None:
        return "v"
    if issubclass(declared, ctypes.Array):
        return "a"
    if issubclass(declared, ctypes.Structure):
        return "s"
    code = getattr(declared, "_type_", None)
    if not isinstance(code, str) or code in "zP":
        return "p"
    return code if code in "fd" else str(ctypes.sizeof(declared))


def claims() -> Iterator[str]:
    for name, value in vars(_abi).items():
        if name.startswith("RML_"):
            yield f"{name} == {value}"
        elif isinstance(value, type) and issubclass(value, ctypes.Structure) and name != "Sized":
            struct = "rml" + re.sub("[A-Z]", r"_\g<0>", name).lower()
            yield f"sizeof({struct}) == {ctypes.sizeof(value)}"
            for field, declared, *_ in value._fields_:
                yield f"offsetof({struct}, {field}) == {getattr(value, field).offset}"
                yield f"Kind<decltype({struct}::{field})>() == '{kind(declared)}'"
    calls = {name: (ctypes.c_int, parameters) for name, parameters in _abi.CALLS.items()}
    for name, (result, parameters) in (calls | _abi.OTHER_CALLS).items():
        yield f'Is({name}, "{"".join(map(kind, (result, *parameters)))}")'
    for status in list(radeonml.Status)[1:]:
        yield f"RML_ERROR_{status.name} == {status.value}"
    for element in _elements.ELEMENTS:
        spelt = {"float": "float32", "double": "float64"}.get(element.onnx_name, element.onnx_name)
        yield f"RML_ELEMENT_{spelt.upper()} == {element.number}"
    yield f"RML_HEADER_VERSION == RML_MAKE_VERSION({radeonml.__version__.replace('.', ', ')})"


class BindingsTest(unittest.TestCase):
    def test_the_declarations_match_the_headers(self) -> None:
        source = PRELUDE + "".join(f"static_assert({claim});\n" for claim in claims())
        command = [os.environ.get("CXX", "g++"), "-std=c++20", "-fsyntax-only", "-xc++", "-"]
        result = subprocess.run(
            [*command, f"-I{ROOT}/include"], input=source, capture_output=True, text=True
        )
        self.assertEqual(result.returncode, 0, result.stderr)

    def test_the_wheel_has_the_version_of_its_library(self) -> None:
        self.assertEqual(importlib.metadata.version("radeonml"), radeonml.__version__)

    def test_the_wheel_is_marked_as_typed_and_has_the_licences(self) -> None:
        files = "\n".join(map(str, importlib.metadata.files("radeonml") or []))
        for part in ("radeonml/py.typed", "licenses/LICENSE", "licenses/protobuf/"):
            self.assertIn(part, files)
