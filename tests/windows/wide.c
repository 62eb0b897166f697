/* What a C program sees on Windows. It is only compiled. */
#include <windows.h> /* First, so that its macros get at our headers. */

#include "RadeonML.h"
#include "RadeonML_cl.h"
#include "RadeonML_cuda.h"
#include "RadeonML_ext.h"
#include "RadeonML_external.h"
#include "RadeonML_filter.h"
#include "RadeonML_graph.h"
#include "RadeonML_miopen.h"
#include "RadeonML_operators.h"
#include "RadeonML_tools.h"
#include "RadeonML_vk.h"

/* A path of any other type than wchar_t is an error in these. */
rml_status LoadByWidePaths(rml_context context, rml_graph* graph, rml_model* model) {
  rml_status status = rmlSetKernelCache(L"C:\\caches", 1U << 20);
  if (status == RML_OK) status = rmlLoadGraphFromFile(L"a.onnx", graph);
  if (status == RML_OK) status = rmlLoadGraphFromFileEx(L"a.onnx", NULL, graph, NULL);
  return status == RML_OK ? rmlLoadModel(context, L"a.onnx", model) : status;
}

const rml_filter_options kOptions = {.struct_size = sizeof(rml_filter_options), .model = L"a.tza"};
