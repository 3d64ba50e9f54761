// The layouts are those of pcHeader, moduledata, _func and inlinedCall in Go's runtime package.
#include "symbolize/object/go_table.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

namespace profscope {
namespace {

constexpr uint64_t kGo118Magic = 0xfffffff0;
constexpr uint64_t kGo120Magic = 0xfffffff1;
constexpr uint64_t kGoHeaderWordsOffset = 8;
constexpr uint64_t kMaxGoNameLength = 64 << 10;
constexpr size_t kMaxGoInlining = 256;

// Words of the table's header, and of the module, which is the runtime's record of the binary.
enum GoHeaderWord : uint8_t { kGoFunctionCount = 0, kGoNamesOffset = 3 };
enum GoModuleWord : uint8_t {
  kGoHeader = 0,
  kGoNames = 1,  // this and the next four are slices, of three words each
  kGoUnitFiles = 4,
  kGoFiles = 7,
  kGoPrograms = 10,
  kGoFunctions = 13,
  kGoCodeEnd = 21,
  kGoText = 22,
};

// The module points at the header, and then at the names, whose offset the header repeats.
bool is_go_module(const LoadedImage& image, uint64_t address) {
  const uint64_t header = image.word(address, kGoHeader);
  const HeaderFields fields = image.at(header);
  const uint64_t magic = fields.little(0, 4);
  return (magic == kGo118Magic || magic == kGo120Magic) && fields.little(4, 2) == 0 &&
         fields.little(7, 1) == image.word_size &&
         image.word(address, kGoNames) ==
             header + image.word(header + kGoHeaderWordsOffset, kGoNamesOffset);
}

// Only recent versions give it a section. It is needed because the header no longer says where Go's
// code begins, and with cgo that is not where .text does.
std::optional<uint64_t> find_go_module(const LoadedImage& image) {
  for (const LoadedImage::Segment& segment : image.segments) {
    if (!segment.is_writable) continue;
    for (uint64_t at = -segment.address % image.word_size; at < segment.content.bytes.size();
         at += image.word_size) {
      if (is_go_module(image, segment.address + at)) return segment.address + at;
    }
  }
  return std::nullopt;
}

// 0 at the end.
uint32_t take_go_varint(std::string_view& bytes) {
  uint32_t value = 0;
  for (int shift = 0; shift < 32 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<unsigned char>(bytes.front());
    bytes.remove_prefix(1);
    value |= (byte & 0x7fU) << shift;
    if (byte < 0x80) break;
  }
  return value;
}

}  // namespace

struct GoTable::Routine {
  uint64_t entry = 0;  // from `text_`
  uint64_t size = 0;
  std::string_view name;
  int64_t start_line = 0;
  uint64_t first_file = 0;  // in `unit_files_`
  uint64_t file_program = 0;
  uint64_t line_program = 0;
  uint64_t inlining_program = 0;  // gives an index in `inlined_calls`; 0 if there are none
  uint64_t inlined_calls = 0;     // in `function_data_`
};

struct GoTable::InlinedCall {
  uint64_t name = 0;       // in `names_`
  uint64_t call_site = 0;  // the offset of an instruction that has the line of the call
  int64_t start_line = 0;
};

Result<GoTable> GoTable::find(LoadedImage image) {
  const std::optional<uint64_t> module = find_go_module(image);
  if (!module) return Error{"has no line table of Go 1.18 or later"};
  GoTable table(std::move(image), *module);
  if (table.function_count_ >= table.functions_.bytes.size() / 8) {
    return Error{"Go's line table is cut off"};
  }
  // Where a C linker has put stubs between parts of the code, the entries are not offsets.
  if (table.text_ + table.entry_of(table.function_count_) !=
      table.image_.word(*module, kGoCodeEnd)) {
    return Error{"Go's line table does not fit its code"};
  }
  table.find_function_data(*module);
  return table;
}

GoTable::GoTable(LoadedImage image, uint64_t module) : image_(std::move(image)) {
  const uint64_t header = image_.word(module, kGoHeader);
  has_start_lines_ = image_.at(header).little(0, 4) == kGo120Magic;
  instruction_size_ = image_.at(header).little(6, 1);
  function_count_ = image_.word(header + kGoHeaderWordsOffset, kGoFunctionCount);
  text_ = image_.word(module, kGoText);
  const auto slice = [&](uint64_t index) { return image_.at(image_.word(module, index)); };
  names_ = slice(kGoNames).part(0, image_.word(module, kGoNames + 1));
  unit_files_ = slice(kGoUnitFiles);
  files_ = slice(kGoFiles);
  programs_ = slice(kGoPrograms);
  functions_ = slice(kGoFunctions);
}

// Its pointer moves within the module from version to version of Go, with no change of magic
// number.
void GoTable::find_function_data(uint64_t module) {
  constexpr uint64_t kFirstCandidate = 38, kLastCandidate = 56;
  for (uint64_t index = kFirstCandidate; index <= kLastCandidate; ++index) {
    function_data_ = image_.at(image_.word(module, index));
    if (!function_data_.bytes.empty() && inlined_calls_are_plausible()) return;
  }
  function_data_ = {};
}

// Whether the first inlined call of many functions names a function, and is made from inside.
bool GoTable::inlined_calls_are_plausible() const {
  constexpr uint64_t kFunctionsToCheck = 500;
  for (uint64_t index = 0; index < std::min(function_count_, kFunctionsToCheck); ++index) {
    const Routine caller = routine(index);
    if (caller.inlining_program == 0) continue;
    const InlinedCall call = inlined_call(caller, 0);
    const bool begins_name =
        call.name > 0 && call.name < names_.bytes.size() && names_.bytes[call.name - 1] == '\0';
    if (!begins_name || call.call_site >= caller.size) return false;
  }
  return true;
}

GoTable::Routine GoTable::routine(uint64_t index) const {
  constexpr uint64_t kInliningProgram = 2, kInlinedCallsData = 3;
  const HeaderFields record = functions_.part(functions_.little(index * 8 + 4, 4));
  Routine routine{.entry = entry_of(index),
                  .size = entry_of(index + 1) - entry_of(index),
                  .name = names_.name(record.little(4, 4), kMaxGoNameLength),
                  .start_line = has_start_lines_ ? static_cast<int32_t>(record.little(36, 4)) : 0,
                  .first_file = record.little(32, 4),
                  .file_program = record.little(20, 4),
                  .line_program = record.little(24, 4)};
  // The offsets of further programs follow the fixed fields, and then those of the function's data.
  const uint64_t fixed_size = has_start_lines_ ? 44 : 40;
  const uint64_t program_count = record.little(28, 4);
  const uint64_t data_count = record.little(fixed_size - 1, 1);
  if (program_count <= kInliningProgram || data_count <= kInlinedCallsData) return routine;
  routine.inlined_calls = record.little(fixed_size + 4 * (program_count + kInlinedCallsData), 4);
  if (routine.inlined_calls != UINT32_MAX) {
    routine.inlining_program = record.little(fixed_size + 4 * kInliningProgram, 4);
  }
  return routine;
}

GoTable::InlinedCall GoTable::inlined_call(const Routine& routine, uint64_t index) const {
  const HeaderFields calls = function_data_.part(routine.inlined_calls);
  if (!has_start_lines_) {
    const HeaderFields call = calls.part(index * 20);
    return {call.little(12, 4), call.little(16, 4)};
  }
  const HeaderFields call = calls.part(index * 16);
  return {call.little(4, 4), call.little(8, 4), static_cast<int32_t>(call.little(12, 4))};
}

// A program is pairs of a change of value, zigzag-coded, and the length of code that has the new
// value. The value begins as -1, which also stands for none.
int64_t GoTable::value_at(uint64_t program, uint64_t offset) const {
  if (program == 0) return -1;
  std::string_view steps = programs_.part(program).bytes;
  int64_t value = -1;
  for (uint64_t end = 0;;) {
    const uint32_t change = take_go_varint(steps);
    const uint64_t length = take_go_varint(steps) * instruction_size_;
    if (length == 0 || (change == 0 && end > 0)) return -1;
    value += (change & 1) != 0 ? ~int64_t{change >> 1} : int64_t{change >> 1};
    end += length;
    if (offset < end) return value;
  }
}

std::string_view GoTable::file_at(const Routine& routine, uint64_t offset) const {
  const int64_t file = value_at(routine.file_program, offset);
  if (file < 0) return {};
  return files_.name(unit_files_.little((routine.first_file + file) * 4, 4), kMaxGoNameLength);
}

std::vector<GoFrame> GoTable::frames_at(uint64_t address) const {
  uint64_t index = 0;
  for (uint64_t end = function_count_; end - index > 1;) {
    const uint64_t middle = index + (end - index) / 2;
    (entry_of(middle) <= address - text_ ? index : end) = middle;
  }
  const Routine outermost = routine(index);
  uint64_t offset = address - text_ - outermost.entry;
  if (function_count_ == 0 || offset >= outermost.size) return {};

  std::vector<GoFrame> frames;
  const auto add = [&](std::string_view name, int64_t start_line) {
    const int64_t line = value_at(outermost.line_program, offset);
    frames.push_back({name, file_at(outermost, offset), std::max<int64_t>(line, 0), start_line});
  };
  while (!function_data_.bytes.empty() && frames.size() < kMaxGoInlining) {
    const int64_t inlined = value_at(outermost.inlining_program, offset);
    if (inlined < 0) break;
    const InlinedCall call = inlined_call(outermost, inlined);
    add(names_.name(call.name, kMaxGoNameLength), call.start_line);
    offset = call.call_site;
  }
  add(outermost.name, outermost.start_line);
  return frames;
}

std::vector<Symbol> GoTable::symbols() const {
  std::vector<Symbol> symbols;
  // A function shares its name with a wrapper at most, but a damaged table's may all share one.
  uint64_t name_bytes = 0;
  for (uint64_t index = 0; index < function_count_; ++index) {
    const Routine function = routine(index);
    name_bytes += function.name.size();
    if (name_bytes > 4 * names_.bytes.size()) break;
    symbols.push_back({.name = std::string(function.name),
                       .address = text_ + function.entry,
                       .size = function.size});
  }
  return symbols;
}

}  // namespace profscope
