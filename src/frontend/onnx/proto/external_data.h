#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <tuple>

#include "base/host_tensor.h"

namespace radeonml::frontend {

/// The tensors that one model keeps in other files. They are copied and never mapped, because a
/// mapping changes with its file, and kills the process if that is cut short.
class ExternalData {
 public:
  using InMemory = std::map<std::string, std::span<const std::byte>>;

  /// `model` is empty for a model in memory, which can have no other files than those `in_memory`.
  explicit ExternalData(std::filesystem::path model, InMemory in_memory = {})
      : model_(std::move(model)), in_memory_(std::move(in_memory)) {}

  /// The tensor at `offset` of the file that the model calls `location`, which must lie in its
  /// folder. It is read only once its elements are needed, so a check of a large model is cheap.
  /// Throws a `LoadError`, and so may that read.
  HostTensor Find(const std::string& location, uint64_t offset, DType dtype, const Dims& dims);
  /// Reads all that was found, which needs no file from then on. Throws a `LoadError`.
  void ReadAll() const;

 private:
  std::filesystem::path model_;
  InMemory in_memory_;
  /// When each file had last been written, as the load first saw it.
  std::map<std::filesystem::path, std::filesystem::file_time_type> versions_;
  /// In the order of the files. Tied weights name one range, and share one copy.
  std::map<std::tuple<std::filesystem::path, uint64_t, DType, int64_t>, HostTensor> tensors_;
};

}  // namespace radeonml::frontend
