"""The part of the C headers that this package uses. A test compiles it against them."""

import ctypes
import sys
from ctypes import (
    POINTER,
    c_char_p,
    c_double,
    c_float,
    c_int,
    c_int64,
    c_size_t,
    c_uint8,
    c_uint32,
    c_uint64,
    c_void_p,
)
from typing import Any, ClassVar

rml_path = ctypes.c_wchar_p if sys.platform == "win32" else c_char_p

RML_UNKNOWN = -1
RML_ACCESS_MODE_READ_WRITE = 310
RML_ACCESS_MODE_WRITE_ONLY = 320
RML_GRAPH_FORMAT_TF = 400
RML_GRAPH_FORMAT_TF_TXT = 410
RML_GRAPH_FORMAT_ONNX = 420
RML_GRAPH_FORMAT_ONNX_TXT = 430
RML_CONTEXT_FLOAT16_OPERANDS = 1
RML_CONTEXT_FLOAT32_OPERANDS = 2
RML_CONTEXT_TF32_OPERANDS = 4
RML_LOAD_STRICT = 1
RML_LOAD_NEWER_OPSETS = 2
RML_FILTER_LDR = 1
RML_FILTER_CLEAN_GUIDES = 2
RML_FILTER_PREFILTER_GUIDES = 4
RML_FILTER_DENOISE_ALPHA = 8
RML_FILTER_HISTORY = 32
RML_FILTER_WINDOW = 64
RML_TILE_OVERLAP_NONE = 0xFFFFFFFF
RML_SEVERITY_WARNING = 1
RML_REPORT_FORMAT_TEXT = 0
RML_ELEMENT_STRING = 8
RML_VALUE_TENSOR = 0
RML_VALUE_SPARSE_TENSOR = 1
RML_VALUE_SEQUENCE = 2
RML_VALUE_OPTIONAL = 3
RML_VALUE_MAP = 4

rml_log_callback = ctypes.CFUNCTYPE(None, c_int, c_char_p, c_void_p)
rml_node_callback = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p)
rml_progress_callback = ctypes.CFUNCTYPE(c_int, c_double, c_void_p)


class Sized(ctypes.Structure):
    """A struct that begins with its own size."""

    _fields_: ClassVar[Any] = (("struct_size", c_size_t),)

    def __init__(self, **fields: Any) -> None:
        super().__init__(struct_size=ctypes.sizeof(self), **fields)


class Strings(ctypes.Structure):
    _fields_ = (("num_items", c_size_t), ("items", POINTER(c_char_p)))


class DeviceInfo(Sized):
    _fields_ = (
        ("selector", c_char_p),
        ("name", c_char_p),
        ("driver", c_char_p),
        ("unavailable", c_char_p),
        ("memory_bytes", c_uint64),
        ("kind", c_int),
        ("device_idx", c_uint32),
        ("uuid", c_uint8 * 16),
        ("driver_uuid", c_uint8 * 16),
        ("has_matrix_units", c_int),
        ("reserved", c_uint32),
        ("luid", c_uint8 * 8),
    )


class ContextOptions(Sized):
    _fields_ = (
        ("device", c_char_p),
        ("flags", c_uint64),
        ("uuid", c_void_p),
        ("max_memory_bytes", c_uint64),
        ("schedule", c_int),
        ("debug_flags", c_uint32),
        ("max_threads", c_uint64),
        ("luid", c_void_p),
    )


class Counters(Sized):
    _fields_ = (
        ("allocations", c_uint64),
        ("live_bytes", c_uint64),
        ("compilations", c_uint64),
        ("plans", c_uint64),
        ("host_copies", c_uint64),
        ("waits", c_uint64),
        ("recordings", c_uint64),
    )


class ReportEntry(Sized):
    _fields_ = (
        ("severity", c_int),
        ("status", c_int),
        ("code", c_char_p),
        ("message", c_char_p),
        ("details", c_char_p),
        ("node_index", c_int64),
        ("node_name", c_char_p),
        ("node_path", c_char_p),
        ("op_type", c_char_p),
        ("domain", c_char_p),
        ("opset", c_int64),
        ("node_output", c_char_p),
        ("source_line", c_char_p),
        ("attribute", c_char_p),
        ("input_index", c_int64),
        ("hints", c_char_p),
        ("num_inputs", c_size_t),
        ("count", c_size_t),
    )


class ReportInput(Sized):
    _fields_ = (
        ("index", c_int64),
        ("label", c_char_p),
        ("name", c_char_p),
        ("type", c_char_p),
        ("producer", c_char_p),
    )


class Operand(Sized):
    _fields_ = (
        ("name", c_char_p),
        ("element_type", c_int),
        ("reserved", c_uint32),
        ("rank", c_int64),
        ("dims", POINTER(c_int64)),
        ("data", c_void_p),
    )


class Node(Sized):
    _fields_ = (
        ("name", c_char_p),
        ("opset", c_int64),
        ("num_inputs", c_size_t),
        ("inputs", POINTER(POINTER(Operand))),
        ("num_outputs", c_size_t),
        ("outputs", POINTER(POINTER(Operand))),
        ("num_attributes", c_size_t),
        ("attributes", POINTER(POINTER(Operand))),
    )


class Operator(Sized):
    _fields_ = (
        ("domain", c_char_p),
        ("name", c_char_p),
        ("infer", rml_node_callback),
        ("compute", rml_node_callback),
        ("user_data", c_void_p),
    )


class LoadOptions(Sized):
    _fields_ = (
        ("flags", c_uint64),
        ("num_files", c_size_t),
        ("files", c_void_p),
        ("num_operators", c_size_t),
        ("operators", POINTER(Operator)),
    )


class Metadata(Sized):
    _fields_ = (
        ("producer_name", c_char_p),
        ("producer_version", c_char_p),
        ("domain", c_char_p),
        ("description", c_char_p),
        ("graph_name", c_char_p),
        ("graph_description", c_char_p),
        ("model_version", c_int64),
        ("ir_version", c_int64),
        ("opset", c_int64),
        ("num_properties", c_size_t),
        ("keys", POINTER(c_char_p)),
        ("values", POINTER(c_char_p)),
    )


class KernelInfo(Sized):
    _fields_ = (
        ("schedule", c_char_p),
        ("operators", c_char_p),
        ("nodes", c_char_p),
        ("seconds", c_double),
        ("flops", c_double),
        ("bytes", c_uint64),
    )


class ValueInfo(Sized):
    _fields_ = (
        ("kind", c_int),
        ("element_type", c_int),
        ("rank", c_int64),
        ("dims", POINTER(c_int64)),
        ("dim_names", POINTER(c_char_p)),
        ("element", c_void_p),
    )


class Image(Sized):
    _fields_ = (
        ("width", c_uint32),
        ("height", c_uint32),
        ("channels", c_uint32),
        ("type", c_int),
        ("encoding", c_int),
        ("data", c_void_p),
        ("tensor", c_void_p),
        ("offset", c_uint64),
        ("pixel_stride", c_int64),
        ("row_stride", c_int64),
        ("vk_image", c_void_p),
    )


class FilterOptions(Sized):
    _fields_ = (
        ("model", rml_path),
        ("max_memory_bytes", c_uint64),
        ("flags", c_uint64),
        ("model_data", c_char_p),
        ("model_size", c_size_t),
        ("quality", c_int),
        ("content", c_int),
        ("transfer", c_int),
        ("reserved", c_uint32),
        ("tile_size", c_uint32),
        ("tile_overlap", c_uint32),
    )


class Region(ctypes.Structure):
    _fields_ = (("x", c_uint32), ("y", c_uint32), ("width", c_uint32), ("height", c_uint32))


class Layer(Sized):
    _fields_ = (
        ("color", POINTER(Image)),
        ("albedo", POINTER(Image)),
        ("normal", POINTER(Image)),
        ("output", POINTER(Image)),
        ("part_of", POINTER(Image)),
        ("sum", c_uint64),
    )


class Frame(Sized):
    _fields_ = (
        ("color", POINTER(Image)),
        ("albedo", POINTER(Image)),
        ("normal", POINTER(Image)),
        ("output", POINTER(Image)),
        ("exposure", c_float),
        ("progress", rml_progress_callback),
        ("user_data", c_void_p),
        ("region", Region),
        ("num_layers", c_size_t),
        ("layers", POINTER(Layer)),
        ("motion", POINTER(Image)),
        ("depth", POINTER(Image)),
        ("motion_scale", c_float * 2),
        ("reset", c_int),
        ("reserved", c_uint32),
        ("num_earlier", c_size_t),
        ("earlier", c_void_p),
        ("num_later", c_size_t),
        ("later", c_void_p),
    )


class FilterInfo(Sized):
    _fields_ = (
        ("scale", c_uint32),
        ("takes_albedo", c_int),
        ("takes_normal", c_int),
        ("guides_are_optional", c_int),
        ("overlap", c_uint32),
        ("alignment", c_uint32),
        ("untileable", c_char_p),
        ("num_tiles", c_uint64),
        ("device_bytes", c_uint64),
        ("uses_matrix_units", c_int),
        ("reserved", c_uint32),
        ("weights", c_char_p),
    )


_handle = c_void_p
_made = POINTER(c_void_p)
_count = POINTER(c_size_t)
_texts = POINTER(c_char_p)

# The parameters of the functions that return a status.
CALLS: dict[str, tuple[Any, ...]] = {
    "rmlSetNvrtcPath": (rml_path,),
    "rmlListDevices": (_made,),
    "rmlGetNumDevices": (_handle, _count),
    "rmlGetDeviceInfo": (_handle, c_size_t, POINTER(DeviceInfo)),
    "rmlCreateContext": (POINTER(ContextOptions), _made),
    "rmlCreateContextFromCudaStream": (c_void_p, c_uint64, _made),
    "rmlGetContextDeviceInfo": (_handle, POINTER(DeviceInfo)),
    "rmlGetContextCounters": (_handle, POINTER(Counters)),
    "rmlSetContextTuning": (_handle, c_double),
    "rmlLoadGraphFromFileEx": (rml_path, POINTER(LoadOptions), _made, _made),
    "rmlLoadGraphFromBufferEx": (c_size_t, c_void_p, c_int, POINTER(LoadOptions), _made, _made),
    "rmlGetReportText": (_handle, c_int, _texts),
    "rmlGetReportNumEntries": (_handle, _count),
    "rmlGetReportEntry": (_handle, c_size_t, POINTER(ReportEntry)),
    "rmlGetReportEntryInput": (_handle, c_size_t, c_size_t, POINTER(ReportInput)),
    "rmlCreateModelFromGraph": (_handle, _handle, _made),
    "rmlGetModelNumInputs": (_handle, _count),
    "rmlGetModelInputNames": (_handle, c_size_t, _texts),
    "rmlGetModelOutputNames": (_handle, POINTER(Strings)),
    "rmlSetModelOutputNames": (_handle, POINTER(Strings)),
    "rmlGetModelInputInfoEx": (_handle, c_char_p, POINTER(ValueInfo)),
    "rmlGetModelOutputInfoEx": (_handle, c_char_p, POINTER(ValueInfo)),
    "rmlSetModelInput": (_handle, c_char_p, _handle),
    "rmlResetModelInput": (_handle, c_char_p),
    "rmlRequestModelOutput": (_handle, c_char_p),
    "rmlGetModelOutput": (_handle, c_char_p, _made),
    "rmlSetModelOutput": (_handle, c_char_p, _handle),
    "rmlGetModelMetadata": (_handle, POINTER(Metadata)),
    "rmlTieModelState": (_handle, c_char_p, c_char_p),
    "rmlResetModelStates": (_handle,),
    "rmlInfer": (_handle,),
    "rmlProfileModel": (_handle, _made),
    "rmlGetProfileNumKernels": (_handle, _count),
    "rmlGetProfileKernel": (_handle, c_size_t, POINTER(KernelInfo)),
    "rmlGetProfileTrace": (_handle, _texts),
    "rmlSetNodeOutput": (c_void_p, c_size_t, c_int, c_int64, POINTER(c_int64)),
    "rmlCancelModel": (_handle,),
    "rmlCreateTensorEx": (_handle, POINTER(ValueInfo), c_int, _made),
    "rmlCreateTensorFromCudaPointer": (_handle, c_void_p, POINTER(ValueInfo), c_int, _made),
    "rmlGetCudaPointerFromTensor": (_handle, _made),
    "rmlGetTensorInfoEx": (_handle, POINTER(ValueInfo)),
    "rmlMapTensor": (_handle, _made, _count),
    "rmlUnmapTensor": (_handle, c_void_p),
    "rmlReadTensor": (_handle, c_void_p, c_size_t),
    "rmlCreateStringTensor": (_handle, c_size_t, POINTER(c_int64), _texts, _count, _made),
    "rmlGetTensorString": (_handle, c_size_t, _made, _count),
    "rmlCreateSequence": (_handle, c_size_t, POINTER(_handle), _made),
    "rmlGetSequenceLength": (_handle, _count),
    "rmlGetSequenceItem": (_handle, c_size_t, _made),
    "rmlCreateEmptyOptional": (_handle, _made),
    "rmlCreateMap": (_handle, _handle, _handle, _made),
    "rmlGetMapEntries": (_handle, _made, _made),
    "rmlCreateDenoiser": (_handle, POINTER(FilterOptions), _made),
    "rmlCreateUpscaler": (_handle, POINTER(FilterOptions), _made),
    "rmlGetFilterInfo": (_handle, POINTER(FilterInfo)),
    "rmlRunFilter": (_handle, POINTER(Frame)),
}

# The result and the parameters of those that cannot fail.
OTHER_CALLS: dict[str, tuple[Any, tuple[Any, ...]]] = {
    "rmlFailNode": (c_int, (c_void_p, c_char_p)),
    "rmlReleaseProfile": (None, (_handle,)),
    "rmlGetVersion": (c_uint32, ()),
    "rmlGetLastError": (c_char_p, ()),
    "rmlSetLogCallback": (None, (rml_log_callback, c_void_p)),
    "rmlReleaseContext": (None, (_handle,)),
    "rmlReleaseDeviceList": (None, (_handle,)),
    "rmlReleaseFilter": (None, (_handle,)),
    "rmlReleaseGraph": (None, (_handle,)),
    "rmlReleaseModel": (None, (_handle,)),
    "rmlReleaseReport": (None, (_handle,)),
    "rmlReleaseTensor": (None, (_handle,)),
}
