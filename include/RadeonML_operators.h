/* Operators of the application's own, which it computes on the host. The rest of the model stays on
 * the device. The rules at the top of RadeonML.h and RadeonML_ext.h hold here too.
 *
 *   rml_operator twice = {sizeof twice, "com.example", "Twice", InferTwice, ComputeTwice};
 *   rml_load_options options = {sizeof options};
 *   options.num_operators = 1;
 *   options.operators = &twice;
 *   rmlLoadGraphFromFileEx(path, &options, &graph, NULL);
 */
#ifndef RADEONML_OPERATORS_H_
#define RADEONML_OPERATORS_H_

#include "RadeonML_ext.h"

#ifdef __cplusplus
extern "C" {
#endif

/** An input, an output or an attribute of a node, as a dense row-major tensor. Inputs and outputs
 *  have elements of 8 to 64 bits. An attribute's integers are int64 and its floats are float32, at
 *  rank 0 for one and rank 1 for a list. Its strings are `const char*`. */
typedef struct _rml_operand {
  size_t struct_size;
  const char* name;              /**< Of an attribute; otherwise empty. */
  rml_element_type element_type; /**< RML_ELEMENT_UNKNOWN for an input that the node leaves out. */
  uint32_t reserved;             /**< 0 */
  int64_t rank;                  /**< Or, at load, RML_UNKNOWN. */
  const int64_t* dims;           /**< `rank` sizes. At load, each may be RML_UNKNOWN. */
  /** The elements. Only an output's may be written. While shapes are inferred, only attributes
   *  have any. */
  void* data;
} rml_operand;

/** One node of a model. The library owns all of it, until the callback returns. */
typedef struct _rml_node {
  size_t struct_size;
  const char* name;
  int64_t opset; /**< That the model imports for the operator's domain, or 0. */
  size_t num_inputs;
  const rml_operand* const* inputs;
  size_t num_outputs;
  const rml_operand* const* outputs;
  size_t num_attributes;
  const rml_operand* const* attributes; /**< In the order of their names. */
} rml_node;

/** Any status but RML_OK fails the load or the run, in the name of the node. It runs on the thread
 *  of the call, or on that of a submitted run, and several models may call it at once. It must not
 *  throw, or use the model that calls it. */
typedef rml_status (*rml_node_callback)(const rml_node* node, void* user_data);

/** The load copies it. The callbacks and `user_data` must outlive the graph and all its models. It
 *  takes the place of any function, or operator of ours, that has its domain and name. */
typedef struct _rml_operator {
  size_t struct_size;
  const char* domain; /**< NULL or empty for ai.onnx. */
  const char* name;
  /** Calls rmlSetNodeOutput for each output. It is called at load, and again for new shapes of the
   *  inputs. At load only its element types and ranks count, unless every input has all its
   *  sizes. */
  rml_node_callback infer;
  /** Fills the outputs, which start as zeros. It is called in every run that needs them. */
  rml_node_callback compute;
  void* user_data;
} rml_operator;

/** Gives output `index` its type and shape. `dims` is copied, and a negative rank or size is
 *  unknown. Only from `infer`, on its thread. */
RML_API_ENTRY rml_status rmlSetNodeOutput(const rml_node* node, size_t index,
                                          rml_element_type element_type, int64_t rank,
                                          const int64_t* dims);

/** Says why the callback fails, and returns RML_ERROR_BAD_PARAMETER for it to return. `message` is
 *  copied. Only from a callback, on its thread. */
RML_API_ENTRY rml_status rmlFailNode(const rml_node* node, const char* message);

#ifdef __cplusplus
}
#endif

#endif /* RADEONML_OPERATORS_H_ */
