/* Compiles and links only if the headers and the library agree with AMD's 0.9.10 interface. It is
 * built as C99 and as C++17, under both spellings of the includes. */
#ifdef INCLUDE_WITH_FOLDER
#include "rml/RadeonML.h"
#include "rml/RadeonML_ext.h"
#include "rml/RadeonML_graph.h"
#else
#include <RadeonML.h>
#include <RadeonML_ext.h>
#include <RadeonML_graph.h>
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
struct _rml_tensor** tensor_tag = (rml_tensor*)0;

/* A struct with padding at its end could not grow: a new field would fit in the old size. */
#define ENDS_WITH(type, field) \
  HOLDS(end_of_##type, sizeof(type) == offsetof(type, field) + sizeof(((type*)0)->field))
ENDS_WITH(rml_device_info, device_idx)
ENDS_WITH(rml_context_options, flags)
ENDS_WITH(rml_report_entry, count)
/* NOLINTNEXTLINE(bugprone-sizeof-expression): the field is a pointer. */
ENDS_WITH(rml_report_input, producer)
ENDS_WITH(rml_load_options, flags)
/* NOLINTNEXTLINE(bugprone-sizeof-expression) */
ENDS_WITH(rml_value_info, element)

int main(void) { return rmlInfer(NULL) == RML_ERROR_BAD_PARAMETER ? 0 : 1; }
