#include "device/vulkan/batches.h"

#include <doctest/doctest.h>

#include "device/support.h"

namespace radeonml::device::vulkan {
namespace {

/// Each dispatch as "launch:width x first row + rows", after "!" if it waits. "|" ends a batch.
std::string Cut(const std::vector<Launch>& launches) {
  std::string text;
  for (const Batch& batch : CutIntoBatches(launches, 100)) {
    for (const Dispatch& d : batch) {
      text +=
          fmt::format("{}{}:{}x{}+{} ", d.waits ? "!" : "", d.launch, d.width, d.first_row, d.rows);
    }
    text += "|";
  }
  return text;
}

TEST_CASE("launches share a submission until their work fills it") {
  const Launch launch{.groups = 5, .work = 40};
  CHECK(Cut({launch, launch, launch}) == "!0:5x0+1 !1:5x0+1 |!2:5x0+1 |");
}

TEST_CASE("one launch with too much work is spread over submissions") {
  CHECK(Cut({{.groups = 30, .work = 250}}) == "!0:10x0+1 |0:10x1+1 |0:10x2+1 |");
  CHECK(Cut({{.groups = 2, .work = 1e30}}) == "!0:1x0+1 |0:1x1+1 |");
}

TEST_CASE("a launch past 65,535 groups folds into equal rows") {
  CHECK(Cut({{.groups = 65535}, {.groups = 65537}}) == "!0:65535x0+1 !1:32769x0+2 |");
  CHECK(Cut({{.groups = 65535U * 65535U}}) == "!0:65535x0+65535 |");
  testing::CheckFails(Status::kOutOfMemory, "too large", [] { Cut({{.groups = UINT32_MAX}}); });
}

TEST_CASE("an empty launch is dropped, but not its wait") {
  const Launch eager{.groups = 1, .waits = false};
  CHECK(Cut({eager, {.groups = 0}, eager, eager}) == "0:1x0+1 !2:1x0+1 3:1x0+1 |");
  CHECK(Cut({{.groups = 0}}).empty());
}

}  // namespace
}  // namespace radeonml::device::vulkan
