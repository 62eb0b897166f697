// oidnDenoise: denoises one image through the drop-in, for programs that run Intel's tool.

#include <exception>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "base/system/system.h"
#include "cli/files.h"
#include "cli/output.h"
#include "oidn/program/arguments.h"
#include "oidn/program/pixels.h"

namespace radeonml::oidn {
namespace {

using cli::Picture;
using DeviceOwner = std::unique_ptr<Device, decltype(&oidnReleaseDevice)>;
using BufferOwner = std::unique_ptr<Buffer, decltype(&oidnReleaseBuffer)>;
using FilterOwner = std::unique_ptr<Filter, decltype(&oidnReleaseFilter)>;

void Check(Device* device) {
  const char* message = nullptr;
  if (oidnGetDeviceError(device, &message) != Code::kNone) throw std::runtime_error(message);
}

DeviceOwner OpenDevice(const Arguments& arguments) {
  DeviceOwner device(arguments.physical_device ? oidnNewDeviceByID(*arguments.physical_device)
                                               : oidnNewDevice(arguments.type),
                     oidnReleaseDevice);
  Check(nullptr);
  oidnSetDeviceInt(device.get(), "verbose", arguments.verbosity);
  oidnSetDeviceInt(device.get(), "numThreads", arguments.threads);
  oidnCommitDevice(device.get());
  Check(device.get());
  return device;
}

/// An image in a buffer of the device's.
class BoundImage {
 public:
  BoundImage(Device* device, Picture picture, Storage storage)
      : picture_(std::move(picture)),
        buffer_(oidnNewBufferWithStorage(device, picture_.pixels.size(), storage),
                oidnReleaseBuffer) {
    Check(device);
  }

  const Picture& picture() const { return picture_; }
  void Bind(Filter* filter, const char* name) const {
    const int half = picture_.format.type == RML_ELEMENT_FLOAT16 ? kHalfFormats : 0;
    oidnSetFilterImage(filter, name, buffer_.get(), half + picture_.format.channels, picture_.width,
                       picture_.height, 0, 0, 0);
  }
  void Upload() const {
    oidnWriteBuffer(buffer_.get(), 0, picture_.pixels.size(), picture_.pixels.data());
  }
  Picture Downloaded() const {
    Picture copy = picture_;
    oidnReadBuffer(buffer_.get(), 0, copy.pixels.size(), copy.pixels.data());
    return copy;
  }

 private:
  Picture picture_;
  BufferOwner buffer_;
};

void SetParameters(Filter* filter, const Arguments& arguments) {
  if (arguments.filter == "RT") {
    oidnSetFilterBool(filter, "hdr", arguments.is_hdr);
    oidnSetFilterBool(filter, "srgb", arguments.is_srgb);
    oidnSetFilterBool(filter, "cleanAux", arguments.has_clean_guides);
  } else {
    oidnSetFilterBool(filter, "directional", arguments.is_directional);
  }
  if (arguments.input_scale) oidnSetFilterFloat(filter, "inputScale", *arguments.input_scale);
  oidnSetFilterInt(filter, "quality", static_cast<int>(arguments.quality));
  oidnSetFilterInt(filter, "maxMemoryMB", arguments.max_mebibytes);
}

Picture Denoised(const Arguments& arguments) {
  const DeviceOwner owner = OpenDevice(arguments);
  Device* device = owner.get();
  const FilterOwner filter(oidnNewFilter(device, arguments.filter.c_str()), oidnReleaseFilter);
  Check(device);
  std::vector<BoundImage> inputs;
  const auto add = [&](const std::filesystem::path& path, std::optional<cli::Guide> guide) {
    if (path.empty()) return;
    inputs.emplace_back(device, ReadPixels(path, arguments.is_half, guide), arguments.storage)
        .Bind(filter.get(), guide ? cli::NameOf(*guide) : "color");
  };
  add(arguments.color, std::nullopt);
  add(arguments.albedo, cli::Guide::kAlbedo);
  add(arguments.normal, cli::Guide::kNormal);
  if (inputs.empty())
    throw std::runtime_error("there is no input: give --hdr, --ldr, --dir, --alb or --nrm");
  std::optional<BoundImage> apart;
  if (!arguments.is_in_place) apart.emplace(device, inputs[0].picture(), arguments.storage);
  const BoundImage& output = apart ? *apart : inputs[0];
  output.Bind(filter.get(), "output");

  SetParameters(filter.get(), arguments);
  std::string weights = arguments.weights.empty() ? "" : cli::ReadFile(arguments.weights);
  if (weights.empty() && !arguments.weights.empty())
    throw std::runtime_error("the file of weights is empty");
  oidnSetSharedFilterData(filter.get(), "weights", weights.data(), weights.size());
  oidnCommitFilter(filter.get());
  Check(device);
  for (int run = 0; run < arguments.runs; ++run) {
    for (const BoundImage& input : inputs) input.Upload();
    const cli::Stopwatch stopwatch;
    oidnExecuteFilter(filter.get());
    Check(device);
    cli::PrintLine("Denoised {}x{}: msec={:.1f}", output.picture().width, output.picture().height,
                   stopwatch.Milliseconds());
  }
  Picture result = output.Downloaded();
  Check(device);
  return result;
}

void Run(const Arguments& arguments) {
  if (arguments.lists_devices) {
    for (int id = 0; id < oidnGetNumPhysicalDevices(); ++id)
      cli::PrintLine("Device {}: {}", id, oidnGetPhysicalDeviceString(id, "name"));
    return Check(nullptr);
  }
  if (!arguments.output.empty()) CheckOutputName(arguments.output);
  const Picture result = Denoised(arguments);
  if (!arguments.output.empty()) WritePixels(arguments.output, result);
  if (arguments.reference.empty()) return;
  const double error = ErrorOf(result, ReadPixels(arguments.reference, /*as_half=*/false));
  cli::PrintLine("Error against the reference: {:.3g}", error);
  if (!(error <= arguments.most_error))
    throw std::runtime_error("the result does not match the reference");
}

}  // namespace
}  // namespace radeonml::oidn

int main(int argc, char** argv) {
  using namespace radeonml;
  try {
    system::UseUtf8Paths();
    rmlSetLoggingEnabled(RML_FALSE);
    if (const auto arguments = oidn::ParseArguments(argc, argv)) oidn::Run(*arguments);
    return 0;
  } catch (const std::exception& error) {
    cli::PrintAsLine(std::string("Error: ") + error.what(), cli::Stream::kError);
    return 1;
  }
}
