// The machine's input and stack. Its instructions are in instructions.cpp.

#include "pickle/machine.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "pickle/literals.h"

namespace cognate::pickle {

Machine::Machine(Source& source, std::string name, Limits limits)
    : source_(&source), name_(std::move(name)), heap_(limits), memo_(heap_) {}

Node* Machine::renew_list(const fs::path& scratch) {
  memo_.spill(scratch, only_value());
  stack_.clear();
  heap_.clear();
  return push_new(Kind::kList);
}

InputError Machine::explain(const Fault& fault) const {
  return InputError("{}: cannot read the pickle at byte {}: {}; check that it is the right file, and a whole copy",
                    printable(name_), instruction_at_, fault.what());
}

void Machine::read(char* buffer, size_t size) {
  if (source_->read(buffer, size) < size) throw Fault("it is cut short");
  position_ += size;
}

uint64_t Machine::read_number(size_t bytes) {
  std::array<char, 8> buffer{};
  read(buffer.data(), bytes);
  uint64_t number = 0;
  while (bytes > 0) number = number << 8 | static_cast<uint8_t>(buffer[--bytes]);
  return number;
}

std::string Machine::read_bytes(uint64_t size) {
  heap_.charge(size);
  // The size may be a lie, so memory is taken only as bytes arrive.
  std::string bytes;
  while (bytes.size() < size) {
    const size_t done = bytes.size();
    bytes.resize(std::min<uint64_t>(size, std::max<size_t>(2 * done, 1 << 16)));
    read(bytes.data() + done, bytes.size() - done);
  }
  return bytes;
}

std::string Machine::read_line() {
  constexpr size_t kMaxLineBytes = 64 << 20;
  std::string line;
  for (char letter = 0; read(&letter, 1), letter != '\n';) {
    if (line.size() == kMaxLineBytes) throw Fault(fmt::format("a line is over {} MiB", kMaxLineBytes >> 20));
    line += letter;
  }
  heap_.charge(line.size());
  return line;
}

uint64_t Machine::read_decimal_index() {
  Value index;
  set_decimal(index, read_line());
  if (index.kind != Kind::kInteger || index.integer < 0) throw Fault("the number of a value is out of range");
  return index.integer;
}

Node* Machine::push(Node* node) {
  heap_.charge(2 * sizeof(void*));  // on the stack, and then in a container
  stack_.push_back(node);
  return node;
}

Node* Machine::make_text(Kind kind, std::string text) {
  Node* node = heap_.make(kind);
  node->text = std::move(text);
  return node;
}

Node* Machine::read_global() {
  const std::string module = read_line();
  return make_text(Kind::kGlobal, module + "." + read_line());
}

Node* Machine::top() {
  if (stack_.size() == (marks_.empty() ? 0 : marks_.back())) throw Fault("an instruction lacks its operand");
  return stack_.back();
}

Node* Machine::pop() {
  Node* node = top();
  stack_.pop_back();
  return node;
}

Node* Machine::target(Kind kind) {
  Node* node = top();
  if (node->kind != kind && node->kind != Kind::kObject) {
    throw Fault(fmt::format("it adds to {} what that cannot hold", node->describe()));
  }
  if (node->spilled_at != 0) throw Fault("it changes an element of the list after finishing it");
  return node;
}

std::vector<const Value*> Machine::pop_values(size_t count) {
  std::vector<const Value*> values(count);
  while (count > 0) values[--count] = pop();
  return values;
}

std::vector<const Value*> Machine::pop_to_mark() {
  if (marks_.empty()) throw Fault("an instruction lacks its mark");
  std::vector<const Value*> values = pop_values(stack_.size() - marks_.back());
  marks_.pop_back();
  return values;
}

Node* Machine::make_sequence(Kind kind, std::vector<const Value*> items) {
  Node* node = heap_.make(kind);
  node->items = std::move(items);
  return node;
}

void Machine::add_items(Kind kind, const std::vector<const Value*>& items) {
  Node* node = target(kind);
  node->items.insert(node->items.end(), items.begin(), items.end());
}

void Machine::add_entries(const std::vector<const Value*>& keys_and_values) {
  if (keys_and_values.size() % 2 != 0) throw Fault("a key has no value");
  Node* node = target(Kind::kDict);
  for (size_t at = 0; at < keys_and_values.size(); at += 2) {
    node->entries.push_back({keys_and_values[at], keys_and_values[at + 1]});
  }
}

void Machine::push_call(const Value* type, const Value* arguments, const Value* keywords) {
  if (arguments->kind != Kind::kTuple) throw Fault(fmt::format("a call's arguments are {}", arguments->describe()));
  Node* node = push_new(Kind::kObject);
  node->type = type;
  node->arguments = arguments;
  node->keywords = keywords;
}

}  // namespace cognate::pickle
