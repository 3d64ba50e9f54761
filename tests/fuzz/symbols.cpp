// Object files, and what tools and servers say about them.
#include <array>
#include <fstream>
#include <string>
#include <vector>

#include "profile/host/files.h"
#include "server/load/remote_symbols.h"
#include "symbolize/code/objdump_output.h"
#include "symbolize/object/addresses.h"
#include "symbolize/object/call_sites.h"
#include "symbolize/object/elf_file.h"
#include "symbolize/object/object_file.h"
#include "symbolize/object/symbol_table.h"
#include "symbolize/resolve/line_answers.h"
#include "tests/fuzz/targets.h"

namespace profscope {
namespace {

// The seeds answer for these.
constexpr std::array kAskedAddresses = {BinaryAddress{0x1000}, BinaryAddress{0x1010},
                                        BinaryAddress{0x1020}};

Result<std::string> file_holding(std::string_view bytes) {
  static const Result<TemporaryFolder> folder = TemporaryFolder::create();
  TRY(folder);
  std::string path = folder->path() + "/input";
  std::ofstream file(path, std::ios::binary);
  if (!(file << bytes << std::flush)) return fail("cannot write {}", path);
  return path;
}

Status check_symbols(const std::vector<Symbol>& symbols) {
  const SymbolTable table(symbols);
  for (const Symbol& symbol : symbols) {
    const Symbol* found = table.find(symbol.address);
    if (found != nullptr && symbol.address - found->address >= found->size) {
      return fail("{} does not cover {:#x}", found->name, symbol.address);
    }
  }
  kernel_slide({.file = "[kernel.kallsyms]_text", .start = 0xffffffff81000000}, symbols);
  return {};
}

void place_addresses_in(const ObjectFile& object) {
  constexpr auto kCallers = std::to_array<uint64_t>({0x400000, 0x400105, 0x401004, 0x4fffff});
  for (const uint64_t offset : {0, 0x1000}) {
    const MappedFile mapping{.start = 0x400000, .limit = 0x500000, .offset = offset};
    const AddressTranslator translator(mapping, object);
    for (const uint64_t caller : kCallers) translator.translate(caller);
    weigh_callers(mapping, object, kCallers);
  }
}

std::string line_answers(LineDialect dialect, std::string_view output, size_t cut) {
  Resolution answers;
  LineAnswerParser parser(dialect, kAskedAddresses, answers);
  parser.feed(output.substr(0, cut));
  parser.feed(output.substr(cut));
  std::string text;
  for (const ResolvedFrames& frames : answers.frames) {
    for (const ResolvedFrame& frame : frames) {
      text += fmt::format("{} {}:{};", answers.strings[frame.function], answers.strings[frame.file],
                          frame.line);
    }
    text += '\n';
  }
  return text;
}

Status check_instructions(std::string_view output) {
  std::array routines = {Routine{.start = 0x1000, .end = 0x1010},
                         Routine{.start = 0x1020, .end = 0x1040}};
  parse_objdump_output(output, routines);
  for (const Routine& routine : routines) {
    for (const Instruction& at : routine.instructions) {
      if (!routine.holds(at.address)) return fail("{:#x} is outside its routine", at.address);
    }
  }
  return {};
}

}  // namespace

Status fuzz_object(std::string_view bytes, std::optional<size_t>) {
  TRY_ASSIGN(const std::string path, file_holding(bytes));
  if (const auto symbols = read_kallsyms(path)) return check_symbols(*symbols);
  const Result<ObjectFile> object = open_object(path);
  if (!object) return {};
  place_addresses_in(*object);
  return check_symbols(read_elf_symbols(path));
}

// The bytes are one segment of a binary.
Status fuzz_go_table(std::string_view bytes, std::optional<size_t>) {
  for (const uint64_t word_size : {4, 8}) {
    const Result<GoTable> table = GoTable::find({word_size, {{0x1000, {bytes}, true}}});
    if (!table) continue;
    const std::vector<Symbol> symbols = table->symbols();
    for (const Symbol& symbol : symbols) {
      for (const uint64_t offset : {uint64_t{0}, symbol.size / 2, symbol.size}) {
        for (const GoFrame& frame : table->frames_at(symbol.address + offset)) {
          if (frame.line < 0) return fail("{} is at line {}", frame.function, frame.line);
        }
      }
    }
    TRY(check_symbols(symbols));
  }
  return {};
}

Status fuzz_tool_output(std::string_view bytes, std::optional<size_t>) {
  for (const LineDialect dialect : {LineDialect::kLlvmSymbolizer, LineDialect::kAddr2line}) {
    if (line_answers(dialect, bytes, 0) != line_answers(dialect, bytes, bytes.size() / 2)) {
      return fail("the answers depend on how they arrive");
    }
  }
  parse_symbol_reply(bytes);
  TRY(check_instructions(bytes));
  return check_symbols(parse_nm_output(bytes));
}

}  // namespace profscope
