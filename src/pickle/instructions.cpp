// The instructions of protocols 0 to 5, under the names that Python's `pickletools` gives them.

#include <algorithm>
#include <array>
#include <bit>

#include "pickle/literals.h"
#include "pickle/machine.h"

namespace cognate::pickle {
namespace {

constexpr uint64_t kNewestProtocol = 5;

/// An instruction followed by a length and that many bytes.
struct Counted {
  uint8_t code;
  Kind kind;
  size_t length_bytes;
};

constexpr std::array<Counted, 9> kCounted{{
    {'X', Kind::kString, 4},   // BINUNICODE
    {0x8c, Kind::kString, 1},  // SHORT_BINUNICODE
    {0x8d, Kind::kString, 8},  // BINUNICODE8
    {'T', Kind::kString, 4},   // BINSTRING
    {'U', Kind::kString, 1},   // SHORT_BINSTRING
    {'B', Kind::kBytes, 4},    // BINBYTES
    {'C', Kind::kBytes, 1},    // SHORT_BINBYTES
    {0x8e, Kind::kBytes, 8},   // BINBYTES8
    {0x96, Kind::kBytes, 8},   // BYTEARRAY8
}};

void set_from_line(Value& value, std::string_view line) {
  set_decimal(value, line.substr(0, line.size() - (line.ends_with('L') ? 1 : 0)));
  if (line == "00" || line == "01") value.kind = Kind::kBool;
}

}  // namespace

bool Machine::step() {
  instruction_at_ = position_;
  const auto code = static_cast<uint8_t>(read_number(1));
  if (manage_stack(code) || push_scalar(code) || build_container(code) || build_object(code)) return true;
  if (code == 0x97) throw Fault("its buffers were saved apart from it");  // NEXT_BUFFER
  if (code != '.') throw Fault(fmt::format("0x{:02x} is not an instruction", code));
  if (only_value() == nullptr) throw Fault("it does not end with one value");
  return false;
}

bool Machine::push_scalar(uint8_t code) {
  if (const auto* counted = std::ranges::find(kCounted, code, &Counted::code); counted != kCounted.end()) {
    push(make_text(counted->kind, read_bytes(read_number(counted->length_bytes))));
    return true;
  }
  switch (code) {
    case 'N':  // NONE
      push_new(Kind::kNone);
      return true;
    case 0x88:  // NEWTRUE
    case 0x89:  // NEWFALSE
      push_new(Kind::kBool)->integer = code == 0x88 ? 1 : 0;
      return true;
    case 'I':  // INT
    case 'L':  // LONG
      set_from_line(*push_new(Kind::kInteger), read_line());
      return true;
    case 'J':  // BININT
      push_new(Kind::kInteger)->integer = static_cast<int32_t>(read_number(4));
      return true;
    case 'K':  // BININT1
    case 'M':  // BININT2
      push_new(Kind::kInteger)->integer = static_cast<int64_t>(read_number(code == 'K' ? 1 : 2));
      return true;
    case 0x8a:  // LONG1
    case 0x8b:  // LONG4
      set_binary_integer(*push_new(Kind::kInteger), read_bytes(read_number(code == 0x8a ? 1 : 4)));
      return true;
    case 'F':  // FLOAT
      push_new(Kind::kFloat)->real = parse_float(read_line());
      return true;
    case 'G':  // BINFLOAT, which is big-endian
      push_new(Kind::kFloat)->real = std::bit_cast<double>(__builtin_bswap64(read_number(8)));
      return true;
    case 'S':  // STRING
      push(make_text(Kind::kString, parse_quoted(read_line())));
      return true;
    case 'V':  // UNICODE
      push(make_text(Kind::kString, parse_raw_unicode(read_line())));
      return true;
    default:
      return false;
  }
}

bool Machine::build_container(uint8_t code) {
  switch (code) {
    case ']':  // EMPTY_LIST
      push_new(Kind::kList);
      return true;
    case '}':  // EMPTY_DICT
      push_new(Kind::kDict);
      return true;
    case 0x8f:  // EMPTY_SET
      push_new(Kind::kSet);
      return true;
    case ')':   // EMPTY_TUPLE
    case 0x85:  // TUPLE1
    case 0x86:  // TUPLE2
    case 0x87:  // TUPLE3
      push(make_sequence(Kind::kTuple, pop_values(code == ')' ? 0 : code - 0x84)));
      return true;
    case 't':   // TUPLE
    case 'l':   // LIST
    case 0x91:  // FROZENSET
      push(make_sequence(code == 't' ? Kind::kTuple : code == 'l' ? Kind::kList : Kind::kSet, pop_to_mark()));
      return true;
    case 'd': {  // DICT
      const std::vector<const Value*> values = pop_to_mark();
      push_new(Kind::kDict);
      add_entries(values);
      return true;
    }
    case 'a':  // APPEND
    case 'e':  // APPENDS
      add_items(Kind::kList, code == 'a' ? pop_values(1) : pop_to_mark());
      return true;
    case 0x90:  // ADDITEMS
      add_items(Kind::kSet, pop_to_mark());
      return true;
    case 's':  // SETITEM
    case 'u':  // SETITEMS
      add_entries(code == 's' ? pop_values(2) : pop_to_mark());
      return true;
    default:
      return false;
  }
}

bool Machine::build_object(uint8_t code) {
  switch (code) {
    case 'c':  // GLOBAL
      push(read_global());
      return true;
    case 0x93: {  // STACK_GLOBAL
      const std::vector<const Value*> names = pop_values(2);
      if (names[0]->kind != Kind::kString || names[1]->kind != Kind::kString) throw Fault("a global has no name");
      heap_.charge(names[0]->text.size() + names[1]->text.size());
      push(make_text(Kind::kGlobal, names[0]->text + "." + names[1]->text));
      return true;
    }
    case 0x82:  // EXT1
    case 0x83:  // EXT2
    case 0x84:  // EXT4
      push(make_text(Kind::kGlobal, fmt::format("copyreg.extension{}", read_number(size_t{1} << (code - 0x82)))));
      return true;
    case 'R':     // REDUCE
    case 0x81:    // NEWOBJ
    case 0x92: {  // NEWOBJ_EX
      const Value* keywords = code == 0x92 ? pop() : nullptr;
      const Value* arguments = pop();
      push_call(pop(), arguments, keywords);
      return true;
    }
    case 'i':    // INST
    case 'o': {  // OBJ
      std::vector<const Value*> values = pop_to_mark();
      if (code == 'i') values.insert(values.begin(), read_global());
      if (values.empty()) throw Fault("an object has no class");
      push_call(values.front(), make_sequence(Kind::kTuple, {values.begin() + 1, values.end()}));
      return true;
    }
    case 'b': {  // BUILD
      const Value* state = pop();
      target(Kind::kObject)->state = state;
      return true;
    }
    case 'P':    // PERSID
    case 'Q': {  // BINPERSID
      const Value* id = code == 'P' ? make_text(Kind::kString, read_line()) : pop();
      push_new(Kind::kPersistentId)->arguments = id;
      return true;
    }
    default:
      return false;
  }
}

bool Machine::manage_stack(uint8_t code) {
  switch (code) {
    case '(':  // MARK
      heap_.charge(2 * sizeof(size_t));
      marks_.push_back(stack_.size());
      return true;
    case '0':  // POP
      if (!marks_.empty() && marks_.back() == stack_.size()) {
        marks_.pop_back();
      } else {
        pop();
      }
      return true;
    case '1':  // POP_MARK
      pop_to_mark();
      return true;
    case '2':  // DUP
      push(top());
      return true;
    case 'p':  // PUT
    case 'q':  // BINPUT
    case 'r':  // LONG_BINPUT
      memo_.put(code == 'p' ? read_decimal_index() : read_number(code == 'q' ? 1 : 4), top());
      return true;
    case 0x94:  // MEMOIZE
      memo_.put(memo_.size(), top());
      return true;
    case 'g':  // GET
    case 'h':  // BINGET
    case 'j':  // LONG_BINGET
      push(memo_.get(code == 'g' ? read_decimal_index() : read_number(code == 'h' ? 1 : 4)));
      return true;
    case 0x80:  // PROTO
      if (const uint64_t protocol = read_number(1); protocol > kNewestProtocol) {
        throw Fault(fmt::format("its protocol is {}, and the newest known is {}", protocol, kNewestProtocol));
      }
      return true;
    case 0x95:  // FRAME, a hint for buffering
      read_number(8);
      return true;
    case 0x98:  // READONLY_BUFFER
      top();
      return true;
    default:
      return false;
  }
}

}  // namespace cognate::pickle
