/* What AMD's interface cannot say: which device, the load report, any rank, every element type,
 * named dimensions, outputs whose size the model decides, and values that are not tensors. The
 * rules at the top of RadeonML.h hold here too, and the handles of the two headers mix freely.
 *
 * Every struct begins with its own size, which the caller sets, whichever side fills the rest:
 *
 *   rml_device_info device = {0};
 *   device.struct_size = sizeof device;
 *   rmlGetContextDeviceInfo(context, &device);
 *
 * Structs grow only at the end, and 0 is every field's default, so a program and a library of
 * different ages work together. The library touches no more than `struct_size` bytes. Fields that
 * it does not know it sets to 0, or, where it would have to obey them, refuses with
 * RML_ERROR_NOT_IMPLEMENTED unless they are 0. Enumerations may gain values.
 *
 * Strings are UTF-8, and one that the library fills in is never NULL.
 */
#ifndef RADEONML_EXT_H_
#define RADEONML_EXT_H_

#include "RadeonML.h"
#include "RadeonML_graph.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Version -------------------------------------------------------------------------------- */

/** A version as one number, which is larger for a later one: 0.10.0 is 10000. */
#define RML_MAKE_VERSION(major, minor, patch) ((major) * 1000000u + (minor) * 1000u + (patch))
#define RML_HEADER_VERSION RML_MAKE_VERSION(0, 10, 0)

/** The version of the library that is loaded. It has all that these headers declare if that is at
 *  least RML_HEADER_VERSION. Any thread. */
RML_API_ENTRY uint32_t rmlGetVersion(void);

/* ---- Devices -------------------------------------------------------------------------------- */

/** The devices of the machine, at one moment. */
typedef struct _rml_device_list* rml_device_list;

typedef enum _rml_device_kind {
  RML_DEVICE_KIND_UNKNOWN = 0,
  RML_DEVICE_KIND_DISCRETE_GPU = 1,
  RML_DEVICE_KIND_INTEGRATED_GPU = 2,
  RML_DEVICE_KIND_VIRTUAL_GPU = 3,
  RML_DEVICE_KIND_SOFTWARE = 4 /**< Not a GPU: the processor does the work. */
} rml_device_kind;

#define RML_UUID_SIZE 16
#define RML_LUID_SIZE 8

typedef struct _rml_device_info {
  size_t struct_size;
  const char* selector; /**< What opens it, in rml_context_options: "vulkan:0". */
  const char* name;
  const char* driver;
  const char* unavailable; /**< Why it cannot be opened; empty if it can. */
  uint64_t memory_bytes;
  rml_device_kind kind;
  uint32_t device_idx; /**< What opens it, in rml_context_params; 0 if only the selector does. */
  /** The card's, as Vulkan, CUDA, HIP and OpenGL give it. Zeros if it has none. */
  uint8_t uuid[RML_UUID_SIZE];
  uint8_t driver_uuid[RML_UUID_SIZE]; /**< Vulkan's and OpenGL's. Zeros for other back ends. */
  /** Whether it has tensor cores or their like. Emulated ones do not count, nor, for a context's
   *  device, those that have no shape that we can use. */
  rml_bool has_matrix_units;
  uint32_t reserved; /**< 0 */
  /** On Windows, the adapter's LUID, as DXGI and Direct3D give it. Zeros if it has none. */
  uint8_t luid[RML_LUID_SIZE];
} rml_device_info;

/** Lets the convolutions and GEMMs of float32 models round their operands to float16, which is what
 *  matrix units take. Accumulators, and all else, stay float32. An operand beyond 65,504 may become
 *  infinite. */
#define RML_CONTEXT_FLOAT16_OPERANDS 1u
/** Makes every filter compute in float32. Without it the built-in upscaler and .tza weights take
 *  float16 operands on a device that has matrix units. It cannot be combined with the flag
 *  above. */
#define RML_CONTEXT_FLOAT32_OPERANDS 2u
/** Lets the convolutions and GEMMs of float32 models round their operands to TF32, which has
 *  float32's range and float16's precision. Only CUDA does so, from Ampere on. It cannot be
 *  combined with either flag above. */
#define RML_CONTEXT_TF32_OPERANDS 4u

/** How the kernels of convolutions and GEMMs are laid out. */
typedef enum _rml_schedule {
  RML_SCHEDULE_AUTO = 0,   /**< The best for the device. */
  RML_SCHEDULE_MATRIX = 1, /**< Matrix units, which the device must have, for float16 operands. */
  RML_SCHEDULE_TILED = 2,  /**< Tiles in shared memory and registers. */
  RML_SCHEDULE_LANES = 3   /**< One row and many columns a thread, which suits software devices. */
} rml_schedule;

/** Puts guard bytes round each buffer. rmlInfer then fails with RML_ERROR_INTERNAL if a kernel has
 *  written to them. It is slow, and such a context shares no memory with other APIs. */
#define RML_DEBUG_GUARD_BYTES 1u
/** Has the driver keep what RML_PLAN_STATISTICS of RadeonML_tools.h asks for, at some cost. */
#define RML_DEBUG_KERNEL_STATISTICS 2u

typedef struct _rml_context_options {
  size_t struct_size;
  /** "vulkan[:N]", "cuda[:N]", "cpu" or "host", with N from 0. NULL and "auto" take the selector in
   * the environment variable RML_DEVICE, or else the best GPU, or else "cpu". */
  const char* device;
  uint64_t flags; /**< One of RML_CONTEXT_*, or 0. */
  /** NULL, or the RML_UUID_SIZE bytes of the one card that will do. `device` may still name its
   *  back end, and RML_DEVICE is ignored. */
  const uint8_t* uuid;
  /** Plans as if the device had this much memory, so that a run which needs more fails with
   *  RML_ERROR_OUT_OF_MEMORY. It does not bound the sum of several models. 0 is the device's
   *  own. */
  uint64_t max_memory_bytes;
  rml_schedule schedule;
  uint32_t debug_flags; /**< Any of RML_DEBUG_*. */
  /** The most threads that the "cpu" device works with. It never takes more than the process's
   *  affinity and CPU quota allow, and 0 is that many. Other devices ignore it. */
  uint64_t max_threads;
  /** NULL, or the RML_LUID_SIZE bytes of an adapter's LUID. It chooses the card as `uuid` does. */
  const uint8_t* luid;
} rml_context_options;

/** What a context has done since it was opened. A steady frame is one that repeats the shapes and
 *  tensors of a recent frame. Submitting one that stays on the device changes none of these. */
typedef struct _rml_counters {
  size_t struct_size;
  uint64_t allocations; /**< Of memory that the device can reach. */
  uint64_t live_bytes;  /**< Of the device's memory that it holds for itself now. */
  uint64_t compilations;
  uint64_t plans;       /**< Made by the compiler. Most new sizes need none. */
  uint64_t host_copies; /**< Reads and writes of the device's memory by the host. */
  uint64_t waits;       /**< How often the host has waited for the device. */
  uint64_t recordings;  /**< Command lists recorded for replay, as command buffers or graphs. */
} rml_counters;

/** Lists the devices. A back end that offers none is one entry, with no name, that says why.
 *  The caller releases `*list`. Any thread. */
RML_API_ENTRY rml_status rmlListDevices(rml_device_list* list);

/** Counts the entries of a list. Any thread. */
RML_API_ENTRY rml_status rmlGetNumDevices(rml_device_list list, size_t* num_devices);

/** Describes entry `index`, from 0. The list owns the strings, until it is released. Any thread. */
RML_API_ENTRY rml_status rmlGetDeviceInfo(rml_device_list list, size_t index,
                                          rml_device_info* info);

/** Gives up the handle, which may be NULL. Any thread. */
RML_API_ENTRY void rmlReleaseDeviceList(rml_device_list list);

/** Opens a device. `options` may be NULL. The caller releases `*context`. Any thread. */
RML_API_ENTRY rml_status rmlCreateContext(const rml_context_options* options, rml_context* context);

/** Describes the device of a context; `device_idx` is 0.
 *  The context owns the strings, until it is released. Any thread. */
RML_API_ENTRY rml_status rmlGetContextDeviceInfo(rml_context context, rml_device_info* info);

/** Reads the counters. Any thread. */
RML_API_ENTRY rml_status rmlGetContextCounters(rml_context context, rml_counters* counters);

/** Keeps the whole process's compiled kernels in `folder`, which is made when it is needed, and
 *  within `max_bytes`; 0 switches the cache off. NULL is the folder that the environment gives:
 *  RML_CACHE_DIR, or else "radeonml" among the user's caches. Without this call the bound is
 *  RML_CACHE_MB, or else 512 MiB. A cache that cannot be read or written only costs time. It is
 *  private to the user: a folder that others own or can write to is not used. Any thread. */
RML_API_ENTRY rml_status rmlSetKernelCache(const rml_char* folder, uint64_t max_bytes);

/** Switches on autotuning, which is off until then. As plans are prepared from now on, it times
 *  other tiles for their convolutions and GEMMs, checks their results, and keeps the fastest in the
 *  kernel cache. It starts no more timings once it has spent `seconds` in all. With 0, it uses the
 *  choices that the cache has, and times nothing. Another tile may add in another order, and so
 *  change the last bits of a result. Any thread. */
RML_API_ENTRY rml_status rmlSetContextTuning(rml_context context, double seconds);

/* ---- The load report ------------------------------------------------------------------------ */

/** Every error and warning that one load found. */
typedef struct _rml_report* rml_report;

typedef enum _rml_severity {
  RML_SEVERITY_WARNING = 1, /**< It breaks the specification, but can mean only one thing. */
  RML_SEVERITY_ERROR = 2
} rml_severity;

typedef enum _rml_report_format {
  RML_REPORT_FORMAT_TEXT = 0,
  RML_REPORT_FORMAT_JSON = 1,
  RML_REPORT_FORMAT_TERMINAL = 2 /**< The text, in colour. */
} rml_report_format;

/** One error or warning. If it concerns no node, `node_index` is -1 and the node's strings are
 *  empty. */
typedef struct _rml_report_entry {
  size_t struct_size;
  rml_severity severity;
  rml_status status;   /**< What a load that fails on this entry returns. */
  const char* code;    /**< The kind of problem, such as "unknown-attribute". */
  const char* message; /**< The cause, in one line. */
  const char* details; /**< Further lines: the node's inputs, a hint. */
  int64_t node_index;  /**< Among the nodes of its graph or function, in the file's order. */
  const char* node_name;
  const char* node_path; /**< The way to the node through subgraphs and functions, for people. */
  const char* op_type;
  const char* domain; /**< Empty for ai.onnx. */
  int64_t opset;
  const char* node_output; /**< Its first, which identifies a node that has no name. */
  const char* source_line; /**< Of the program that was exported, if the model tells. */
  const char* attribute;   /**< The one at fault, if one is. */
  int64_t input_index;     /**< The input at fault, or -1. */
  const char* hints;       /**< A line for each. */
  size_t num_inputs;       /**< For rmlGetReportEntryInput. */
  size_t count;            /**< How often it occurs. The other fields are of the first. */
} rml_report_entry;

/** An input of the node that an entry concerns. */
typedef struct _rml_report_input {
  size_t struct_size;
  int64_t index;        /**< Among the node's inputs, those that are left out included. */
  const char* label;    /**< What the operator's schema calls it. */
  const char* name;     /**< What the model calls it. */
  const char* type;     /**< With its shape: "float32[N, 3, ?, ?]". */
  const char* producer; /**< For people: "from node 3 (Relu)", "an initializer". */
} rml_report_input;

/** Makes errors of warnings, and of the defects that a run of the model would repair. */
#define RML_LOAD_STRICT 1u
/** Reads each operator of an opset that is newer than the library as its newest known version, with
 *  a warning. Most operators do not change from one opset to the next, but one that has may then
 *  give another result. */
#define RML_LOAD_NEWER_OPSETS 2u

/** Stands for a file that a model keeps its weights in. */
typedef struct _rml_memory_file {
  size_t struct_size;
  const char* name; /**< The "location" that the model gives. */
  const void* data; /**< The load copies what it needs. */
  size_t size;
} rml_memory_file;

typedef struct _rml_load_options {
  size_t struct_size;
  uint64_t flags; /**< Any of RML_LOAD_*. */
  size_t num_files;
  const rml_memory_file* files;
  size_t num_operators;
  const struct _rml_operator* operators; /**< The application's own: see RadeonML_operators.h. */
} rml_load_options;

/** rmlLoadGraphFromFile with options and a report. It needs no device. `options` may be NULL; so
 *  may `graph`, which only checks the model; so may `report`, which logs the warnings instead.
 *  `*report` is made even when the model is refused, and is NULL only if the load could not start.
 *  The caller releases `*graph` and `*report`. Any thread. */
RML_API_ENTRY rml_status rmlLoadGraphFromFileEx(const rml_char* path,
                                                const rml_load_options* options, rml_graph* graph,
                                                rml_report* report);

/** The same for rmlLoadGraphFromBuffer. The caller releases `*graph` and `*report`. Any thread. */
RML_API_ENTRY rml_status rmlLoadGraphFromBufferEx(size_t size, const void* buffer,
                                                  rml_graph_format format,
                                                  const rml_load_options* options, rml_graph* graph,
                                                  rml_report* report);

/** The warnings of the load that made a model. The caller releases `*report`. Any thread. */
RML_API_ENTRY rml_status rmlGetModelReport(rml_model model, rml_report* report);

/** The whole report as one string, which the report owns until it is released. Any thread. */
RML_API_ENTRY rml_status rmlGetReportText(rml_report report, rml_report_format format,
                                          const char** text);

/** Counts the errors and warnings together. Any thread. */
RML_API_ENTRY rml_status rmlGetReportNumEntries(rml_report report, size_t* num_entries);

/** Describes entry `index`, from 0. The report owns the strings, until it is released.
 *  Any thread. */
RML_API_ENTRY rml_status rmlGetReportEntry(rml_report report, size_t index,
                                           rml_report_entry* entry);

/** Describes input `index` of an entry, from 0. The report owns the strings, until it is released.
 *  Any thread. */
RML_API_ENTRY rml_status rmlGetReportEntryInput(rml_report report, size_t entry_index, size_t index,
                                                rml_report_input* input);

/** Gives up the handle, which may be NULL. Any thread. */
RML_API_ENTRY void rmlReleaseReport(rml_report report);

/* ---- Metadata ------------------------------------------------------------------------------- */

/** What an ONNX file says about itself. It is empty for any other graph. */
typedef struct _rml_metadata {
  size_t struct_size;
  const char* producer_name;
  const char* producer_version;
  const char* domain;
  const char* description;
  const char* graph_name;
  const char* graph_description;
  int64_t model_version;
  int64_t ir_version;
  int64_t opset;             /**< Of ai.onnx, or 0 if the model does not import that. */
  size_t num_properties;     /**< Its `metadata_props`, such as the names of classes. */
  const char* const* keys;   /**< In ascending order. */
  const char* const* values; /**< One for each key. */
} rml_metadata;

/** The model owns the strings and the arrays, until it is released. Any thread. */
RML_API_ENTRY rml_status rmlGetModelMetadata(rml_model model, rml_metadata* metadata);

/** The same with no device. The graph owns the strings and the arrays, until an operation is added
 *  or it is released. Any thread. */
RML_API_ENTRY rml_status rmlGetGraphMetadata(rml_graph graph, rml_metadata* metadata);

/* ---- Logging and cancelling ----------------------------------------------------------------- */

/** `message` lasts until it returns. It runs on the thread of the call that logs, one message at a
 *  time. It must not throw, set the callback, use a model, or map a tensor. */
typedef void (*rml_log_callback)(rml_severity severity, const char* message, void* user_data);

/** Sends the whole process's log to `callback`, or with NULL to stderr again. On return, no thread
 *  is in the callback from before. Any thread. */
RML_API_ENTRY void rmlSetLogCallback(rml_log_callback callback, void* user_data);

/** Stops the calls on a model that have begun, such as rmlInfer and rmlPrepareModel, even those
 *  that wait for another call. Each soon returns RML_ERROR_CANCELLED, unless it was nearly done.
 *  Its outputs are then unspecified. Later calls are not affected, but a state needs a reset.
 *  Any thread; it never waits. */
RML_API_ENTRY rml_status rmlCancelModel(rml_model model);

/* ---- Asynchronous runs and state ------------------------------------------------------------ */

/** One run of a model or a filter. It keeps alive all of ours that the run uses. */
typedef struct _rml_run* rml_run;

#define RML_FOREVER UINT64_MAX

/** Starts a run with the tensors that are bound now, and does not wait for it. Others may be bound
 *  at once. A run that repeats the shapes and tensors of a recent one replays the same command
 *  buffers or CUDA graph. At least the last eight recordings are kept, for frames in flight.
 *
 *  The run is queued on return, unless it needs the host or has a very long loop. Then it goes on
 * in a thread of its own, which other calls on the model wait for, and which rmlCancelModel stops.
 * On the application's queue or stream, or once the context has used RadeonML_external.h, there is
 * no such thread, and such a run has ended on return. In each case rmlMapTensor follows it, and so
 * do later runs that use its tensors.
 *
 *  `run` may be NULL. An error in the run then fails the context's next call that runs, maps or
 *  waits, from the time that this run has finished. The caller releases `*run`.
 *  Any thread; calls on one model are serialised. */
RML_API_ENTRY rml_status rmlSubmitModel(rml_model model, rml_run* run);

/** Waits for at most `timeout_ns`, or RML_FOREVER; with 0 it only polls. If the run has finished,
 *  it returns what rmlGetRunStatus does, or else the error of an earlier run that has no handle.
 *  `finished` may be NULL. One thread at a time for a run. */
RML_API_ENTRY rml_status rmlWaitForRun(rml_run run, uint64_t timeout_ns, rml_bool* finished);

/** Returns the error that a run met, such as an index out of range, with a message that names the
 *  node. It never waits: ask once the run has finished. One thread at a time for a run. */
RML_API_ENTRY rml_status rmlGetRunStatus(rml_run run);

/** Gives up the handle, which may be NULL. A submitted run goes on, and an error that was not read
 *  fails a later call, as if the run had never had a handle. Any thread. */
RML_API_ENTRY void rmlReleaseRun(rml_run run);

/** Makes each run's `output` the `input` of the next, on the device. Its shape may change from run
 *  to run. The output then needs no tensor, but may still have one.
 *
 *  The state starts as a copy of the tensor bound to `input`, or else of its initializer, or else
 *  as zeros of its shape. That happens at the next rmlPrepareModel or run, and again whenever the
 *  input is set. rmlResetModelStates brings the same first value back. Each waits for the runs
 *  submitted so far. After a run that fails or is cancelled once it has begun, later runs fail with
 *  RML_ERROR_MODEL_NOT_READY until the states start again.
 *  Any thread; calls on one model are serialised. */
RML_API_ENTRY rml_status rmlTieModelState(rml_model model, const char* output, const char* input);

/* ---- Profiling ------------------------------------------------------------------------------ */

/** What each kernel of one run took. */
typedef struct _rml_profile* rml_profile;

typedef struct _rml_kernel_info {
  size_t struct_size;
  const char* schedule;  /**< For people: "matrix", "tiled", "map". */
  const char* operators; /**< Of the nodes fused into it: "Conv + Relu". */
  const char* nodes;     /**< A line for each. */
  double seconds;        /**< By the device's clock. */
  double flops;          /**< Two for each multiply-add of a GEMM; 0 for other kernels. */
  uint64_t bytes;        /**< Of each tensor that it reads or writes, once and whole. */
} rml_kernel_info;

/** Runs as rmlInfer does, but a kernel at a time. Run the model once before, since a device may be
 *  slow at first. The caller releases `*profile`. Any thread; calls on one model are serialised. */
RML_API_ENTRY rml_status rmlProfileModel(rml_model model, rml_profile* profile);

/** Counts the kernels. Any thread. */
RML_API_ENTRY rml_status rmlGetProfileNumKernels(rml_profile profile, size_t* num_kernels);

/** Describes kernel `index`, from 0 in the order of the run. The profile owns the strings, until it
 *  is released. Any thread. */
RML_API_ENTRY rml_status rmlGetProfileKernel(rml_profile profile, size_t index,
                                             rml_kernel_info* info);

/** All of it as a trace for Chrome or Perfetto, which the profile owns until it is released.
 *  Any thread. */
RML_API_ENTRY rml_status rmlGetProfileTrace(rml_profile profile, const char** json);

/** Gives up the handle, which may be NULL. Any thread. */
RML_API_ENTRY void rmlReleaseProfile(rml_profile profile);

/* ---- Values of any type and shape ----------------------------------------------------------- */

/** Numbered as in ONNX's TensorProto, and stored as in its `raw_data`. */
typedef enum _rml_element_type {
  RML_ELEMENT_UNKNOWN = 0,
  RML_ELEMENT_FLOAT32 = 1,
  RML_ELEMENT_UINT8 = 2,
  RML_ELEMENT_INT8 = 3,
  RML_ELEMENT_UINT16 = 4,
  RML_ELEMENT_INT16 = 5,
  RML_ELEMENT_INT32 = 6,
  RML_ELEMENT_INT64 = 7,
  RML_ELEMENT_STRING = 8,
  RML_ELEMENT_BOOL = 9,
  RML_ELEMENT_FLOAT16 = 10,
  RML_ELEMENT_FLOAT64 = 11,
  RML_ELEMENT_UINT32 = 12,
  RML_ELEMENT_UINT64 = 13,
  RML_ELEMENT_COMPLEX64 = 14,
  RML_ELEMENT_COMPLEX128 = 15,
  RML_ELEMENT_BFLOAT16 = 16,
  RML_ELEMENT_FLOAT8E4M3FN = 17,
  RML_ELEMENT_FLOAT8E4M3FNUZ = 18,
  RML_ELEMENT_FLOAT8E5M2 = 19,
  RML_ELEMENT_FLOAT8E5M2FNUZ = 20,
  RML_ELEMENT_UINT4 = 21,
  RML_ELEMENT_INT4 = 22,
  RML_ELEMENT_FLOAT4E2M1 = 23,
  RML_ELEMENT_FLOAT8E8M0 = 24,
  RML_ELEMENT_UINT2 = 25,
  RML_ELEMENT_INT2 = 26,
  RML_ELEMENT_FLOAT6E2M3 = 27,
  RML_ELEMENT_FLOAT6E3M2 = 28
} rml_element_type;

typedef enum _rml_value_kind {
  RML_VALUE_TENSOR = 0,
  RML_VALUE_SPARSE_TENSOR = 1,
  RML_VALUE_SEQUENCE = 2,
  RML_VALUE_OPTIONAL = 3,
  RML_VALUE_MAP = 4
} rml_value_kind;

/** A rank or a size that is not known. Here a size of 0 is an empty tensor's. */
#define RML_UNKNOWN (-1)

typedef struct _rml_value_info {
  size_t struct_size;
  rml_value_kind kind;
  rml_element_type element_type; /**< Of a tensor, or of the keys of a map. */
  int64_t rank;                  /**< Or RML_UNKNOWN. */
  const int64_t* dims;           /**< `rank` sizes, each of which may be RML_UNKNOWN. */
  /** `rank` names, empty for a dimension that has none. Dimensions of one name are meant to be
   *  equal, but a run accepts inputs in which they differ. */
  const char* const* dim_names;
  /** For a model's sequence or optional, what it holds; for its map, each value. Otherwise NULL. It
   *  lives as long as `dims`, and has the library's `struct_size`. */
  const struct _rml_value_info* element;
} rml_value_info;

/** Makes a tensor with unspecified contents. Every size is known; `dim_names` is ignored, and
 *  `dims` may be NULL at rank 0. Strings and the other kinds have calls of their own, below.
 *  The caller releases `*tensor`. Any thread. */
RML_API_ENTRY rml_status rmlCreateTensorEx(rml_context context, const rml_value_info* info,
                                           rml_access_mode mode, rml_tensor* tensor);

/** Describes a value of any kind, which owns the arrays until it is released. Any thread. */
RML_API_ENTRY rml_status rmlGetTensorInfoEx(rml_tensor tensor, rml_value_info* info);

/** Copies all of a tensor's bytes, which must be `size`, from the caller's memory. It follows every
 *  run that was submitted, as rmlMapTensor does, and saves the copy that a mapping may need.
 *  One thread at a time for a tensor. */
RML_API_ENTRY rml_status rmlWriteTensor(rml_tensor tensor, const void* data, size_t size);

/** The same in the other direction. One thread at a time for a tensor. */
RML_API_ENTRY rml_status rmlReadTensor(rml_tensor tensor, void* data, size_t size);

/** The outputs, in order. The model owns the list and its strings, until rmlSetModelOutputNames or
 *  its release. Any thread; calls on one model are serialised. */
RML_API_ENTRY rml_status rmlGetModelOutputNames(rml_model model, rml_strings* names);

/** Describes an input: what the model declares, with the sizes that have been set. The model owns
 *  the arrays, until an input's shape changes or it is released.
 *  Any thread; calls on one model are serialised. */
RML_API_ENTRY rml_status rmlGetModelInputInfoEx(rml_model model, const char* name,
                                                rml_value_info* info);

/** Sets the shape of an input, as rmlSetModelInputInfo does. RML_UNKNOWN goes back to the size that
 *  the model declares. `dims` is copied, and may be NULL at rank 0.
 *  Any thread; calls on one model are serialised. */
RML_API_ENTRY rml_status rmlSetModelInputShape(rml_model model, const char* name, size_t rank,
                                               const int64_t* dims);

/** Lets go of an input's tensor and of the sizes that were set. An input that has an initializer is
 *  a constant again. Any thread; calls on one model are serialised. */
RML_API_ENTRY rml_status rmlResetModelInput(rml_model model, const char* name);

/** Describes an output as far as it is known without a run: once every input has its sizes, only
 *  what data decides is RML_UNKNOWN. The model owns the arrays, until an input's shape changes or
 *  it is released. Any thread; calls on one model are serialised. */
RML_API_ENTRY rml_status rmlGetModelOutputInfoEx(rml_model model, const char* name,
                                                 rml_value_info* info);

/** In place of rmlSetModelOutput: has each run make this output's tensor, of whatever shape it
 *  turns out to have. Any thread; calls on one model are serialised. */
RML_API_ENTRY rml_status rmlRequestModelOutput(rml_model model, const char* name);

/** The tensor that the last run made for a requested output. It keeps its contents through later
 *  runs, and can be bound as an input. The caller releases `*output`; if that is before the next
 *  run, its memory is used again. Any thread; calls on one model are serialised. */
RML_API_ENTRY rml_status rmlGetModelOutput(rml_model model, const char* name, rml_tensor* output);

/* ---- Strings, sequences, optionals and maps ------------------------------------------------- */

/* An rml_tensor also stands for these, and rmlGetTensorInfoEx gives its kind. They are bound with
 * rmlSetModelInput, and come out through rmlRequestModelOutput. None can be mapped. An optional
 * that holds a value is that value. A sequence or a map shares the memory of the tensors in it. */

/** Makes a tensor from a copy of one string for each element, in row-major order. `lengths` are in
 *  bytes; if it is NULL, each string ends at its first 0. `dims` may be NULL at rank 0.
 *  The caller releases `*tensor`. Any thread. */
RML_API_ENTRY rml_status rmlCreateStringTensor(rml_context context, size_t rank,
                                               const int64_t* dims, const char* const* strings,
                                               const size_t* lengths, rml_tensor* tensor);

/** Element `index`, from 0 in row-major order, which a 0 follows. `length` may be NULL.
 *  The tensor owns the text, until it is released. Any thread. */
RML_API_ENTRY rml_status rmlGetTensorString(rml_tensor tensor, size_t index, const char** text,
                                            size_t* length);

/** Makes a sequence. `items` may be NULL if there are none. The caller releases `*sequence`, and
 *  may release the items at once. Any thread. */
RML_API_ENTRY rml_status rmlCreateSequence(rml_context context, size_t num_items,
                                           const rml_tensor* items, rml_tensor* sequence);

/** Counts the items of a sequence. Any thread. */
RML_API_ENTRY rml_status rmlGetSequenceLength(rml_tensor sequence, size_t* num_items);

/** Item `index`, from 0. The caller releases `*item`. Any thread. */
RML_API_ENTRY rml_status rmlGetSequenceItem(rml_tensor sequence, size_t index, rml_tensor* item);

/** Makes an optional that holds nothing, which is also what an unbound optional input is.
 *  The caller releases `*optional`. Any thread. */
RML_API_ENTRY rml_status rmlCreateEmptyOptional(rml_context context, rml_tensor* optional);

/** Makes a map from two tensors of rank 1 and one length: distinct integers or strings, and the
 *  value of each. The caller releases `*map`, and may release the two at once. Any thread. */
RML_API_ENTRY rml_status rmlCreateMap(rml_context context, rml_tensor keys, rml_tensor values,
                                      rml_tensor* map);

/** The two tensors of a map. The caller releases `*keys` and `*values`. Any thread. */
RML_API_ENTRY rml_status rmlGetMapEntries(rml_tensor map, rml_tensor* keys, rml_tensor* values);

#ifdef __cplusplus
}
#endif

#endif /* RADEONML_EXT_H_ */
