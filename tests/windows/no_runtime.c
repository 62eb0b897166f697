/* Built for Microsoft's ABI, whose C runtime is not at hand. Its exit status is 0 if it finds a
 * device. */
#include "RadeonML_ext.h"

__declspec(dllimport) void ExitProcess(unsigned status);

void Start(void) {
  rml_context context = NULL;
  ExitProcess(rmlGetVersion() != RML_HEADER_VERSION || rmlCreateContext(NULL, &context) != RML_OK);
}
