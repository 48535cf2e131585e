#include "tables/plugin.h"

#include <arrow/array.h>
#include <arrow/io/compressed.h>
#include <arrow/io/file.h>
#include <arrow/ipc/reader.h>
#include <arrow/scalar.h>
#include <arrow/util/compression.h>
#include <parquet/arrow/reader.h>

#include <functional>
#include <nlohmann/json.hpp>

namespace cognate::tables {
namespace {

using InputFile = std::shared_ptr<arrow::io::ReadableFile>;
/// Gives null at the end.
using NextBatch = std::function<std::shared_ptr<arrow::RecordBatch>()>;

void check(const arrow::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

template <typename Value>
Value checked(arrow::Result<Value> result) {
  check(result.status());
  return std::move(result).ValueUnsafe();
}

std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', /*ensure_ascii=*/false, nlohmann::json::error_handler_t::replace);
}

/// What is neither text, a number nor a list of those becomes null.
void append_json(const arrow::Scalar& cell, std::string& line) {
  const arrow::Type::type type = cell.is_valid ? cell.type->id() : arrow::Type::NA;
  if (type == arrow::Type::DICTIONARY) {
    append_json(*checked(static_cast<const arrow::DictionaryScalar&>(cell).GetEncodedValue()), line);
  } else if (arrow::is_base_binary_like(type) || arrow::is_binary_view_like(type)) {
    line += json_string(static_cast<const arrow::BaseBinaryScalar&>(cell).view());
  } else if (arrow::is_list(type) || arrow::is_list_view(type)) {
    const arrow::Array& items = *static_cast<const arrow::BaseListScalar&>(cell).value;
    line += '[';
    for (int64_t i = 0; i < items.length(); ++i) append_json(*checked(items.GetScalar(i)), line.append(i > 0, ','));
    line += ']';
  } else if (arrow::is_numeric(type) || type == arrow::Type::BOOL) {
    const std::string number = cell.ToString();
    line += number.ends_with("nan") || number.ends_with("inf") ? "null" : number;
  } else {
    line += "null";
  }
}

class Rows final : public Decoder {
 public:
  explicit Rows(NextBatch next_batch) : next_batch_(std::move(next_batch)) {}

  size_t read(char* buffer, size_t size) override {
    size_t done = 0;
    while (done < size && (used_ < line_.size() || write_next_row())) {
      const size_t count = line_.copy(buffer + done, size - done, used_);
      used_ += count;
      done += count;
    }
    return done;
  }

 private:
  bool write_next_row() {
    while (!batch_ || row_ == batch_->num_rows()) {
      batch_.reset();  // so that two are never held
      batch_ = next_batch_();
      row_ = 0;
      if (!batch_) return false;
      check(batch_->ValidateFull());
    }
    line_ = "{";
    used_ = 0;
    for (int column = 0; column < batch_->num_columns(); ++column) {
      line_.append(column > 0, ',').append(json_string(batch_->column_name(column))).append(":");
      append_json(*checked(batch_->column(column)->GetScalar(row_)), line_);
    }
    line_ += "}\n";
    ++row_;
    return true;
  }

  NextBatch next_batch_;
  std::shared_ptr<arrow::RecordBatch> batch_;
  int64_t row_ = 0;
  std::string line_;
  size_t used_ = 0;
};

/// It holds a page of each column, however large the row groups are.
NextBatch open_parquet(const InputFile& file) {
  constexpr int64_t kRowsAtOnce = 64;
  parquet::ReaderProperties pages(arrow::system_memory_pool());
  pages.enable_buffered_stream();
  pages.set_page_checksum_verification(true);
  parquet::ArrowReaderProperties batches(/*use_threads=*/false);
  batches.set_pre_buffer(false);
  batches.set_batch_size(kRowsAtOnce);
  parquet::arrow::FileReaderBuilder builder;
  check(builder.Open(file, pages));
  const std::shared_ptr table = checked(builder.memory_pool(arrow::system_memory_pool())->properties(batches)->Build());
  return [table, rows = std::shared_ptr(checked(table->GetRecordBatchReader()))] { return checked(rows->Next()); };
}

NextBatch open_arrow(const InputFile& file, Format format) {
  arrow::ipc::IpcReadOptions options;
  options.memory_pool = arrow::system_memory_pool();
  options.use_threads = false;
  if (format == Format::kArrowStream) {
    return [rows = checked(arrow::ipc::RecordBatchStreamReader::Open(file, options))] { return checked(rows->Next()); };
  }
  return [table = checked(arrow::ipc::RecordBatchFileReader::Open(file, options)), next = 0]() mutable {
    return next < table->num_record_batches() ? checked(table->ReadRecordBatch(next++)) : nullptr;
  };
}

class Zstd final : public Decoder {
 public:
  explicit Zstd(const InputFile& file)
      : codec_(checked(arrow::util::Codec::Create(arrow::Compression::ZSTD))),
        stream_(checked(arrow::io::CompressedInputStream::Make(codec_.get(), file, arrow::system_memory_pool()))) {}

  size_t read(char* buffer, size_t size) override { return checked(stream_->Read(static_cast<int64_t>(size), buffer)); }

 private:
  std::unique_ptr<arrow::util::Codec> codec_;
  std::shared_ptr<arrow::io::CompressedInputStream> stream_;
};

}  // namespace

Decoder* cognate_open_decoder(const char* path, Format format) {
  const InputFile file = checked(arrow::io::ReadableFile::Open(path, arrow::system_memory_pool()));
  if (format == Format::kZstd) return new Zstd(file);
  return new Rows(format == Format::kParquet ? open_parquet(file) : open_arrow(file, format));
}

}  // namespace cognate::tables
