"""The cards that can be had without a GPU, and the environment in which each is the only device."""

import os
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("RML_BUILD_DIR", ROOT / "build"))
RML = BUILD / "bin/rml"
SKIPPED = 77
SELF_TEST_WARNING = "failed their check"

# By their names in Mesa's shim.
AMD = ("navi31", "gfx1150", "navi21", "renoir", "polaris10")
# As shims/i915_stub.cpp reads them.
INTEL = {
    "a770": "56a0 8 16 1",
    "b580": "e20b 8 8 1",
    "iris-xe": "9a49 6 16 0",
    "meteor-lake": "7d55 8 16 0",
    "lunar-lake": "64a0 8 8 0",
    "uhd620": "5917 3 8 0",
}
REAL = (*AMD, *INTEL)
POSES = {
    "pose:nvidia": "pose:32:16x16x16:49152",
    "pose:rdna3": "pose:64:16x16x16:32768",
    "pose:arc": "pose:32:8x8x16:49152",
    "pose:xe2": "pose:32:8x16x16:49152",
    "pose:battlemage": "pose:16:8x16x16:65536",
}
# The library gives Intel's cards tiles of their own. Other poses have no maker.
_VENDORS = {"pose:battlemage": 0x8086}
_POSE = re.compile(r"pose:(8|16|32|64|128):(8|16|32|64)x(8|16|32|64)x(8|16|32):([1-9]\d{4,5})")

Environment = dict[str, str]


class UnavailableError(Exception):
    """This machine lacks the card's driver."""


def _prepend(env: Environment, name: str, value: str | Path) -> None:
    env[name] = f"{value}:{env[name]}" if env.get(name) else str(value)


def preload(env: Environment, library: Path) -> None:
    """Names it by its folder and its file, because LD_PRELOAD cannot hold a path with spaces."""
    if not library.exists():
        raise FileNotFoundError(f"{library} is missing")
    _prepend(env, "LD_LIBRARY_PATH", library.parent)
    _prepend(env, "LD_PRELOAD", library.name)


def shim(name: str) -> Path:
    return BUILD / f"drivers/rml_{name}.so"


def _pose(env: Environment, card: str) -> None:
    match = _POSE.fullmatch(POSES.get(card, card))
    if not match:
        names = ", ".join([*REAL, *POSES, "pose:SUBGROUP:MxNxK:SHARED_BYTES"])
        raise ValueError(f"{card} is none of {names}")
    subgroup, m, n, k, shared = match.groups()
    if not int(m) <= int(subgroup) <= int(m) * int(n):
        raise ValueError("a posed subgroup must have from M to M x N lanes")
    lavapipe = [file for file in env.get("VK_ADD_DRIVER_FILES", "").split(":") if "lvp_icd" in file]
    if not lavapipe:
        raise UnavailableError("lavapipe is not in VK_ADD_DRIVER_FILES, where ./dev puts it")
    # The validation layer lies beneath the shim, so it would hold us to lavapipe's own limits.
    env.pop("RML_VALIDATE", None)
    preload(env, shim("pose"))
    env.update(POSE_SUBGROUP=subgroup, POSE_M=m, POSE_N=n, POSE_K=k, POSE_SHARED=shared)
    env["POSE_VENDOR"] = str(_VENDORS.get(card, 0))
    env["VK_DRIVER_FILES"] = lavapipe[-1]


def _real_driver(env: Environment, card: str) -> None:
    mesa = Path(env.get("RML_MESA_DIR", ROOT / ".deps/mesa"))
    driver = "radeon" if card in AMD else "intel"
    manifest = next(mesa.glob(f"usr/share/vulkan/icd.d/{driver}_icd.*json"), None)
    if manifest is None:
        raise UnavailableError(
            f"{mesa} has no Mesa: ./dev test and ./dev drivers fetch it, on Debian 12 for x86-64"
        )
    libraries = mesa / "usr/lib/x86_64-linux-gnu"
    _prepend(env, "LD_LIBRARY_PATH", libraries)
    if card in AMD:
        preload(env, libraries / "libamdgpu_noop_drm_shim.so")
        env["AMDGPU_GPU_ID"] = card
    else:
        preload(env, shim("i915_stub"))
        env["I915_STUB"] = INTEL[card]
    # Nothing is computed, so the self-test would fail.
    env.update(VK_DRIVER_FILES=str(manifest), RML_SELF_TEST="skip")


def environment(card: str) -> Environment:
    """Raises UnavailableError, or ValueError for a name that is no card's."""
    # The library's cache would keep rewritten kernels, and the self-test's verdict on them.
    env = dict(os.environ, RML_DEVICE="vulkan", RML_CACHE_MB="0")
    (_real_driver if card in REAL else _pose)(env, card)
    return env
