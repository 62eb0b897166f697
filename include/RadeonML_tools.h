/* For programs that inspect and test models, as `rml` does: the compiled plan, the values inside a
 * model, and the files of ONNX's test cases. The rules at the top of RadeonML.h and of
 * RadeonML_ext.h hold here too.
 *
 *   rmlPrepareModel(model);
 *   rmlDescribeModelPlan(model, RML_PLAN_SOURCE, &plan);
 *   rmlGetBlobData(plan, &json, NULL);
 *   puts(json);
 *   rmlReleaseBlob(plan);
 */
#ifndef RADEONML_TOOLS_H_
#define RADEONML_TOOLS_H_

#include "RadeonML_filter.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Blobs ---------------------------------------------------------------------------------- */

/** Bytes that the library has made for the caller. */
typedef struct _rml_blob* rml_blob;

/** Gives the bytes, and their number unless `size` is NULL. A 0 follows them, so text is a C
 *  string. The blob owns `*data`, until it is released. Any thread. */
RML_API_ENTRY rml_status rmlGetBlobData(rml_blob blob, const char** data, size_t* size);

/** Gives up the handle, which may be NULL. Any thread. */
RML_API_ENTRY void rmlReleaseBlob(rml_blob blob);

/* ---- Plans ---------------------------------------------------------------------------------- */

/** Adds "ir" to each step: what it computes. */
#define RML_PLAN_IR 1u
/** Adds "source": the text of its kernel. */
#define RML_PLAN_SOURCE 2u
/** Adds "disassembly": its kernel as compiled. */
#define RML_PLAN_DISASSEMBLY 4u
/** Adds "statistics", an object with the driver's figures under the driver's names, and "spills",
 *  which is null if no figure tells. This compiles the kernels again. Vulkan gives figures only to
 *  a context that has RML_DEBUG_KERNEL_STATISTICS. */
#define RML_PLAN_STATISTICS 8u

/** Describes the plan for the inputs' current shapes as a JSON object, with these members:
 *
 *    "constant_bytes", "scratch_bytes"  The device memory that it needs.
 *    "complete"                         False if the rest is planned during a run, because it
 *                                       depends on a value that the device computes.
 *    "steps"                            In the order of a run, each with:
 *      "schedule", "tile", "groups"     How its kernel is laid out, and in how many workgroups.
 *      "nodes", "operators"             The nodes fused into it, and the operator of each.
 *      "result"                         What it writes, and where.
 *      "times"                          How often a run has it: more than once in a loop, and 0 if
 *                                       it depends on sizes alone, and runs when they change.
 *      "flops", "bytes"                 As in rml_kernel_info, for all those times.
 *      "on_host"                        True if the host computes it. The other steps that a run
 *                                       has are the kernels of rmlProfileModel.
 *      "needlessly_on_host"             True if it does although the device has all the types
 *                                       involved, which is a defect of the library.
 *
 *  Later versions may add members, and may word the strings differently. `flags` combines any of
 *  RML_PLAN_*. The caller releases `*json`. Any thread; calls on one model are serialised. */
RML_API_ENTRY rml_status rmlDescribeModelPlan(rml_model model, uint64_t flags, rml_blob* json);

/** Describes the last frame's plan as a JSON object. Its "schedules" lists each schedule that the
 *  kernels use. The caller releases `*json`. Any thread; calls on one filter are serialised. */
RML_API_ENTRY rml_status rmlDescribeFilterPlan(rml_filter filter, rml_blob* json);

/* ---- Probes --------------------------------------------------------------------------------- */

/** A value that a run can be asked for. Unlike rmlSetModelOutputNames, probes also reach into the
 *  functions that the main graph calls, where names need not be unique. */
typedef struct _rml_probe_info {
  size_t struct_size;
  const char* name;
  const char* producer; /**< For people: the node that makes it, "an input" or "a constant". */
  rml_bool is_output;   /**< Whether the model declares it as one. */
  uint32_t reserved;    /**< 0 */
} rml_probe_info;

/** Counts the probes. They are the inputs that have no initializer, then the floating-point
 *  constants, and then each value that the declared outputs need, in the order that it is made.
 *  Any thread; calls on one model are serialised. */
RML_API_ENTRY rml_status rmlGetModelNumProbes(rml_model model, size_t* num_probes);

/** Describes probe `index`, from 0. The model owns the strings, until it is released.
 *  Any thread; calls on one model are serialised. */
RML_API_ENTRY rml_status rmlGetModelProbe(rml_model model, size_t index, rml_probe_info* info);

/** Runs the model on its bound inputs, and makes a tensor in `values` for each probe in `indices`.
 *  The outputs and the states stay as they are. A value that is asked for is stored, so the nodes
 *  round it may be fused differently than in rmlInfer. The caller releases each of `values`.
 *  Any thread; calls on one model are serialised. */
RML_API_ENTRY rml_status rmlInferProbes(rml_model model, size_t num_probes, const size_t* indices,
                                        rml_tensor* values);

/* ---- ONNX's files --------------------------------------------------------------------------- */

/* A test case keeps each value in a .pb file: a TensorProto, a SequenceProto, an OptionalProto or a
 * MapProto. A file does not say which, so `type` does, as rmlGetModelInputInfoEx gives it. Its
 * shapes and element types are not compared with the value's, but an empty map takes the type of
 * its values from it. NULL means a tensor, for `type` and for its `element`. */

/** Reads such a file. The caller releases `*value`. Any thread. */
RML_API_ENTRY rml_status rmlLoadValue(rml_context context, const rml_char* path,
                                      const rml_value_info* type, rml_tensor* value);

/** Reads the name in such a file, which may be empty. The caller releases `*name`. Any thread. */
RML_API_ENTRY rml_status rmlLoadValueName(const rml_char* path, rml_blob* name);

/** Makes the contents of such a file. It waits as rmlMapTensor does. The caller releases
 *  `*contents`. One thread at a time for a tensor, and not while it is mapped or a model runs with
 *  it. */
RML_API_ENTRY rml_status rmlSerializeValue(rml_tensor value, const char* name,
                                           const rml_value_info* type, rml_blob* contents);

/** Lists the files that an ONNX model or value names as its external data. Each path is UTF-8, and
 *  ends with a 0. Any other file has none, nor has one that cannot be read. The caller releases
 *  `*paths`. Any thread. */
RML_API_ENTRY rml_status rmlListExternalFiles(const rml_char* path, rml_blob* paths);

#ifdef __cplusplus
}
#endif

#endif /* RADEONML_TOOLS_H_ */
