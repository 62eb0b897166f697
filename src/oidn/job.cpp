#include "oidn/job.h"

#include <utility>

namespace radeonml::oidn {

Job::Job(Engine& engine, Work work, const Progress& progress)
    : work_(std::move(work)), progress_(progress) {
  const auto place = [&](Image& image) {
    tensors_.push_back(engine.Place(image.layout, image.memory.data, image.bytes));
  };
  place(work_.main);
  place(work_.output);
  if (work_.albedo) place(*work_.albedo);
  if (work_.normal) place(*work_.normal);
}

void Job::Run() const {
  rml_frame frame = Frame();
  Progress progress = progress_;
  if (progress.function != nullptr) {
    frame.user_data = &progress;
    frame.progress = [](double fraction, void* user_data) {
      const auto& [function, user] = *static_cast<Progress*>(user_data);
      try {
        return function(user, fraction) ? RML_TRUE : RML_FALSE;
      } catch (...) {
        return RML_FALSE;
      }
    };
  }
  cli::Check(rmlRunFilter(*work_.denoiser, &frame));
}

bool Job::CanBeSubmitted() const {
  const auto is_overwritten = [&](const std::optional<Image>& input) {
    return input && input->Overlaps(work_.output);
  };
  return progress_.function == nullptr && !is_overwritten(work_.main) &&
         !is_overwritten(work_.albedo) && !is_overwritten(work_.normal);
}

rml_run Job::Submit() const {
  const rml_frame frame = Frame();
  return cli::Get<rml_run>(rmlSubmitFilter, *work_.denoiser, &frame);
}

rml_frame Job::Frame() const {
  rml_frame frame = rmlFrame(&work_.main.layout, work_.albedo ? &work_.albedo->layout : nullptr,
                             work_.normal ? &work_.normal->layout : nullptr, &work_.output.layout);
  frame.exposure = work_.exposure;
  return frame;
}

}  // namespace radeonml::oidn
