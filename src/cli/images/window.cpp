#include "cli/images/window.h"

#include <algorithm>
#include <new>
#include <optional>
#include <ranges>
#include <string>
#include <tuple>

#include "cli/images/continuity.h"

namespace radeonml::cli {
namespace {

auto FormatOf(const rml_image& image) {
  return std::tuple(image.channels, image.type, image.encoding);
}

/// What keeps the library from taking two frames together, if anything does.
std::optional<std::string> Mismatch(FrameSource& earlier, FrameSource& later) {
  if (!std::ranges::equal(earlier.batches, later.batches, [](const Batch& a, const Batch& b) {
        return std::ranges::equal(a.layers, b.layers, {}, &Layer::name, &Layer::name) &&
               std::ranges::equal(std::views::keys(a.guides), std::views::keys(b.guides));
      })) {
    return "the layers or the guides change";
  }
  for (size_t i = 0; i < later.batches.size(); ++i) {
    Batch& a = earlier.batches[i];
    Batch& b = later.batches[i];
    const Rectangle before = a.colors[0].Window();
    const Rectangle after = b.colors[0].Window();
    if (before.width != after.width || before.height != after.height) {
      return fmt::format("the size changes from {}x{} to {}x{}", before.width, before.height,
                         after.width, after.height);
    }
    if (before != after) return "the data window moves";
    const auto color = [](Conversion& layer) { return FormatOf(layer.Input().View()); };
    const auto guide = [](auto& entry) { return FormatOf(entry.second.View()); };
    if (!std::ranges::equal(a.colors, b.colors, {}, color, color) ||
        !std::ranges::equal(a.guides, b.guides, {}, guide, guide)) {
      return "the type of pixel changes";
    }
  }
  return std::nullopt;
}

}  // namespace

Neighbourhood Window::Around(size_t frame) {
  const size_t reach = options_.IsTemporal() ? options_.window : 0;
  std::erase_if(sources_, [&](const auto& entry) { return entry.first + reach < frame; });
  Neighbourhood found{MemberOf(frame, /*follows_another=*/false)};
  const auto holds = [&](size_t later) {
    const Link& link = LinkTo(later);
    found.notes.insert(link.notes.begin(), link.notes.end());
    return link.holds;
  };
  for (size_t at = frame; found.earlier.size() < reach && frames_[at].has_previous && holds(at);
       --at) {
    (at == frame ? found.own : found.earlier.back()) = MemberOf(at, /*follows_another=*/true);
    found.earlier.push_back(MemberOf(at - 1, /*follows_another=*/false));
  }
  for (size_t at = frame; found.later.size() < reach && frames_[at].has_next && holds(at + 1); ++at)
    found.later.push_back(MemberOf(at + 1, /*follows_another=*/true));
  if (reach > 0 && !frames_[frame].has_previous && !frames_[frame].has_next) {
    found.notes.emplace(
        "a frame whose neighbours are not among the images is denoised alone; name the whole shot, "
        "and choose from it with --frames");
  }
  return found;
}

FrameSource& Window::Source(size_t frame) {
  if (const auto found = sources_.find(frame); found != sources_.end()) return found->second;
  FrameSource& source = sources_[frame] = ReadFrame(frames_[frame], options_, model_);
  if (options_.IsTemporal()) source.file.reset();  // It has all the other layers too.
  return source;
}

Neighbourhood::Member Window::MemberOf(size_t frame, bool follows_another) {
  Neighbourhood::Member member{&Source(frame)};
  for (const Batch& batch : member.source->batches)
    member.motion_scales.push_back(batch.motion_scale);
  if (follows_another) member.motion_scales = LinkTo(frame).motion_scales;
  return member;
}

const Window::Link& Window::LinkTo(size_t frame) {
  const auto found = links_.find(frame);
  return found != links_.end() ? found->second : links_[frame] = NewLink(frame);
}

Window::Link Window::NewLink(size_t frame) {
  const auto broken = [&](const std::string& cause) {
    return Link{
        .notes = {fmt::format("{} between {} and {}, so no frame looks across that", cause,
                              frames_[frame - 1].image.string(), frames_[frame].image.string())}};
  };
  try {
    Source(frame - 1);
    Source(frame);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    return {.notes = {fmt::format("its neighbours do without this frame: {}", error.what())}};
  }
  FrameSource& earlier = Source(frame - 1);
  FrameSource& later = Source(frame);
  if (const std::optional<std::string> cause = Mismatch(earlier, later)) return broken(*cause);
  Link link{.holds = true};
  for (size_t i = 0; i < later.batches.size(); ++i) {
    const auto [is_cut, has_wrong_vectors, scale] =
        ContinuityOf(earlier.batches[i], later.batches[i], !options_.motion_scale);
    if (is_cut && i == 0) return broken("there is a cut");
    if (has_wrong_vectors)
      return broken("the motion vectors fit worse than none (see --motion-scale)");
    link.motion_scales.push_back(scale);
    if (scale == later.batches[i].motion_scale) continue;
    link.notes.insert(fmt::format(
        "some motion vectors fit their frames only as with --motion-scale {},{}, and are taken so",
        scale[0], scale[1]));
  }
  return link;
}

}  // namespace radeonml::cli
