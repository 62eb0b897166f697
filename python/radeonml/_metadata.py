"""What a model says about itself."""

from dataclasses import dataclass

from . import _abi
from ._handle import Handle
from ._library import decode, lib


@dataclass(frozen=True)
class Metadata:
    """It reads as ONNX Runtime's `ModelMetadata` does, and has three more fields."""

    producer_name: str
    producer_version: str
    domain: str
    description: str
    graph_name: str
    graph_description: str
    version: int
    ir_version: int
    opset: int
    custom_metadata_map: dict[str, str]


def read_metadata(model: Handle) -> Metadata:
    about = _abi.Metadata()
    lib.rmlGetModelMetadata(model, about)
    return Metadata(
        producer_name=decode(about.producer_name),
        producer_version=decode(about.producer_version),
        domain=decode(about.domain),
        description=decode(about.description),
        graph_name=decode(about.graph_name),
        graph_description=decode(about.graph_description),
        version=about.model_version,
        ir_version=about.ir_version,
        opset=about.opset,
        custom_metadata_map={
            decode(about.keys[k]): decode(about.values[k]) for k in range(about.num_properties)
        },
    )
