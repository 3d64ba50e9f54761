#include "symbolize/resolve/resolve.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <optional>
#include <string_view>
#include <utility>

#include "profile/base/text.h"
#include "symbolize/object/elf_file.h"
#include "symbolize/resolve/go_lines.h"
#include "symbolize/resolve/line_tools.h"

namespace profscope {
namespace {

// Where DWARF is silent the tools guess from the nearest symbol, even one of data or one that ends
// before the address.
bool is_guess(const ResolvedFrames& frames) {
  return frames.size() == 1 && frames[0].line == 0 && frames[0].start_line == 0;
}

void ask_line_tools(const LocatedBinary& binary, std::span<const BinaryAddress> addresses,
                    const Tools& tools, Resolution& resolution) {
  std::array<std::pair<std::string_view, LineTool*>, 2> order = {
      {{"llvm-symbolizer", ask_llvm_symbolizer}, {"addr2line", ask_addr2line}}};
  // LLVM cannot follow references into the file that dwz shares between binaries.
  if (!binary.shared_debug_path.empty()) std::swap(order[0], order[1]);
  for (const auto& [name, ask] : order) {
    const std::optional<std::string> program = tools.find(name);
    if (!program) {
      resolution.failures.push_back({std::string(name), "not installed"});
      continue;
    }
    std::vector<ResolvedFrames>& frames = resolution.frames;
    Status status = ask(*program, binary, addresses.subspan(frames.size()), resolution);
    // A tool that is too old for the file's DWARF, or its compression, still exits with success.
    if (status && binary.debug->format == ObjectFile::Format::kElf &&
        std::all_of(frames.begin(), frames.end(), is_guess)) {
      frames.clear();
      status = fail("found no lines");
    }
    if (status) {
      resolution.tool = base_name(*program);
      return;
    }
    resolution.failures.push_back({*program, status.error().message});
  }
}

// Of an address's aliases, the tools may pick a versioned one: cfree@GLIBC_2.2.5 for free.
bool lacks_function(const ResolvedFrames& frames, const StringTable& strings,
                    const ObjectFile& object) {
  const std::string_view name = frames.empty() ? "" : strings[frames.back().function];
  return name.empty() || (object.format == ObjectFile::Format::kElf && contains(name, "@"));
}

std::vector<Symbol> symbols_from_nm(const std::string& program, const ObjectFile& object) {
  Command command{.arguments = {program, "--format=sysv", object.path}};
  if (object.is_universal) command.arguments.push_back("--arch=" + object.architecture);
  const Result<std::string> output = run_tool(std::move(command), object.size);
  std::vector<Symbol> symbols = output ? parse_nm_output(*output) : std::vector<Symbol>();
  for (Symbol& symbol : symbols) {
    if (object.format == ObjectFile::Format::kMachO && symbol.name.starts_with('_')) {
      symbol.name.erase(0, 1);
    }
    for (const CodeSegment& segment : object.segments) {
      if (segment.holds_address(symbol.address)) symbol.bound = segment.address + segment.size;
    }
  }
  return symbols;
}

// ELF is also read directly: nm shows neither MiniDebugInfo nor where sections end.
std::vector<Symbol> read_symbols(const LocatedBinary& binary, const Tools& tools, bool prefer_nm,
                                 std::string& tool) {
  const ObjectFile& object = *binary.debug;
  const bool is_elf = object.format == ObjectFile::Format::kElf;
  std::vector<Symbol> symbols;
  tool = "symbol table";
  if (prefer_nm || !is_elf) {
    for (const std::string& program : tools.find_all("nm", {"llvm-nm", "nm"})) {
      symbols = symbols_from_nm(program, object);
      if (symbols.empty()) continue;
      tool = base_name(program);
      return symbols;
    }
  }
  if (!is_elf) return symbols;
  symbols = read_elf_symbols(object.path);
  if (binary.code && binary.code->path != object.path) {
    std::vector<Symbol> exported = read_elf_symbols(binary.code->path);
    std::move(exported.begin(), exported.end(), std::back_inserter(symbols));
  }
  return symbols;
}

}  // namespace

SymbolTable load_symbols(const LocatedBinary& binary, const Tools& tools) {
  std::string tool;
  return SymbolTable(read_symbols(binary, tools, false, tool));
}

Resolution resolve_addresses(const LocatedBinary& binary, std::span<const BinaryAddress> addresses,
                             const Tools& tools, bool fast) {
  Resolution resolution;
  const bool wants_lines = binary.debug->has_lines && !fast;
  if (wants_lines) ask_line_tools(binary, addresses, tools, resolution);
  resolution.frames.resize(addresses.size());
  if (!fast) add_go_lines(binary, addresses, resolution);

  std::optional<SymbolTable> symbols;
  for (size_t index = 0; index < addresses.size(); ++index) {
    ResolvedFrames& frames = resolution.frames[index];
    // The public symbols of a PDB are in no table but llvm-symbolizer's.
    if (is_guess(frames) && !binary.debug->has_pdb) frames.clear();
    if (lacks_function(frames, resolution.strings, *binary.debug)) {
      if (!symbols) {
        std::string tool;
        symbols.emplace(read_symbols(binary, tools, wants_lines && resolution.tool.empty(), tool));
        if (resolution.tool.empty()) resolution.tool = tool;
      }
      const Symbol* symbol = symbols->find(static_cast<uint64_t>(addresses[index]));
      if (frames.empty()) frames.emplace_back();
      if (symbol != nullptr) frames.back().function = resolution.strings.intern(symbol->name);
    }
    std::erase_if(frames,
                  [](const ResolvedFrame& frame) { return frame.function == StringId::kEmpty; });
  }
  return resolution;
}

}  // namespace profscope
