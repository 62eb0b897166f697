// The filters of RadeonML_filter.h as a C++11 class, in the manner of RadeonML.hpp.
//
//   const rml::Context context = rml::CreateDefaultContext();
//   const rml::Filter denoiser = rml::CreateDenoiser(context);
//   const rml_image color = rmlImage(width, height, 4, rgba.data());
//   denoiser.Run(rmlFrame(&color, nullptr, nullptr, &color));
#ifndef RADEONML_FILTER_HPP_
#define RADEONML_FILTER_HPP_

#include <exception>
#include <functional>

#include "RadeonML.hpp"
#include "RadeonML_filter.h"

namespace rml {

class Filter : public details::Owner<rml_filter, rmlReleaseFilter> {
 public:
  using Owner::Owner;

  rml_filter_info Info() const {
    rml_filter_info info{};
    info.struct_size = sizeof info;
    details::Check(rmlGetFilterInfo((*this)(), &info));
    return info;
  }

  void Run(const rml_frame& frame) const { details::Check(rmlRunFilter((*this)(), &frame)); }

  /// `progress` takes the place of the frame's callback, and cancels the run by returning false or
  /// by throwing. Its exception is thrown again from here.
  void Run(rml_frame frame, const std::function<bool(double fraction)>& progress) const {
    struct Relay {
      const std::function<bool(double)>& progress;
      std::exception_ptr error;
    } relay{progress, nullptr};
    frame.user_data = &relay;
    frame.progress = [](double fraction, void* user_data) {
      Relay& own = *static_cast<Relay*>(user_data);
      try {
        return !own.progress || own.progress(fraction) ? RML_TRUE : RML_FALSE;
      } catch (...) {
        own.error = std::current_exception();
        return RML_FALSE;
      }
    };
    const rml_status status = rmlRunFilter((*this)(), &frame);
    if (relay.error) std::rethrow_exception(relay.error);
    details::Check(status);
  }

  void Prepare(const rml_frame& frame) const {
    details::Check(rmlPrepareFilter((*this)(), &frame));
  }
  /// The caller releases `*run`.
  void Submit(const rml_frame& frame, rml_run* run = nullptr) const {
    details::Check(rmlSubmitFilter((*this)(), &frame, run));
  }
};

/// These set the `struct_size` of the options themselves.
inline Filter CreateDenoiser(const Context& context, rml_filter_options options = {}) {
  options.struct_size = sizeof options;
  return Filter(details::Call<rml_filter>(rmlCreateDenoiser, context(), &options));
}

inline Filter CreateUpscaler(const Context& context, rml_filter_options options = {}) {
  options.struct_size = sizeof options;
  return Filter(details::Call<rml_filter>(rmlCreateUpscaler, context(), &options));
}

}  // namespace rml

#endif  // RADEONML_FILTER_HPP_
