"""Zips the Blender add-on with `rml` and the library, so that Blender needs nothing else."""

from collections.abc import Iterable
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

NAME = "radeonml_render"
# Cycles gives both guides, so no other weights are ever chosen.
WEIGHTS = "rt_hdr_alb_nrm.tza"


def zip_add_on(sdk: Path, version: str, platform: str, binaries: Iterable[str]) -> None:
    """Into the SDK's blender/. `platform` is Blender's name of it, and `binaries` are globs."""
    output = sdk / "blender/radeonml_blender.zip"
    source = sdk / "samples/blender" / NAME
    files = {path.name: path for path in source.iterdir() if path.is_file()}
    carried = ["LICENSE", "licences/**/*", *binaries]
    for path in (path for pattern in carried for path in sdk.glob(pattern) if path.is_file()):
        if path.suffix != ".tza" or path.name == WEIGHTS:
            files[path.relative_to(sdk).as_posix()] = path
    output.parent.mkdir(exist_ok=True)
    with ZipFile(output, "w") as archive:
        for name, path in sorted(files.items()):
            contents = path.read_bytes()
            if name == "blender_manifest.toml":
                contents = contents.replace(b"@VERSION@", version.encode())
                contents = contents.replace(b"@PLATFORM@", platform.encode())
            entry = ZipInfo(f"{NAME}/{name}")
            entry.external_attr = path.stat().st_mode << 16
            archive.writestr(entry, contents, ZIP_DEFLATED)
