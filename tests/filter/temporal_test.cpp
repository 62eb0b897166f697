// Histories and windows, through the C interface.

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <deque>
#include <limits>
#include <random>
#include <vector>

#include "filter/support.h"

namespace radeonml::testing {
namespace {

/// A noisy frame of a chequered wall, lit in stripes, which moves right by `speed` pixels a frame.
class Picture {
 public:
  explicit Picture(int time, float speed = 2, uint32_t width = 45, uint32_t height = 30) {
    std::mt19937 random(time + 100);
    std::gamma_distribution<float> noise(3, 1.F / 3);
    for (uint32_t y = 0; y < height; ++y) {
      for (uint32_t x = 0; x < width; ++x) {
        const float u = static_cast<float>(x + 400) - speed * static_cast<float>(time);
        const float paint = (static_cast<uint32_t>(u) / 7 + y / 5) % 2 == 0 ? 0.3F : 0.8F;
        truth.insert(truth.end(), 3, paint * (0.4F + 0.2F * std::sin(u + static_cast<float>(y))));
        color.insert(color.end(), 3, truth.back() * noise(random));
        albedo_.insert(albedo_.end(), 3, paint);
        normal_.insert(normal_.end(), {0, 0, 1});
        motion.insert(motion.end(), {-speed, 0});
      }
    }
    depth.assign(motion.size() / 2, 5);
    output.resize(color.size());
    const auto image = [&](Floats& values) {
      const auto channels = static_cast<uint32_t>(values.size() / depth.size());
      return &images.emplace_back(rmlImage(width, height, channels, values.data()));
    };
    frame = rmlFrame(image(color), nullptr, nullptr, nullptr);
    frame.albedo = image(albedo_);
    frame.normal = image(normal_);
    frame.motion = image(motion);
    frame.depth = image(depth);
    frame.output = image(output);
  }
  Picture(const Picture&) = delete;
  Picture& operator=(const Picture&) = delete;

  Floats Through(const rml::Filter& filter) const {
    filter.Run(frame);
    return output;
  }

  double Psnr() const {
    double sum = 0;
    for (size_t i = 0; i < truth.size(); ++i) sum += std::pow(output[i] - truth[i], 2);
    return -10 * std::log10(sum / static_cast<double>(truth.size()));
  }

  Floats truth, color, motion, depth, output;
  std::deque<rml_image> images;
  rml_frame frame{};

 private:
  Floats albedo_, normal_;
};

rml::Filter Create(uint64_t flags, uint64_t cap = 0) {
  return Denoiser({.max_memory_bytes = cap, .flags = flags, .quality = RML_QUALITY_FAST});
}

struct WithHistory {
  rml::Filter viewport = Create(RML_FILTER_HISTORY);
};

/// The last of the frames from 0 to `last`, after `change` has had each.
template <typename Change>
Floats AfterHistory(const rml::Filter& filter, int last, const Change& change,
                    double* psnr = nullptr) {
  Floats result;
  for (int time = 0; time <= last; ++time) {
    Picture picture(time);
    picture.frame.reset = time == 0 ? RML_TRUE : RML_FALSE;
    change(picture);
    result = picture.Through(filter);
    if (psnr != nullptr) *psnr = picture.Psnr();
  }
  return result;
}

void Unchanged(Picture& /*picture*/) {}
void Reset(Picture& picture) { picture.frame.reset = RML_TRUE; }

TEST_CASE_FIXTURE(WithHistory,
                  "a history improves a moving picture, and a reset gives the frame alone") {
  double together = 0;
  double alone = 0;
  AfterHistory(viewport, 5, Unchanged, &together);
  const Floats reset = AfterHistory(viewport, 5, Reset, &alone);
  CHECK(together > alone + 1);
  Picture still(5);
  still.frame.motion = still.frame.depth = nullptr;
  CHECK(LargestDifference(reset, still.Through(Create(0))) < 2e-3);
}

TEST_CASE_FIXTURE(WithHistory, "the motion's scale takes a renderer's signs and units") {
  const Floats scaled = AfterHistory(viewport, 2, [](Picture& picture) {
    for (float& value : picture.motion) value /= -64;
    picture.frame.motion_scale[0] = picture.frame.motion_scale[1] = -64;
  });
  CHECK((scaled == AfterHistory(viewport, 2, Unchanged)));
}

TEST_CASE_FIXTURE(WithHistory, "values that are not finite leave nothing in a history") {
  for (const float bad : {std::numeric_limits<float>::quiet_NaN(),
                          std::numeric_limits<float>::infinity(), 3e38F, -3e38F}) {
    CAPTURE(bad);
    int time = 0;
    const Floats result = AfterHistory(viewport, 4, [&](Picture& picture) {
      if (time++ == 1) picture.color[1500] = picture.motion[900] = picture.depth[700] = bad;
    });
    CHECK(std::ranges::all_of(result, [](float x) { return x >= -1e-3F && x < 2; }));
  }
}

TEST_CASE_FIXTURE(WithHistory, "a black part of the picture gets no negative light") {
  const Floats result = AfterHistory(viewport, 3, [](Picture& picture) {
    for (size_t i = 0; i < picture.color.size(); ++i) picture.color[i] *= i % 135 < 60 ? 0 : 50;
  });
  CHECK(std::ranges::min(result) >= 0);
}

TEST_CASE_FIXTURE(WithHistory, "a light that goes out before a still camera leaves no ghost") {
  constexpr int kDarkFrame = 12;
  for (const bool has_depth : {true, false}) {
    CAPTURE(has_depth);
    double light = 0;
    double truth = 0;
    for (int time = 0; time <= kDarkFrame; ++time) {
      Picture picture(time, 0);
      const auto is_in_pool = [](size_t i) { return i % 135 > 30 && i % 135 < 105; };
      for (size_t i = 0; i < picture.color.size(); ++i)
        picture.color[i] *= is_in_pool(i) && time < kDarkFrame ? 2 : 1;
      if (!has_depth) picture.frame.depth = nullptr;
      picture.Through(viewport);
      for (size_t i = 0; time == kDarkFrame && i < picture.truth.size(); ++i) {
        light += is_in_pool(i) ? picture.output[i] : 0;
        truth += is_in_pool(i) ? picture.truth[i] : 0;
      }
    }
    CHECK(light < 1.1 * truth);
  }
}

TEST_CASE_FIXTURE(WithHistory, "a history of negative light gives a result in range") {
  // Wide gamuts and sharp pixel filters give such colours.
  const Floats result = AfterHistory(viewport, 8, [](Picture& picture) {
    for (size_t i = 0; i < picture.color.size(); i += 3) picture.color[i] *= i % 2 == 0 ? -1 : 1;
  });
  CHECK(std::ranges::all_of(result, [](float x) { return x >= -1e-3F && x < 2; }));
}

TEST_CASE_FIXTURE(WithHistory, "the hard edges of a lamp do not overshoot far") {
  constexpr float kLamp = 1e4F;
  const Floats result = AfterHistory(viewport, 3, [](Picture& picture) {
    for (size_t i = 0; i < picture.color.size(); ++i)
      picture.color[i] = picture.truth[i] > 0.35F ? kLamp : 0;
  });
  CHECK(std::ranges::max(result) < 2 * kLamp);
}

TEST_CASE_FIXTURE(WithHistory, "a cancelled frame, or another size, drops the history") {
  const Floats alone = AfterHistory(viewport, 2, Reset);
  AfterHistory(viewport, 1, Unchanged);
  SUBCASE("cancelled") {
    const auto stops_midway = [](double fraction) { return fraction == 0; };
    CHECK_THROWS(viewport.Run(Picture(2).frame, stops_midway));
  }
  SUBCASE("resized") { Picture(2, 2, 50, 33).Through(viewport); }
  CHECK((Picture(2).Through(viewport) == alone));
}

TEST_CASE_FIXTURE(WithHistory, "steady frames allocate and compile nothing") {
  const auto work = [] {
    const auto counters = cli::Get<rml_counters>(rmlGetContextCounters, SharedContext());
    return counters.allocations + counters.compilations + counters.plans;
  };
  AfterHistory(viewport, 0, Unchanged);
  const uint64_t before = work();
  AfterHistory(viewport, 2, Unchanged);
  CHECK(work() == before);
}

TEST_CASE_FIXTURE(WithHistory, "the measured exposure lags, where a given one does not") {
  // Vectors that lead out of the frame leave nothing of the history but its exposure.
  const auto after = [&](float brightness, float exposure) {
    int time = 0;
    return AfterHistory(viewport, 1, [&](Picture& picture) {
      std::ranges::fill(picture.motion, 1000);
      for (float& value : picture.color) value *= time == 0 ? brightness : 1;
      picture.frame.exposure = exposure;
      ++time;
    });
  };
  CHECK(LargestDifference(after(2, 0), after(1, 0)) > 1e-3);
  CHECK((after(2, 1) == after(1, 1)));
  CHECK((after(100, 0) == after(10000, 0)));
}

TEST_CASE("tiles give the whole frame's result, though vectors lead from one to another") {
  const auto last_of = [](const rml::Filter& filter, bool is_window) {
    const Picture before(0, 40, 600, 20);
    Picture now(1, 40, 600, 20);
    if (!is_window) before.Through(filter);
    now.frame.num_earlier = is_window ? 1 : 0;
    now.frame.earlier = &before.frame;
    return now.Through(filter);
  };
  for (const uint64_t flag : {RML_FILTER_HISTORY, RML_FILTER_WINDOW}) {
    const rml::Filter whole = Create(flag);
    const Floats wanted = last_of(whole, flag == RML_FILTER_WINDOW);
    const uint64_t cap = whole.Info().device_bytes;
    const rml::Filter tiled = Create(flag, cap);
    CHECK(LargestDifference(last_of(tiled, flag == RML_FILTER_WINDOW), wanted) < 2e-3);
    CHECK(tiled.Info().num_tiles > 1);
    CHECK(tiled.Info().device_bytes <= cap);
  }
}

TEST_CASE("a window looks both ways, and keeps nothing") {
  const rml::Filter filter = Create(RML_FILTER_WINDOW);
  std::deque<Picture> pictures;
  for (int time = 0; time < 5; ++time) pictures.emplace_back(time);
  const std::vector earlier = {pictures[1].frame, pictures[0].frame};
  const std::vector later = {pictures[3].frame, pictures[4].frame};
  Picture& middle = pictures[2];
  middle.frame.earlier = earlier.data();
  middle.frame.later = later.data();
  const auto psnr = [&](size_t before, size_t after) {
    middle.frame.num_earlier = before;
    middle.frame.num_later = after;
    middle.Through(filter);
    return middle.Psnr();
  };
  const double alone = psnr(0, 0);
  const double one_way = std::max(psnr(2, 0), psnr(0, 2));
  CHECK(std::min(psnr(2, 0), psnr(0, 2)) > alone + 1);
  CHECK(psnr(2, 2) > one_way + 0.5);
  CHECK(psnr(0, 0) == alone);
}

TEST_CASE("a temporal frame that will not do is refused with the cause") {
  Picture picture(1);
  Picture other(0);
  picture.frame.num_earlier = 1;
  picture.frame.earlier = &other.frame;
  uint64_t flags = RML_FILTER_WINDOW;
  Strings words;
  SUBCASE("no flag") {
    flags = 0;
    words = {"RML_FILTER_HISTORY", "motion"};
  }
  SUBCASE("neighbours of a history") {
    flags = RML_FILTER_HISTORY;
    words = {"RML_FILTER_WINDOW"};
  }
  SUBCASE("no array") {
    picture.frame.earlier = nullptr;
    words = {"frame->earlier[0]"};
  }
  SUBCASE("another size") {
    other.images[0].width = 44;
    words = {"earlier[0] colour", "44x30"};
  }
  SUBCASE("a missing guide") {
    other.frame.normal = nullptr;
    words = {"earlier[0] normal"};
  }
  SUBCASE("one channel of motion") {
    picture.frame.motion = picture.frame.depth;
    words = {"two channels"};
  }
  SUBCASE("a region") {
    picture.frame.region = {0, 0, 4, 4};
    words = {"region"};
  }
  SUBCASE("the scale") {
    picture.frame.motion_scale[1] = std::numeric_limits<float>::infinity();
    words = {"motion_scale"};
  }
  CheckRefused(rmlRunFilter(Create(flags)(), &picture.frame), RML_ERROR_BAD_PARAMETER, words);
}

}  // namespace
}  // namespace radeonml::testing
