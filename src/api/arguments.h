#pragma once

// Checks a job's arguments, and opens what they name.

#include <string>
#include <vector>

#include "cognate/choices.h"
#include "data/discover/file_uses.h"
#include "formats/stored_model.h"
#include "models/decoders/decoder_options.h"

namespace cognate::api {

using Choices = std::vector<std::string>;

extern const Choices kDevices;
extern const Choices kPrecisions;
extern const Choices kEncoders;
extern const Choices kExportFormats;
extern const Choices kExportPrecisions;

struct Bounds {
  int64_t least;
  int64_t most;
};

constexpr Bounds kCounts{1, INT32_MAX};
constexpr Bounds kLengths{3, 65536};
constexpr Bounds kOutputLengths{models::DecoderOptions::kShortestOutput, models::DecoderOptions::kLongestOutput};
constexpr Bounds kTries{1, 256};  // of a beam, or of adversarial copies

// These throw an InputError that names `flag`.
void check_choice(std::string_view flag, const std::string& value, const Choices& choices);
void check_number(std::string_view flag, int64_t value, Bounds bounds);
/// A 0 stands for none.
void check_optional(std::string_view flag, int64_t value, Bounds bounds);
void check_compute(const DeviceChoice& compute);
void check_max_length(int64_t length, const formats::StoredModel& stored);

/// For `target_language`, see formats::LoadOptions.
formats::StoredModel open_model(const ModelSource& model, const std::string& target_language = "");
/// `all`, with the model and the files that go with it as read.
data::FileUses uses_of(const ModelSource& model, const formats::StoredModel& stored, data::FileUses all = {});

struct Input {
  std::vector<std::string> paths;
  Included include;
  std::vector<std::string> columns;  // each ROLE=KEY
  std::string split;
  bool is_for_training = false;  // which decides the split if none is given

  /// Reads the paths with these options, and what the fields add.
  data::CorpusReader open(data::ReadOptions options) const;
};

/// LibTorch's errors come without their backtrace.
template <typename Job>
auto with_plain_errors(const Job& job) try {
  return job();
} catch (const c10::Error& error) {
  throw std::runtime_error(error.what_without_backtrace());
}

}  // namespace cognate::api
