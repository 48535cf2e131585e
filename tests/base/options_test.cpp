#include "base/config/options.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "support/refusal.h"

namespace cognate {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

struct Sample {
  std::string kind = "tall";
  int64_t width = 4;
  int64_t heads = 2;
  double rate = 0.5;
  bool shuffle = true;
  std::string note;
  std::vector<std::string> files;
  std::optional<int64_t> steps;
  std::optional<int64_t> epochs;

  Options table() {
    Options options;
    Section model = options.section("model");
    model.add("kind", &kind, "").choices({"tall", "flat"});
    model.add("width", &width, "").range(1, 1e6);
    model.add("heads", &heads, "").range(1).only_for("kind", {"tall"});
    model.check({"heads", "width"}, [this]() -> std::string { return width % heads == 0 ? "" : "does not divide"; });
    Section train = options.section("train");
    train.add("rate", &rate, "");
    train.add("shuffle", &shuffle, "");
    train.add("note", &note, "");
    train.add("files", &files, "");
    train.add("steps", &steps, "");
    train.add("epochs", &epochs, "").instead_of("steps");
    return options;
  }
};

Sample parse(const std::string& yaml, const std::vector<std::string>& settings = {}) {
  Sample sample;
  Options table = sample.table();
  table.read(yaml, "run.yaml");
  for (const std::string& setting : settings) table.set(setting);
  table.validate();
  return sample;
}

std::string problems(const std::string& yaml, const std::vector<std::string>& settings = {}) {
  return test::refusal([&] { parse(yaml, settings); });
}

TEST(Options, TakesDefaultsThenTheFileThenSettings) {
  const Sample sample = parse("model: {width: 8, heads: 8}\ntrain:\n  files: a", {"model.heads=4", "train.shuffle=no"});
  EXPECT_EQ(sample.kind, "tall");
  EXPECT_EQ(sample.width, 8);
  EXPECT_EQ(sample.heads, 4);
  EXPECT_FALSE(sample.shuffle);
  EXPECT_THAT(sample.files, ElementsAre("a"));
  EXPECT_THAT(parse("", {"train.files=[a, b c]"}).files, ElementsAre("a", "b c"));
  EXPECT_THAT(parse("", {"train.files=odd: name #1"}).files, ElementsAre("odd: name #1"));
  EXPECT_EQ(parse("model: {width: 8}", {"model.width=null"}).width, 4);
}

TEST(Options, ReadsNumbersAsPeopleWriteThem) {
  EXPECT_EQ(parse("model: {width: 5_000}").width, 5000);
  EXPECT_EQ(parse("model: {width: 1e3}").width, 1000);
  EXPECT_EQ(parse("train: {rate: 1e-4}").rate, 1e-4);
  for (const std::string bad : {"1.5", "ten", "0", "''", "[1]", ".nan", "99999999999999999999"}) {
    EXPECT_THAT(problems("model: {width: " + bad + "}"), HasSubstr("it takes a whole number from 1 to 1000000"));
  }
}

TEST(Options, ReadsFilesAsEditorsSaveThem) {
  EXPECT_EQ(parse("\xef\xbb\xbfmodel:\r\n\r\n  width: 6\r\n").width, 6);
  EXPECT_EQ(parse("train: {note: caf\xe9}").note, "café");
}

TEST(Options, ReportsEveryProblemInLineOrder) {
  EXPECT_EQ(problems("model:\n  heads: 3\n  widht: 8\ntrain:\n  rate: fast\n  width: 2\ntrian: {}\n", {"rate"}),
            "run.yaml:2: does not divide\n"
            "run.yaml:3: unknown key model.widht; did you mean model.width?\n"
            "run.yaml:5: train.rate is fast; it takes a number\n"
            "run.yaml:6: unknown key train.width; did you mean model.width?\n"
            "run.yaml:7: unknown key trian; did you mean train?\n"
            "--set rate: expected key=value, such as train.steps=100");
}

TEST(Options, RefusesKeysThatWouldBeIgnored) {
  EXPECT_THAT(problems("model: {kind: flat,\n heads: 2}"), HasSubstr("run.yaml:2: model.heads does not apply"));
  EXPECT_THAT(problems("model:\n  width: 2\n  width: 4"), HasSubstr("run.yaml:3: model.width is given twice"));
  EXPECT_THAT(problems("train: {steps: 1, epochs: 1}"), HasSubstr("both given"));
}

TEST(Options, ASettingReplacesItsAlternativeFromTheFile) {
  const Sample by_epochs = parse("train: {steps: 5}", {"train.epochs=2"});
  EXPECT_EQ(by_epochs.steps, std::nullopt);
  EXPECT_EQ(by_epochs.epochs, 2);
  EXPECT_EQ(parse("train: {epochs: 5}", {"train.steps=2"}).epochs, std::nullopt);
  EXPECT_EQ(parse("train: {steps: auto, epochs: 5}").epochs, 5);
}

TEST(Options, ANullSettingRestoresAWholeSection) {
  EXPECT_EQ(parse("train: {epochs: 5}", {"train=null"}).epochs, std::nullopt);
}

TEST(Options, TakesLinesThatEndInCarriageReturns) { EXPECT_EQ(parse("train:\r  epochs: 5\r").epochs, 5); }

TEST(Options, RefusesWhatIsNotAConfig) {
  EXPECT_THAT(problems("model:\n  width: [1\n"), AllOf(HasSubstr("run.yaml:"), HasSubstr("not valid YAML")));
  EXPECT_THAT(problems("- a\n- b"), HasSubstr("must hold keys"));
  EXPECT_THAT(problems("model: " + std::string(100'000, '[')), HasSubstr("run.yaml:1"));
}

TEST(Options, TheResolvedFileReadsBackExactly) {
  EXPECT_TRUE(rc::check([](double rate, bool shuffle) {
    const auto note = *rc::gen::container<std::string>(rc::gen::inRange<char>(1, 127));
    Sample sample;
    sample.rate = rate;
    sample.note = note;
    sample.shuffle = shuffle;
    sample.epochs = 3;
    const Sample again = parse(sample.table().to_yaml());
    RC_ASSERT(again.rate == rate && again.note == note && again.shuffle == shuffle && again.epochs == 3);
  }));
}

}  // namespace
}  // namespace cognate
