#include "base/system/cgroups.h"

#include <doctest/doctest.h>

#include "cli/temporary_folder.h"

namespace radeonml::system {
namespace {

struct Machine : testing::TemporaryFolder {
  std::filesystem::path root = Path();
};

TEST_CASE_FIXTURE(Machine, "a group's limits are the lowest on the way down to it") {
  Write("proc/self/cgroup", "0::/farm/job\n");
  Write("sys/fs/cgroup/farm/cpu.max", "250000 100000\n");
  Write("sys/fs/cgroup/farm/memory.max", "max\n");
  Write("sys/fs/cgroup/farm/job/cpu.max", "max 100000\n");
  Write("sys/fs/cgroup/farm/job/memory.max", "8589934592\n");
  Write("sys/fs/cgroup/farm/other/cpu.max", "100000 100000\n");
  CHECK(ReadCgroupLimits(root).cores == 2.5);
  CHECK(ReadCgroupLimits(root).memory_bytes == uint64_t{8} << 30U);
}

TEST_CASE_FIXTURE(Machine, "a container of version 1 sees its own group at the top") {
  Write("proc/self/cgroup", "5:cpuset:/docker/a\n4:cpu,cpuacct:/docker/a\n3:memory:/docker/a\n");
  Write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "400000\n");
  Write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  Write("sys/fs/cgroup/memory/memory.limit_in_bytes", "1000\n");
  CHECK(ReadCgroupLimits(root).cores == 4);
  CHECK(ReadCgroupLimits(root).memory_bytes == 1000);
  Write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  CHECK_FALSE(ReadCgroupLimits(root).cores);
}

TEST_CASE_FIXTURE(Machine, "without groups there are no limits") {
  CHECK_FALSE(ReadCgroupLimits(root).cores);
  CHECK_FALSE(ReadCgroupLimits(root).memory_bytes);
}

}  // namespace
}  // namespace radeonml::system
