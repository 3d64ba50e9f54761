#include "symbolize/code/disassemble.h"

#include <string>
#include <utility>
#include <vector>

#include "symbolize/code/objdump_output.h"
#include "symbolize/resolve/resolve.h"
#include "symbolize/support/demangle.h"

namespace profscope {
namespace {

// Reading through this much unwanted code costs about as much as starting another child.
constexpr uint64_t kMaxDisassemblyGap = 64 << 10;

Status run_objdump(const std::string& program, const ObjectFile& object, AssemblySyntax syntax,
                   std::span<Routine> routines) {
  Command command{.arguments = {program, "--disassemble", "--no-show-raw-insn",
                                fmt::format("--start-address={:#x}", routines.front().start),
                                fmt::format("--stop-address={:#x}", routines.back().end)}};
  if (syntax == AssemblySyntax::kIntel && object.is_x86()) {
    command.arguments.insert(command.arguments.end(), {"-M", "intel"});
  }
  if (object.is_universal) command.arguments.push_back("--arch=" + object.architecture);
  command.arguments.push_back(object.path);
  const Result<std::string> output = run_tool(std::move(command), object.size);
  if (!output) return fail("{} {}", program, output.error().message);
  parse_objdump_output(*output, routines);
  if (routines.front().instructions.empty()) return fail("{} found no instructions", program);
  return {};
}

Status run_any_objdump(const std::vector<std::string>& programs, const ObjectFile& object,
                       AssemblySyntax syntax, std::span<Routine> routines) {
  Status status = Error{"neither llvm-objdump nor objdump is installed"};
  for (const std::string& program : programs) {
    for (Routine& routine : routines) routine.instructions.clear();
    status = run_objdump(program, object, syntax, routines);
    if (status) break;
  }
  return status;
}

// objdump knows only the innermost line, and nothing of a separate debug file.
void add_source_positions(const LocatedBinary& binary, const Tools& tools,
                          std::span<Routine> routines) {
  std::vector<BinaryAddress> addresses;
  for (const Routine& routine : routines) {
    for (const Instruction& at : routine.instructions)
      addresses.push_back(BinaryAddress{at.address});
  }
  const Resolution resolution = resolve_addresses(binary, addresses, tools, false);
  const StringTable& strings = resolution.strings;
  Table<StringId, std::string> names(strings.size());
  auto frames = resolution.frames.begin();
  for (Routine& routine : routines) {
    for (Instruction& instruction : routine.instructions) {
      for (const ResolvedFrame& frame : *frames++) {
        std::string& name = names[frame.function];
        const std::string_view symbol = strings[frame.function];
        if (name.empty())
          name = demangle(symbol, NameDetail::kSimple).value_or(std::string(symbol));
        instruction.positions.push_back({name, std::string(strings[frame.file]), frame.line});
      }
    }
  }
}

}  // namespace

Status disassemble(const LocatedBinary& binary, const Tools& tools, AssemblySyntax syntax,
                   std::span<Routine> routines) {
  const std::string cross = binary.code->architecture + "-linux-gnu-objdump";
  const std::vector<std::string> programs =
      tools.find_all("objdump", {"llvm-objdump", "objdump", cross});
  for (size_t first = 0, end = 1; first < routines.size(); first = end++) {
    while (end < routines.size() &&
           routines[end].start <= routines[end - 1].end + kMaxDisassemblyGap) {
      ++end;
    }
    TRY(run_any_objdump(programs, *binary.code, syntax, routines.subspan(first, end - first)));
  }
  if (binary.debug->has_lines) add_source_positions(binary, tools, routines);
  return {};
}

}  // namespace profscope
