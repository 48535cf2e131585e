#include "pickle/pickle.h"

#include <utility>

#include "pickle/machine.h"

namespace cognate::pickle {

Document::Document(Source& source, const std::string& name, Limits limits)
    : machine_(std::make_unique<Machine>(source, name, limits)) {
  try {
    while (machine_->step()) {
    }
    root_ = machine_->only_value();
    machine_->check(root_);
  } catch (const Fault& fault) {
    throw machine_->explain(fault);
  }
}

Document::Document(Document&& other) noexcept = default;
Document& Document::operator=(Document&& other) noexcept = default;
Document::~Document() = default;

ListReader::ListReader(Source& source, const std::string& name, fs::path scratch, Limits limits)
    : machine_(std::make_unique<Machine>(source, name, limits)), scratch_(std::move(scratch)) {}

ListReader::~ListReader() = default;

const Value* ListReader::next() {
  try {
    if (list_ == nullptr || given_ == list_->items.size()) read_batch();
  } catch (const Fault& fault) {
    throw machine_->explain(fault);
  }
  return given_ < list_->items.size() ? list_->items[given_++] : nullptr;
}

void ListReader::read_batch() {
  if (stopped_) return;
  if (list_ != nullptr) list_ = machine_->renew_list(scratch_);
  given_ = 0;
  while (!stopped_) {
    stopped_ = !machine_->step();
    const Value* alone = machine_->only_value();
    if (alone == nullptr) continue;
    if (alone->kind != Kind::kList) throw Fault(fmt::format("it holds {}, not a list", alone->describe()));
    if (list_ == nullptr) list_ = alone;
    if (alone != list_) throw Fault("it replaces its list");
    if (!list_->items.empty()) break;
  }
  machine_->check(list_);
}

}  // namespace cognate::pickle
