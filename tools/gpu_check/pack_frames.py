"""The frames that the filters are timed on."""

from dataclasses import dataclass

TZA = "lib/radeonml/weights/rt_hdr_alb_nrm_small.tza"


@dataclass(frozen=True)
class Frame:
    """As `Frame` in bundle.h."""

    name: str
    filter: str
    weights: str
    width: int
    height: int
    is_small: bool = False
    memory_bytes: int = 0


FILTERS = {"denoiser": ("denoiser", ""), "tza": ("denoiser", TZA), "upscaler": ("upscaler", "")}
FRAMES = (
    *(
        Frame(f"{name}-{width}x{height}", *kind, width, height, memory_bytes=memory_bytes)
        for width, height, memory_bytes in ((1920, 1080, 1 << 30), (3840, 2160, 2 << 30))
        for name, kind in FILTERS.items()
    ),
    # The upscaler has the fewest kernels for a software device to compile.
    Frame("upscaler-48x32", *FILTERS["upscaler"], 48, 32, is_small=True),
)
