"""Finds the includes that break the order of docs/architecture.md. ./dev lint runs it."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

# The layers just below each one. It may include these, and whatever they may.
BELOW = {
    "api": ["filter", "rml"],
    "filter": ["session"],
    "session": ["compile"],
    "compile": ["frontend", "ops", "codegen", "runtime"],
    "runtime": ["device"],
    "ops": ["ir", "graph"],
    "codegen": ["passes", "device", "shaders"],
    "passes": ["ir"],
    "device": ["executable"],
    "executable": ["base"],
    "frontend": ["graph", "rml"],
    "graph": ["text"],
    "ir": ["base"],
    "shaders": ["base"],
    "text": ["base"],
    "base": [],
    "oidn": ["cli"],
    "ort": ["cli"],
    "cli": ["base", "rml"],
    "rml": [],  # The public headers.
}

PROTOBUF = r"(google|onnx)/.*|.*\.pb\.h"
# Where the headers of each dependency may be seen. Any others but the standard's are a system's.
HOMES = {
    r"(fmt|nlohmann)/.*": ("src/", "shaders/"),
    r"sodium/.*": ("src/base/digest.cpp", "src/base/sha256.cpp"),
    PROTOBUF: ("src/frontend/", "src/ort/model_writer.cpp"),
    r"onnxruntime_\w+\.h": ("src/ort/",),
    r"re2/.*": ("src/frontend/", "src/text/"),
    r"absl/.*|utf8proc\.h": ("src/text/",),
    r"vulkan/.*": ("src/device/vulkan/", "include/RadeonML_vk.h"),
    r"vk_mem_alloc\.h": ("src/device/vulkan/",),
    r"glslang/.*": ("src/compile/spirv.cpp",),
    r"cuda\w*\.h|nvrtc\.h": ("src/device/cuda/",),
    r"hwy/.*": ("src/device/cpu/",),
    r"CL/.*": ("src/device/opencl/",),
    r"CLI/.*|zip\.h": ("src/cli/", "src/oidn/program/"),
    r"(Imf\w+|half|jerror|jpeglib|lcms2|png|tiffio|zlib)\.h": ("src/cli/images/",),
}
STANDARD = r"[a-z_]+|stddef\.h|stdint\.h|string\.h"
SYSTEM_HOME = "src/base/system/"
NEEDS_WINDOWS_TYPES = "src/device/vulkan/handles_windows.cpp"  # For Vulkan's own header.
INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*([<"])([^>"]+)', re.MULTILINE)


def layer_of(name: str) -> str:
    """Of a path from the root, or of a header as it is included."""
    is_public = name.startswith(("include/", "RadeonML"))
    return "rml" if is_public else name.removeprefix("src/").split("/")[0]


def visible_from(layer: str) -> set[str]:
    return {layer}.union(*map(visible_from, BELOW[layer]))


def objection(file: str, header: str) -> str | None:
    """Why `file` may not include `header` itself, if there is a reason."""
    for pattern, homes in HOMES.items():
        if re.fullmatch(pattern, header):
            return None if file.startswith(homes) else f"only {' and '.join(homes)} may see that"
    own, other = layer_of(file), layer_of(header)
    if other == "rml" or ("/" in header and other in BELOW):
        return None if other in visible_from(own) else f"{other} is not below {own}"
    is_own_table = header.endswith(".inc") and "/" not in header
    if (
        re.fullmatch(STANDARD, header)
        or is_own_table
        or file.startswith((SYSTEM_HOME, NEEDS_WINDOWS_TYPES))
    ):
        return None
    return f"only {SYSTEM_HOME} may see a system's headers"


def read_includes(root: Path) -> dict[str, list[str]]:
    """What each file includes. A header that is named from the file's folder gains its layer."""
    paths = (path for top in ["include", "shaders", "src"] for path in (root / top).rglob("*"))
    includes: dict[str, list[str]] = {}
    for path in sorted(path for path in paths if path.suffix in {".cpp", ".h", ".hpp"}):
        headers = includes[path.relative_to(root).as_posix()] = []
        for delimiter, header in INCLUDE.findall(path.read_text()):
            if delimiter == '"' and (path.parent / header).is_file():
                header = Path(os.path.relpath(path.parent / header, root)).as_posix()
            headers.append(header.removeprefix("src/").removeprefix("include/"))
    return includes


def shows_protobuf(header: str, includes: dict[str, list[str]], seen: set[str]) -> bool:
    if re.fullmatch(PROTOBUF, header):
        return True
    seen.add(header)
    inner = (other for other in includes.get(f"src/{header}", []) if other not in seen)
    return any(shows_protobuf(other, includes, seen) for other in inner)


def problems(root: Path) -> Iterator[str]:
    includes = read_includes(root)
    for file, headers in includes.items():
        if layer_of(file) not in BELOW:
            yield f"{file}: its folder has no place among the layers of tools/includes.py"
            continue
        for header in headers:
            leaves_frontend = layer_of(header) == "frontend" and layer_of(file) != "frontend"
            if reason := objection(file, header):
                yield f"{file}: includes {header}, but {reason}"
            elif leaves_frontend and shows_protobuf(header, includes, set()):
                yield f"{file}: includes {header}, which brings in protobuf or ONNX"
