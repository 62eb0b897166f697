#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "oidn/device.h"
#include "oidn/settings.h"

namespace radeonml::oidn {

/// Setting a parameter that it lacks only warns, and getting one throws.
class Filter : public Counted {
 public:
  Filter(Device& device, std::string_view type);

  Device& device() const { return *device_; }

  void SetImage(std::string_view name, std::optional<Image> image);
  /// Without `data`, it only notes that the contents have changed.
  void SetData(std::string_view name, std::optional<std::span<const std::byte>> data);
  void SetInt(std::string_view name, int value);
  int GetInt(std::string_view name);
  void SetFloat(std::string_view name, float value);
  float GetFloat(std::string_view name) const;
  void SetProgress(const Job::Progress& progress) { progress_ = progress; }

  /// It makes a new denoiser only if more than the images' places, sizes or formats has changed.
  void Commit();
  /// Null for images with no pixels.
  std::shared_ptr<const Job> NewJob() const;

 private:
  /// Null if this type of filter has no such flag.
  bool* Flag(std::string_view name);
  void CheckOwnWeights() const;

  Reference<Device> device_;
  Settings settings_;
  Job::Progress progress_;
  bool is_committed_ = false;
  std::shared_ptr<const FilterHandle> denoiser_;
  rml_filter_options denoiser_options_{};
};

}  // namespace radeonml::oidn
