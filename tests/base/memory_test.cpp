#include "base/memory.h"

#include <gtest/gtest.h>

#include "support/scratch.h"

namespace cognate {
namespace {

TEST(Bytes, TakeDecimalAndBinaryUnits) {
  EXPECT_EQ(parse_bytes("1.5GB"), 1'500'000'000);
  EXPECT_EQ(parse_bytes("11 GiB"), int64_t{11} << 30);
  EXPECT_EQ(parse_bytes("800mb"), 800'000'000);
  EXPECT_EQ(parse_bytes("2e9"), 2'000'000'000);
  for (const char* wrong : {"", "GB", "-1GB", "1.5GBs", "nan", "1e30", "1,5GB"})
    EXPECT_FALSE(parse_bytes(wrong)) << wrong;
}

TEST(AvailableMemory, IsTheLeastThatTheSystemAndEachCgroupLeave) {
  const test::Scratch root;
  root.write("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:    8000 kB\n");
  EXPECT_EQ(available_bytes(root.path()), 8000 * 1024);

  root.write("proc/self/cgroup", "0::/job/step\n");
  root.write("sys/fs/cgroup/job/step/memory.max", "max\n");
  root.write("sys/fs/cgroup/job/memory.max", "5000\n");
  root.write("sys/fs/cgroup/job/memory.current", "3000\n");
  root.write("sys/fs/cgroup/job/memory.stat", "anon 1000\ninactive_file 1500\nactive_file 500\n");
  EXPECT_EQ(available_bytes(root.path()), 4000);

  root.write("proc/self/cgroup", "5:cpu:/other\n4:memory:/docker/abc\n");
  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "700\n");
  root.write("sys/fs/cgroup/memory/memory.usage_in_bytes", "200\n");
  EXPECT_EQ(available_bytes(root.path()), 500);
}

}  // namespace
}  // namespace cognate
