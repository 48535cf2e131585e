#pragma once

#include "models/decoders/decoder_options.h"
#include "tasks/heads.h"

namespace cognate::tasks {

/// From a stored model's config, which messages call `source`.
models::DecoderOptions resolved_decoder(const models::TaskShape& shape, const models::ModelOptions& encoder,
                                        const std::string& source);
/// Those that the task had the decoder write; none unless it translates.
std::vector<std::string> stored_languages(const models::TaskShape& shape);

/// One task's decoder serves another's, if their shapes agree.
class DecoderHeads : public Heads {
 public:
  explicit DecoderHeads(int64_t output_length) : output_length_(output_length) {}

  void describe(models::TaskShape& shape, const HeadContext& context) const override;
  void add_to(models::Model& model) const override;
  void check_stored(const formats::StoredModel& stored) const override;
  void adopt(TaskOptions& options, const Options& table, const models::TaskShape& initial) const override;
  void check_options(const TaskOptions& options, const models::ModelOptions& encoder, Options& table) const override;
  void resolve(TaskOptions& options, const models::ModelOptions& encoder) const override;
  bool can_reuse(const models::TaskShape& shape, const models::TaskShape& initial) const override;
  void update_on_resume(models::TaskShape& shape, const TaskOptions& options) const override;

 private:
  int64_t output_length_;
};

}  // namespace cognate::tasks
