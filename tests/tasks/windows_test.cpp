#include "tasks/generation/windows.h"

#include <gmock/gmock.h>

namespace cognate::tasks {
namespace {

/// For a model whose tokens are bytes.
NameWindows windows_of(const augment::Obfuscation& hidden, size_t length) {
  return {hidden, static_cast<int64_t>(length), [length](std::string_view text) { return text.size() <= length; }};
}

TEST(NameWindows, CodeThatOnlyLooksLikeAPlaceholderDoesNotShowIt) {
  const auto hidden = augment::find_placeholders("func(0); envVar[1]; VAR_0; FUNC_0(VAR_1);", "javascript");
  EXPECT_THAT(windows_of(hidden, 25).shown_in(hidden.code), testing::ElementsAre(true, false, false));
  EXPECT_THAT(windows_of(hidden, 24).shown_in(hidden.code), testing::Each(false));
}

TEST(NameWindows, EachNameHasAWindowOfBoundedSizeThatShowsIt) {
  constexpr size_t kNames = 40;
  for (uint64_t seed = 0; seed < 20; ++seed) {
    Random random(seed);
    std::string code;
    for (size_t name = 0; name < kNames; ++name)
      code += "wait('" + std::string(random.below(300), '*') + "', VAR_" + std::to_string(name) + ");\n";
    const auto hidden = augment::find_placeholders(code, "javascript");
    const size_t length = 6 + random.below(60);
    const NameWindows windows = windows_of(hidden, length);
    for (size_t name = 0; name < kNames; ++name) {
      const std::string_view window = windows.around(name);
      EXPECT_THAT(std::string(window.substr(0, length)), testing::HasSubstr(hidden.names.at(name).placeholder));
      EXPECT_TRUE(windows.shown_in(window)[name]);
      EXPECT_LE(window.size(), 64 * length);
    }
  }
}

}  // namespace
}  // namespace cognate::tasks
