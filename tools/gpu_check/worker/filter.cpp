#include "gpu_check/worker/filter.h"

#include <algorithm>
#include <string>

#include "cli/values.h"
#include "gpu_check/worker/pixels.h"

namespace radeonml::gpu_check {
namespace {

auto OpenFilter(rml_context context, const Json& frame) {
  const std::string model = frame.at("model");
  const rml_filter_options options{sizeof options, model.empty() ? nullptr : model.c_str()};
  const auto create = frame.at("filter") == "upscaler" ? rmlCreateUpscaler : rmlCreateDenoiser;
  return cli::Owner<rml_filter, rmlReleaseFilter>::From(create, context, &options);
}

rml_image ImageOf(rml_tensor tensor, uint32_t width, uint32_t height) {
  return {.struct_size = sizeof(rml_image), .width = width, .height = height, .tensor = tensor};
}

}  // namespace

Filter::Filter(const Json& job, uint64_t flags)
    : context_(OpenDevice(job, flags)),
      filter_(OpenFilter(context_, job.at("frame"))),
      width_(job.at("frame").at("width")),
      height_(job.at("frame").at("height")),
      scale_(Info().scale) {}

Filter::Inputs Filter::MakeUpInputs(uint32_t seed) const {
  const Pixels pixels = MakeUpPixels(width_ / scale_, height_ / scale_, seed);
  return {cli::Upload(context_, pixels.color), cli::Upload(context_, pixels.albedo),
          cli::Upload(context_, pixels.normal)};
}

cli::TensorHandle Filter::BlankOutput() const {
  const HostTensor blank = BlankImage(width_, height_);
  const rml_value_info info{.struct_size = sizeof info,
                            .element_type = RML_ELEMENT_FLOAT32,
                            .rank = std::ssize(blank.dims()),
                            .dims = blank.dims().data()};
  auto tensor =
      cli::TensorHandle::From(rmlCreateTensorEx, context_, &info, RML_ACCESS_MODE_READ_WRITE);
  void* data = nullptr;
  cli::Check(rmlMapTensor(tensor, &data, nullptr));
  std::ranges::copy(blank.bytes(), static_cast<std::byte*>(data));
  cli::Check(rmlUnmapTensor(tensor, data));
  return tensor;
}

template <typename Function>
auto Filter::WithFrame(const Inputs& inputs, rml_tensor output, const Function& function) const {
  const rml_image color = ImageOf(inputs[0], width_ / scale_, height_ / scale_);
  const rml_image albedo = ImageOf(inputs[1], color.width, color.height);
  const rml_image normal = ImageOf(inputs[2], color.width, color.height);
  const rml_image result = ImageOf(output, width_, height_);
  const rml_frame frame{sizeof frame, &color, &albedo, &normal, &result};
  return function(&frame);
}

void Filter::Run(const Inputs& inputs, rml_tensor output) const {
  WithFrame(inputs, output,
            [&](const rml_frame* frame) { cli::Check(rmlRunFilter(filter_, frame)); });
}

RunHandle Filter::Submit(const Inputs& inputs, rml_tensor output) const {
  return WithFrame(inputs, output, [&](const rml_frame* frame) {
    return RunHandle::From(rmlSubmitFilter, filter_, frame);
  });
}

}  // namespace radeonml::gpu_check
