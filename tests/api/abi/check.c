/* Compiles and links only if the headers and the library agree with AMD's 0.9.10 interface. It is
 * built as C99 and as C++11, under both spellings of the includes. */
#ifdef INCLUDE_WITH_FOLDER
#include "rml/RadeonML.h"
#include "rml/RadeonML_cl.h"
#include "rml/RadeonML_ext.h"
#include "rml/RadeonML_filter.h"
#include "rml/RadeonML_graph.h"
#include "rml/RadeonML_miopen.h"
#include "rml/RadeonML_operators.h"
#include "rml/RadeonML_tools.h"
#else
#include <RadeonML.h>
#include <RadeonML_cl.h>
#include <RadeonML_ext.h>
#include <RadeonML_filter.h>
#include <RadeonML_graph.h>
#include <RadeonML_miopen.h>
#include <RadeonML_operators.h>
#include <RadeonML_tools.h>
#endif

#if defined(__cplusplus) && defined(INCLUDE_WITH_FOLDER)
#include "rml/RadeonML.hpp"
#include "rml/RadeonML_cl.hpp"
#include "rml/RadeonML_filter.hpp"
#include "rml/RadeonML_miopen.hpp"
#include "rml/RadeonML_utils.hpp"
#elif defined(__cplusplus)
#include <RadeonML.hpp>
#include <RadeonML_cl.hpp>
#include <RadeonML_filter.hpp>
#include <RadeonML_miopen.hpp>
#include <RadeonML_utils.hpp>
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are parts of declarations. */
#define HOLDS(name, condition) typedef char name[(condition) ? 1 : -1];

#define ENUMERATOR(type, name, value) \
  HOLDS(value_of_##name, (name) == (value) && sizeof(type) == 4) type type_of_##name = name;

#define FIELD(type, size, field, field_type, extent, offset)                                    \
  HOLDS(place_of_##type##_##field, sizeof(type) == (size) && offsetof(type, field) == (offset)) \
  type holder_of_##type##_##field;                                                              \
  typedef field_type expected_##type##_##field extent;                                          \
  expected_##type##_##field* type_of_##type##_##field = &holder_of_##type##_##field.field;

#define FUNCTION(result, name, parameters) result(*type_of_##name) parameters = name;
/* NOLINTEND(bugprone-macro-parentheses) */

#include "abi_tables.inc"

HOLDS(max_rank, RML_TENSOR_MAX_RANK == 5 && sizeof(RML_TENSOR_MAX_RANK) == sizeof(size_t))
HOLDS(unspecified, RML_DIM_UNSPECIFIED == 0 && RML_DEVICE_IDX_UNSPECIFIED == 0)

/* C++ programs mangle these tags into their own symbols. */
struct _rml_context** context_tag = (rml_context*)0;
struct _rml_graph** graph_tag = (rml_graph*)0;
struct _rml_model** model_tag = (rml_model*)0;
struct _rml_op** op_tag = (rml_op*)0;
struct _rml_tensor** tensor_tag = (rml_tensor*)0;

/* A struct with padding at its end could not grow: a new field would fit in the old size. */
#define ENDS_WITH(type, field) \
  HOLDS(end_of_##type, sizeof(type) == offsetof(type, field) + sizeof(((type*)0)->field))
ENDS_WITH(rml_device_info, luid)
ENDS_WITH(rml_context_options, luid)
ENDS_WITH(rml_counters, recordings)
ENDS_WITH(rml_kernel_info, bytes)
ENDS_WITH(rml_probe_info, reserved)
ENDS_WITH(rml_report_entry, count)
ENDS_WITH(rml_filter_options, tile_overlap)
ENDS_WITH(rml_layer, sum)
ENDS_WITH(rml_memory_file, size)
/* NOLINTBEGIN(bugprone-sizeof-expression): these fields are pointers. */
ENDS_WITH(rml_report_input, producer)
ENDS_WITH(rml_load_options, operators)
ENDS_WITH(rml_metadata, values)
ENDS_WITH(rml_operator, user_data)
ENDS_WITH(rml_value_info, element)
ENDS_WITH(rml_frame, later)
/* NOLINTEND(bugprone-sizeof-expression) */

int main(void) {
  const float defaults[][2] = {{RML_OP_BATCH_NORMALIZATION_DEFAULT_EPSILON, 1e-5F},
                               {RML_OP_CLIP_DEFAULT_MAX, 1},
                               {RML_OP_CLIP_DEFAULT_MIN, 0},
                               {RML_OP_CONV_2D_DEFAULT_NUM_GROUPS, 1},
                               {RML_OP_ELU_DEFAULT_ALPHA, 1},
                               {RML_OP_GEMM_DEFAULT_ALPHA, 1},
                               {RML_OP_GEMM_DEFAULT_BETA, 1},
                               {RML_OP_LEAKY_RELU_DEFAULT_ALPHA, 0.2F},
                               {RML_OP_LRN_DEFAULT_ALPHA, 0.0001F},
                               {RML_OP_LRN_DEFAULT_BETA, 0.75F},
                               {RML_OP_LRN_DEFAULT_BIAS, 1},
                               {RML_OP_SELU_DEFAULT_ALPHA, 1.6733F},
                               {RML_OP_SELU_DEFAULT_GAMMA, 1.0507F},
                               {RML_OP_THRESHOLDED_RELU_DEFAULT_ALPHA, 0}};
  for (size_t i = 0; i < sizeof defaults / sizeof *defaults; ++i) {
    if (defaults[i][0] != defaults[i][1]) return 1;
  }
  return rmlInfer(NULL) == RML_ERROR_BAD_PARAMETER ? 0 : 1;
}
