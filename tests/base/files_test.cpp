#include "base/files.h"

#include <fcntl.h>
#include <gmock/gmock.h>

#include "base/hash.h"
#include "support/refusal.h"
#include "support/scratch.h"

namespace cognate {
namespace {

using testing::HasSubstr;

TEST(Files, AStagedFileReplacesItsTargetOnlyOnCommit) {
  const test::Scratch scratch;
  const fs::path target = scratch.write("out", "old");
  {
    const Staged abandoned(target);
    write_new_file(abandoned.path(), "new");
  }
  EXPECT_EQ(read_file(target, 10), "old");
  write_file_atomically(target, "new");
  EXPECT_EQ(read_file(target, 10), "new");
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch.path()), {}), 1);
}

TEST(Files, ALockExcludesOthersUntilItEnds) {
  const test::Scratch scratch;
  File waiting(scratch.write("lock", ""), O_RDWR);
  {
    File holder(waiting.path(), O_RDWR);
    EXPECT_TRUE(holder.try_lock());
    EXPECT_FALSE(waiting.try_lock());
  }
  EXPECT_TRUE(waiting.try_lock());
}

TEST(Files, RefusesWhatIsMissingOrTooLarge) {
  const test::Scratch scratch;
  EXPECT_THAT(test::refusal([&] { read_file(scratch.path() / "none", 10); }), HasSubstr("none: cannot open"));
  EXPECT_THAT(test::refusal([&] { read_file(scratch.write("big", "123"), 2); }), HasSubstr("over the limit"));
}

TEST(Files, TheChecksumIsXxh3) {
  const test::Scratch scratch;
  EXPECT_EQ(to_hex(hash_file(scratch.write("empty", ""))), "2d06800538d394c2");  // the published value
  const std::string large(200'000, 'x');
  EXPECT_EQ(hash_file(scratch.write("large", large)), hash_bytes(large));
}

}  // namespace
}  // namespace cognate
