// What every call from ONNX Runtime shares.
#pragma once

#include <onnxruntime_cxx_api.h>

#include <cstdint>
#include <exception>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "cli/handles.h"

namespace radeonml::ort {

using cli::Check;
using cli::Get;

inline constexpr const char* kName = "RadeonMLExecutionProvider";
/// The interface of ONNX Runtime 1.24, which later releases keep.
inline constexpr uint32_t kApiVersion = 24;
/// With it ONNX Runtime tells our memory from that of other providers. It is no PCI vendor's.
inline constexpr uint32_t kVendor = 0x524D4C;

using Context = std::shared_ptr<const cli::ContextHandle>;
using Tensor = std::shared_ptr<const cli::TensorHandle>;

inline bool IsOurs(const OrtMemoryDevice* device) {
  return Ort::GetEpApi().MemoryDevice_GetVendorId(device) == kVendor;
}
inline bool IsOurs(const OrtValue* value) {
  return IsOurs(Ort::GetEpApi().Value_GetMemoryDevice(value));
}

inline std::vector<std::string> StringsOf(Ort::ConstValue value) {
  std::vector<std::string> strings(value.GetTensorTypeAndShapeInfo().GetElementCount());
  for (size_t i = 0; i < strings.size(); ++i) strings[i] = value.GetStringTensorElement(i);
  return strings;
}

inline void SetString(Ort::UnownedValue value, size_t index, std::string_view text) {
  text.copy(value.GetResizedStringTensorElementBuffer(index, text.size()), text.size());
}

inline OrtErrorCode CodeOf(rml_status status) {
  switch (status) {
    case RML_ERROR_BAD_MODEL: return ORT_INVALID_GRAPH;
    case RML_ERROR_BAD_PARAMETER: return ORT_INVALID_ARGUMENT;
    case RML_ERROR_NOT_IMPLEMENTED: return ORT_NOT_IMPLEMENTED;
    default: return ORT_EP_FAIL;
  }
}

/// Runs the body of a function that ONNX Runtime calls, which must not throw.
template <typename Body>
OrtStatus* Guard(const Body& body) noexcept {
  try {
    body();
    return nullptr;
  } catch (const cli::LibraryError& error) {
    return Ort::GetApi().CreateStatus(CodeOf(error.status()), error.what());
  } catch (const Ort::Exception& error) {
    return Ort::GetApi().CreateStatus(error.GetOrtErrorCode(), error.what());
  } catch (const std::exception& error) {
    return Ort::GetApi().CreateStatus(ORT_EP_FAIL, error.what());
  }
}

}  // namespace radeonml::ort
