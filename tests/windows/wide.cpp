// What a C++ program sees on Windows. It is only compiled.
#include <windows.h>  // First, so that its macros get at our headers.

#include <filesystem>
#include <type_traits>

// Microsoft's windows.h defines these unless it is asked not to. With MinGW, the standard library's
// own headers could not bear them, so those come first.
#include <algorithm>
#include <functional>
#include <sstream>
#include <vector>
#define min(a, b) windows_has_a_macro_named_min
#define max(a, b) windows_has_a_macro_named_max

#include "RadeonML.hpp"
#include "RadeonML_cl.hpp"
#include "RadeonML_miopen.hpp"
#include "RadeonML_utils.hpp"

static_assert(std::is_same_v<rml_char, std::filesystem::path::value_type>);
static_assert(std::is_same_v<rml_char, wchar_t>);

std::vector<float> Infer(const std::filesystem::path& path) {
  const rml::Graph head = rml::LoadGraphFromFile(path);
  const rml::Graph tail = rml::LoadGraphFromFile(L"tail.onnx");
  const rml::Context context = rml::CreateDefaultContext();
  const rml::Model model = context.CreateModel(path.empty() ? tail : head);
  const rml::Tensor tensor =
      context.CreateTensor(model.GetOutputInfo(), RML_ACCESS_MODE_READ_WRITE);
  tensor.Write(std::vector<float>(4));
  model.SetOutput(tensor);
  model.Infer();
  return tensor.Read<float>();
}
