"""Checks what NVIDIA's compiler makes of the timed networks. No kernel is run.

machine_code.py RML ARCHITECTURE NETWORK:PRECISION...

It needs the stand-in driver, which has the real NVRTC compile each program and keeps the result.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import onnx
import onnx.parser

from networks import Network, write_networks

FIRST_WITH_ASYNC_COPY = 80
# In float16, the GEMMs whose left operand cannot be copied as it lies: it is the model's input, a
# float32 tensor that a residual sum reads too, or has rows of a length that the model leaves open.
MOST_COMPUTED_LEFT_SIDES = {"unet": 1, "resnet50": 5, "encoder": 3}


@dataclass(frozen=True)
class Kernel:
    source: str
    instructions: frozenset[str]

    @property
    def is_gemm(self) -> bool:
        return "struct Row" in self.source

    def has(self, pattern: str) -> bool:
        return any(re.match(pattern, instruction) for instruction in self.instructions)


def write_quantized(folder: Path) -> Network:
    weights = ", ".join(["1"] * 64 * 64)
    model = onnx.parser.parse_model(
        f"""<ir_version: 8, opset_import: ["": 18]> g (uint8[N,64] x) => (int32[N,64] y)
        <int8[64,64] w = {{{weights}}}, uint8 z = {{3}}> {{ y = MatMulInteger(x, w, z) }}"""
    )
    onnx.save(model, folder / "quantized.onnx")
    return Network(folder / "quantized.onnx", (4096, 64), 0, [], [])


def compile_kernels(rml: str, network: Network, precision: str, arch: int) -> Iterator[Kernel]:
    with tempfile.TemporaryDirectory() as kept:
        command = [rml, "explain", str(network.path), "--shape", network.shape_option]
        subprocess.run(
            [*command, "--device", "cuda", "--precision", precision.replace("int8", "fp32")],
            # The self-test's kernels would be counted with the network's.
            env={
                **os.environ,
                "CUDA_SIM_ARCH": str(arch),
                "CUDA_SIM_KEEP": kept,
                "RML_SELF_TEST": "skip",
            },
            stdout=subprocess.DEVNULL,
            check=True,
        )
        for cubin in Path(kept).glob("*.cubin"):
            code = subprocess.check_output(["nvdisasm", "-c", cubin], text=True)
            bodies = sections(r"^\.text\.(\w+):", code)
            sources = sections(r"^#define KERNEL_NAME (\w+)", cubin.with_suffix(".cu").read_text())
            for name, source in sources.items():
                assert re.search(rf"sm_?{arch}\b", code, re.IGNORECASE), "a cubin for another card"
                found = re.findall(r"\*/\s+(?:@\S+\s+)?([A-Z][\w.]*)", bodies[name])
                yield Kernel(source, frozenset(found))


def sections(heading: str, text: str) -> dict[str, str]:
    parts = re.split(heading, text, flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def faults_of(kernel: Kernel, precision: str, arch: int) -> Iterator[str]:
    forbidden = {
        "local memory, for spills or arrays": r"(LDL|STL)\b",
        "generic addresses": r"(LD|ST)\b",
    }
    needed = {}
    is_staged = "partial_acc" not in kernel.source  # Split-K loads straight into registers.
    if kernel.is_gemm:
        needed["16-byte loads"] = r"LDG(STS)?\..*128"
        if precision == "fp16":
            needed["mma.sync"] = r"HMMA\.\d+\.F32"
            if is_staged:
                needed["ldmatrix"] = "LDSM"
        elif precision == "int8":
            needed["products of bytes"] = "IMMA" if arch >= FIRST_WITH_ASYNC_COPY else r"IDP\.4A"
            forbidden["loads of single bytes"] = r"LDG\.E\.[US]8"
        else:
            needed |= {"fused multiply-adds": "FFMA", "16-byte shared loads": r"LDS\..*128"}
            forbidden["tensor cores"] = "HMMA"
    if "copy_if" in kernel.source and is_staged and arch >= FIRST_WITH_ASYNC_COPY:
        needed["cp.async"] = r"LDGSTS\..*128"
    if "partial_f32s" in kernel.source:
        needed["warp shuffles"] = "SHFL"
    yield from (f"uses {what}" for what, pattern in forbidden.items() if kernel.has(pattern))
    yield from (f"lacks {what}" for what, pattern in needed.items() if not kernel.has(pattern))


def check(rml: str, network: Network, precision: str, arch: int) -> list[str]:
    kernels = list(compile_kernels(rml, network, precision, arch))
    faults = [
        f"a kernel {fault}:\n{k.source}" for k in kernels for fault in faults_of(k, precision, arch)
    ]
    gemms = [k for k in kernels if k.is_gemm]
    if 2 * len(gemms) < len(kernels) or not gemms:
        faults.append(f"only {len(gemms)} of {len(kernels)} kernels are GEMMs")
    computed = sum("copy_if(left" not in k.source for k in gemms)
    if precision == "fp16" and computed > MOST_COMPUTED_LEFT_SIDES[network.path.stem]:
        faults.append(f"{computed} GEMMs compute their left operand")
    print(
        f"{network.path.stem}, {precision}, sm_{arch}: {len(kernels)} kernels, {len(faults)} faults"
    )
    return faults


def main(rml: str, arch: str, *choices: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        networks = {network.path.stem: network for network in write_networks(Path(folder))}
        networks["quantized"] = write_quantized(Path(folder))
        faults = []
        for name, precision in (choice.split(":") for choice in choices):
            faults += check(rml, networks[name], precision, int(arch))
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main(*sys.argv[1:])
