// Small models in protobuf's text format, and short ways to call the C interface.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <string>
#include <vector>

#include "cli/handles.h"

namespace radeonml::testing {

using cli::Check;
using cli::ContextHandle;
using cli::Get;
using cli::GetBytes;
using cli::GraphHandle;
using cli::ModelHandle;
using cli::ReportHandle;
using cli::TensorHandle;
using Floats = std::vector<float>;
using Shape = std::vector<int64_t>;
using Strings = std::vector<std::string>;

/// For a test of what the CPU device lacks: "cuda" if RML_DEVICE says so, and otherwise "vulkan".
inline const char* GpuBackend() {
  const char* chosen = std::getenv("RML_DEVICE");
  return chosen != nullptr && std::string_view(chosen).starts_with("cuda") ? "cuda" : "vulkan";
}

/// `role` is "input" or "output". `dims` is like "N 3", where a word is a named dimension.
std::string Declare(const std::string& role, const std::string& name, const std::string& dims,
                    rml_element_type type = RML_ELEMENT_FLOAT32);
std::string Node(const std::string& op, const Strings& inputs, const std::string& output,
                 const std::string& attributes = "");
std::string IntsAttribute(const std::string& name, const std::string& values);
std::string Initializer(const std::string& name, const std::string& dims,
                        const std::string& values);
std::string ModelText(const std::string& graph);

/// sum = a + b and negated = -sum, all [N, 2]; only negated is an output.
std::string NegatedSumModel();
/// y[N, H, W, 1] = Relu(2 x0 + 3 x1) of x[N, H, W, 2], by a convolution between two transposes.
std::string ChannelsLastModel(const std::string& conv_attributes = "");
/// y = x * gain, both [2], where the input gain has the initializer {10, 20}.
std::string DefaultGainModel();
/// y = Reshape(x[6], shape[2]), so that data decides the output's sizes.
std::string ReshapeModel();

/// One for the whole program, on the best device.
rml_context SharedContext();
GraphHandle LoadText(const std::string& text);
ModelHandle MakeModel(const std::string& text, rml_context context = SharedContext());
TensorHandle MakeTensor(const Shape& dims, rml_element_type type = RML_ELEMENT_FLOAT32,
                        rml_context context = SharedContext());

template <typename T>
void Fill(rml_tensor tensor, const std::vector<T>& values) {
  void* data = nullptr;
  size_t size = 0;
  Check(rmlMapTensor(tensor, &data, &size));
  REQUIRE(size == values.size() * sizeof(T));
  std::ranges::copy(values, static_cast<T*>(data));
  Check(rmlUnmapTensor(tensor, data));
}

template <typename T = float>
std::vector<T> Contents(rml_tensor tensor) {
  void* data = nullptr;
  size_t size = 0;
  Check(rmlMapTensor(tensor, &data, &size));
  std::vector<T> values(size / sizeof(T));
  std::copy_n(static_cast<const T*>(data), values.size(), values.begin());
  Check(rmlUnmapTensor(tensor, data));
  return values;
}

TensorHandle FloatTensor(const Shape& dims, const Floats& values,
                         rml_context context = SharedContext());
/// Runs the model, and returns the tensor that the run makes for an output.
TensorHandle InferResult(rml_model model, const char* output = nullptr);

/// One member of each step of the plan, which must be a string.
Strings OfEachStep(rml_model model, const std::string& member, uint64_t flags = 0);

Shape DimsOf(const rml_value_info& info);
Shape DimsOf(const rml_tensor_info& info);  ///< All five.
Strings ToStrings(const rml_strings& names);

/// Checks a call's status, and that its message has every one of the words.
void CheckRefused(rml_status actual, rml_status expected, const Strings& words);

std::filesystem::path CaseFolder(const std::string& name);

}  // namespace radeonml::testing
