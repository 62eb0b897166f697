#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <vector>

#include "cli/images/frame_source.h"

namespace radeonml::cli {

/// A frame, and the neighbours that it is filtered with.
struct Neighbourhood {
  struct Member {
    FrameSource* source;
    std::vector<std::array<float, 2>> motion_scales;  ///< For each batch.
  };

  Member own;
  /// The nearest come first.
  std::vector<Member> earlier;
  std::vector<Member> later;
  Notes notes;  ///< On what ends it early.
};

/// Holds the frames around the one that is being filtered, so that each is read once. A
/// neighbourhood depends on the files alone, and not on which frames came before.
class Window {
 public:
  Window(const Sequence& sequence, const FilterOptions& options, const rml_filter_info& model)
      : frames_(sequence.frames), options_(options), model_(model) {}

  /// It is valid until the next call. Throws if the frame itself cannot be read.
  Neighbourhood Around(size_t frame);

 private:
  /// How a frame follows the one before it.
  struct Link {
    bool holds = false;
    std::vector<std::array<float, 2>> motion_scales;
    Notes notes;
  };

  FrameSource& Source(size_t frame);
  const Link& LinkTo(size_t frame);
  Link NewLink(size_t frame);
  Neighbourhood::Member MemberOf(size_t frame, bool follows_another);

  const std::vector<FrameFiles>& frames_;
  const FilterOptions& options_;
  rml_filter_info model_;
  std::map<size_t, FrameSource> sources_;
  std::map<size_t, Link> links_;
};

}  // namespace radeonml::cli
