/* The core of the RadeonML interface, compatible with AMD's 0.9.10. C99 and C++11.
 *
 *   rmlCreateDefaultContext(NULL, &context);
 *   rmlLoadModel(context, "upscaler.onnx", &model);
 *   rmlGetModelInputInfo(model, NULL, &info);      ...fill in the sizes that are 0
 *   rmlCreateTensor(context, &info, RML_ACCESS_MODE_WRITE_ONLY, &input);
 *   rmlSetModelInput(model, NULL, input);
 *   rmlGetModelOutputInfo(model, NULL, &info);
 *   rmlCreateTensor(context, &info, RML_ACCESS_MODE_READ_ONLY, &output);
 *   rmlSetModelOutput(model, NULL, output);
 *   rmlInfer(model);
 *
 * Errors. A call that fails returns a status, leaves a message for rmlGetLastError, and sets any
 * handle that it would have made to NULL. No pointer may be NULL unless its function says so.
 *
 * Ownership. The caller releases each handle once, in any order: an object keeps alive whatever it
 * needs. Arguments that are not handles are read during the call and not kept.
 *
 * Threads. No object is tied to a thread. Each function says which calls may overlap; a release
 * never overlaps another use of the same handle. Calls that are serialised run one at a time.
 *
 * Forks. In a child that was forked while a context was alive, every call fails with
 * RML_ERROR_DEVICE_NOT_FOUND, and releases return at once.
 *
 * Names. Where a function takes the name of an input or an output, NULL means the only one.
 */
#ifndef RADEONML_H_
#define RADEONML_H_

#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(RML_BUILD)
#define RML_API_ENTRY __declspec(dllexport)
#elif defined(_WIN32)
#define RML_API_ENTRY __declspec(dllimport)
#else
#define RML_API_ENTRY __attribute__((visibility("default")))
#endif

#define RML_TENSOR_MAX_RANK ((size_t)5)
#define RML_DIM_UNSPECIFIED 0u
#define RML_DEVICE_IDX_UNSPECIFIED 0u

#ifdef __cplusplus
extern "C" {
#endif

/** A device, and the kernels compiled for it. */
typedef struct _rml_context* rml_context;
/** A checked network, loaded or built, which belongs to no device. */
typedef struct _rml_graph* rml_graph;
/** A graph on a context, with the tensors bound to it. */
typedef struct _rml_model* rml_model;
/** A dense row-major array in the memory of a context's device. */
typedef struct _rml_tensor* rml_tensor;

/** A character of a path: UTF-16 on Windows, UTF-8 elsewhere. */
#ifdef _WIN32
typedef wchar_t rml_char;
#else
typedef char rml_char;
#endif

typedef enum _rml_bool { RML_FALSE = 0, RML_TRUE = 1 } rml_bool;

typedef enum _rml_status {
  RML_OK = 0,
  RML_ERROR_BAD_MODEL = -100,        /**< The model has an error. */
  RML_ERROR_BAD_PARAMETER = -110,    /**< A NULL or invalid argument, or an unknown name. */
  RML_ERROR_DEVICE_NOT_FOUND = -120, /**< No usable device, or it was lost. */
  RML_ERROR_FILE_NOT_FOUND = -130,   /**< No such model file. */
  RML_ERROR_INTERNAL = -140,         /**< A defect of the library or of the driver. */
  RML_ERROR_MODEL_NOT_READY = -150,  /**< A size or a tensor is unset, or a state is invalid. */
  RML_ERROR_NOT_IMPLEMENTED = -160,  /**< Valid, but not built. */
  RML_ERROR_OUT_OF_MEMORY = -170,    /**< On the host or on the device. */
  RML_ERROR_UNSUPPORTED_DATA = -180, /**< Valid, but it takes a call of RadeonML_ext.h. */
  RML_ERROR_CANCELLED = -190         /**< Only after rmlCancelModel, of RadeonML_ext.h. */
} rml_status;

typedef enum _rml_dtype {
  RML_DTYPE_UNSPECIFIED = 0,
  RML_DTYPE_FLOAT32 = 100,
  RML_DTYPE_FLOAT16 = 101,
  RML_DTYPE_UINT8 = 110,
  RML_DTYPE_INT32 = 120
} rml_dtype;

/** Names the axes of a tensor, and so gives its rank. It never reorders data. */
typedef enum _rml_layout {
  RML_LAYOUT_UNSPECIFIED = 0,
  RML_LAYOUT_SCALAR = 200,
  RML_LAYOUT_C = 210,
  RML_LAYOUT_HW = 220,
  RML_LAYOUT_NC = 221,
  RML_LAYOUT_CHW = 230,
  RML_LAYOUT_HWC = 231,
  RML_LAYOUT_NCHW = 240,
  RML_LAYOUT_NHWC = 241,
  RML_LAYOUT_OIHW = 242,
  RML_LAYOUT_HWIO = 243
} rml_layout;

/** What the host does with a tensor. It decides which copies a map and an unmap make. */
typedef enum _rml_access_mode {
  RML_ACCESS_MODE_UNSPECIFIED = 0, /**< The same as READ_WRITE. */
  RML_ACCESS_MODE_READ_ONLY = 300,
  RML_ACCESS_MODE_READ_WRITE = 310,
  RML_ACCESS_MODE_WRITE_ONLY = 320,
  RML_ACCESS_MODE_DEVICE_ONLY = 330 /**< It cannot be mapped. */
} rml_access_mode;

typedef enum _rml_graph_format {
  RML_GRAPH_FORMAT_UNSPECIFIED = 0,
  RML_GRAPH_FORMAT_TF = 400,     /**< A frozen GraphDef. */
  RML_GRAPH_FORMAT_TF_TXT = 410, /**< The same in protobuf's text format. */
  RML_GRAPH_FORMAT_ONNX = 420,
  RML_GRAPH_FORMAT_ONNX_TXT = 430 /**< A ModelProto in protobuf's text format. */
} rml_graph_format;

typedef struct _rml_strings {
  size_t num_items;
  const char* const* items;
} rml_strings;

typedef struct _rml_memory_info {
  size_t gpu_total; /**< Bytes of weights and scratch, without the caller's tensors. */
} rml_memory_info;

typedef struct _rml_tensor_info {
  rml_dtype dtype;
  rml_layout layout;
  uint32_t shape[RML_TENSOR_MAX_RANK]; /**< RML_DIM_UNSPECIFIED for a size that is not yet set. */
} rml_tensor_info;

typedef struct _rml_context_params {
  uint32_t device_idx; /**< From 1; RML_DEVICE_IDX_UNSPECIFIED picks the best device. */
} rml_context_params;

/** Opens a device. `params` may be NULL. Where no device is named, the environment variable
 *  RML_DEVICE may name one, as in rml_context_options.
 *  The caller releases `*context`. Any thread. */
RML_API_ENTRY rml_status rmlCreateDefaultContext(const rml_context_params* params,
                                                 rml_context* context);

/** Gives up the handle, which may be NULL. Its models and tensors stay usable. Any thread. */
RML_API_ENTRY void rmlReleaseContext(rml_context context);

/** Makes a tensor with unspecified contents. `info` has a type, a layout and every size.
 *  The caller releases `*tensor`. Any thread. */
RML_API_ENTRY rml_status rmlCreateTensor(rml_context context, const rml_tensor_info* info,
                                         rml_access_mode mode, rml_tensor* tensor);

/** Fills the caller's `*info`. Any thread. */
RML_API_ENTRY rml_status rmlGetTensorInfo(rml_tensor tensor, rml_tensor_info* info);

/** Shows the elements to the host, and gives their size in bytes unless `size` is NULL.
 *  The tensor owns `*data`, which stays readable until the tensor is released. It first waits for
 *  every run that was submitted to the context.
 *  One thread at a time for a tensor, and not while another thread runs a model with it. */
RML_API_ENTRY rml_status rmlMapTensor(rml_tensor tensor, void** data, size_t* size);

/** Hands what the host wrote to the device. `data` is ignored, and may be NULL.
 *  One thread at a time for a tensor, and not while a model runs with it. */
RML_API_ENTRY rml_status rmlUnmapTensor(rml_tensor tensor, void* data);

/** Gives up the handle, which may be NULL. A model that it is bound to keeps it. Any thread. */
RML_API_ENTRY void rmlReleaseTensor(rml_tensor tensor);

/** Reads and checks an ONNX model or a frozen TensorFlow graph, binary or text. On failure
 *  rmlGetLastError lists every error; warnings are logged. No file is needed after the call.
 *  The caller releases `*graph` with rmlReleaseGraph of RadeonML_graph.h. Any thread. */
RML_API_ENTRY rml_status rmlLoadGraphFromFile(const rml_char* path, rml_graph* graph);

/** The same from memory, which is not needed after the call. The caller releases `*graph`.
 *  Any thread. */
RML_API_ENTRY rml_status rmlLoadGraphFromBuffer(size_t size, const void* buffer,
                                                rml_graph_format format, rml_graph* graph);

/** Makes a model, which needs neither handle afterwards. The caller releases `*model`.
 *  Any thread. */
RML_API_ENTRY rml_status rmlCreateModelFromGraph(rml_context context, rml_graph graph,
                                                 rml_model* model);

/** rmlLoadGraphFromFile and rmlCreateModelFromGraph in one. The caller releases `*model`.
 *  Any thread. */
RML_API_ENTRY rml_status rmlLoadModel(rml_context context, const rml_char* path, rml_model* model);

/** Counts the inputs that need a tensor. One that has an initializer is not counted: it is a
 *  constant until it is bound by name. Any thread. */
RML_API_ENTRY rml_status rmlGetModelNumInputs(rml_model model, size_t* num_inputs);

/** Fills `names`, which has room for `num_inputs`: the count of rmlGetModelNumInputs.
 *  The model owns the strings, until it is released. Any thread. */
RML_API_ENTRY rml_status rmlGetModelInputNames(rml_model model, size_t num_inputs,
                                               const char* names[]);

/** Chooses the outputs from all the named values of the main graph. An output that stays keeps its
 *  tensor. The names are copied. Any thread; calls on one model are serialised. */
RML_API_ENTRY rml_status rmlSetModelOutputNames(rml_model model, const rml_strings* names);

/** Fills the caller's `*info`. A 4-D layout is NHWC or NCHW, as the model's convolutions imply.
 *  Any thread; calls on one model are serialised. */
RML_API_ENTRY rml_status rmlGetModelInputInfo(rml_model model, const char* name,
                                              rml_tensor_info* info);

/** Sets the sizes of an input, as often as needed; a size of 0 goes back to what the model
 *  declares. `*info` is copied. Any thread; calls on one model are serialised. */
RML_API_ENTRY rml_status rmlSetModelInputInfo(rml_model model, const char* name,
                                              const rml_tensor_info* info);

/** Fills the caller's `*info`, once every input has its sizes. A size that data decides is 0.
 *  Any thread; calls on one model are serialised. */
RML_API_ENTRY rml_status rmlGetModelOutputInfo(rml_model model, const char* name,
                                               rml_tensor_info* info);

/** Prepares the model, and fills the caller's `*info`. It needs sizes, but no tensors.
 *  Any thread; calls on one model are serialised. */
RML_API_ENTRY rml_status rmlGetModelMemoryInfo(rml_model model, rml_memory_info* info);

/** Binds a tensor of the model's context to an input, which takes its sizes. The model shares the
 *  tensor until another is bound. Any thread; calls on one model are serialised. */
RML_API_ENTRY rml_status rmlSetModelInput(rml_model model, const char* name, rml_tensor input);

/** Binds the tensor that receives an output; rmlInfer checks its shape. The model shares the tensor
 *  until another is bound. Any thread; calls on one model are serialised. */
RML_API_ENTRY rml_status rmlSetModelOutput(rml_model model, const char* name, rml_tensor output);

/** Plans, compiles and allocates now, which the first rmlInfer would otherwise do. It needs sizes,
 *  but no tensors. Any thread; calls on one model are serialised. */
RML_API_ENTRY rml_status rmlPrepareModel(rml_model model);

/** Runs the model, and returns when the outputs are written. After a failure it can run again.
 *  Any thread; calls on one model are serialised, and different models may run at once. */
RML_API_ENTRY rml_status rmlInfer(rml_model model);

/** Puts any state that the model carries between runs back to its initial value.
 *  Any thread; calls on one model are serialised. */
RML_API_ENTRY rml_status rmlResetModelStates(rml_model model);

/** Gives up the handle, which may be NULL. Its tensors stay usable. Any thread. */
RML_API_ENTRY void rmlReleaseModel(rml_model model);

/** The message of the calling thread's last failure; empty before the first, and never NULL.
 *  The library owns it, until that thread's next failure. */
RML_API_ENTRY const char* rmlGetLastError(void);

/** Whether failures and warnings are written to stderr, as they are at first. It holds for the
 *  whole process. Any thread. */
RML_API_ENTRY void rmlSetLoggingEnabled(rml_bool enabled);

#ifdef __cplusplus
}
#endif

#endif /* RADEONML_H_ */
