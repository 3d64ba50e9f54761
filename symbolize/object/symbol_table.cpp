#include "symbolize/object/symbol_table.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "profile/base/text.h"
#include "profile/host/files.h"

namespace profscope {
namespace {

// Assemblers' local labels, and Arm's marks between code and data.
bool is_marker_symbol(const Symbol& symbol) {
  return symbol.name.empty() ||
         (symbol.size == 0 && (symbol.name.starts_with('$') || symbol.name.starts_with(".L")));
}

// "malloc@@GLIBC_2.2.5". In Microsoft's mangling, which begins with "?", @ is a separator.
void drop_version(std::string& name) {
  if (!name.starts_with('?')) name.erase(std::min(name.find('@', 1), name.size()));
}

// Of several names for one address the best comes first: malloc before __libc_malloc.
auto symbol_order(const Symbol& symbol) {
  return std::tuple(symbol.address, symbol.size == 0, !symbol.is_global,
                    symbol.name.find_first_not_of('_'), symbol.name.size(),
                    std::string_view(symbol.name));
}

bool is_code_letter(std::string_view letter) {
  return letter.size() == 1 && contains("tTwWi", letter);
}

}  // namespace

SymbolTable::SymbolTable(std::vector<Symbol> symbols) {
  std::erase_if(symbols, is_marker_symbol);
  for (Symbol& symbol : symbols) drop_version(symbol.name);
  std::sort(symbols.begin(), symbols.end(),
            [](const Symbol& a, const Symbol& b) { return symbol_order(a) < symbol_order(b); });
  for (Symbol& symbol : symbols) {
    if (!symbols_.empty()) {
      // An alias, or a label or second entry point inside a function.
      const Symbol& last = symbols_.back();
      const uint64_t distance = symbol.address - last.address;
      if (distance == 0 || (distance < last.size && symbol.size <= last.size - distance)) continue;
    }
    symbols_.push_back(std::move(symbol));
  }
  for (size_t index = 0; index < symbols_.size(); ++index) {
    Symbol& symbol = symbols_[index];
    if (symbol.size != 0) continue;
    const uint64_t next = index + 1 < symbols_.size() ? symbols_[index + 1].address : UINT64_MAX;
    symbol.size = std::max(std::min(next, symbol.bound), symbol.address) - symbol.address;
  }
}

const Symbol* SymbolTable::find(uint64_t address) const {
  const auto after = std::partition_point(symbols_.begin(), symbols_.end(),
                                          [&](const Symbol& at) { return at.address <= address; });
  if (after == symbols_.begin()) return nullptr;
  const Symbol& symbol = after[-1];
  return address - symbol.address < symbol.size ? &symbol : nullptr;
}

std::optional<uint64_t> address_of_symbol(std::span<const Symbol> symbols, std::string_view name) {
  for (const Symbol& symbol : symbols) {
    if (symbol.name == name) return symbol.address;
  }
  return std::nullopt;
}

std::vector<Symbol> parse_nm_output(std::string_view output) {
  enum Column : uint8_t { kName, kValue, kLetter, kType, kSize, kCount = 7 };
  std::vector<Symbol> symbols;
  for (const std::string_view line : split(output, '\n')) {
    const std::vector<std::string_view> cells = split(line, '|');
    if (cells.size() != kCount) continue;
    const std::optional<uint64_t> address = parse_uint(trim(cells[kValue]), 16);
    const std::string_view letter = trim(cells[kLetter]);
    const std::string_view type = trim(cells[kType]);
    if (!address || !is_code_letter(letter) || type == "OBJECT" || type == "TLS") continue;
    const uint64_t size = parse_uint(trim(cells[kSize]), 16).value_or(0);
    // Only ELF has types and sizes. nm does not say where a section ends, so there a symbol with
    // no size, such as _init, would swallow the stubs that follow it.
    if (size == 0 && !type.empty()) continue;
    symbols.push_back({.name = std::string(trim(cells[kName])),
                       .address = *address,
                       .size = size,
                       .is_global = letter != "t"});
  }
  return symbols;
}

Result<std::vector<Symbol>> read_kallsyms(const std::string& path) {
  // What follows the last function of a module is a gap, not more of that function.
  constexpr uint64_t kMaxKernelFunctionSize = 128 << 10;
  TRY_ASSIGN(const std::string content, read_file(path));
  std::vector<Symbol> symbols;
  std::vector<uint64_t> data;
  size_t number = 0;
  for (const std::string_view line : split(content, '\n')) {
    ++number;
    const std::vector<std::string_view> fields = split_fields(line);
    if (fields.empty()) continue;
    const std::optional<uint64_t> address = parse_uint(fields[0], 16);
    if (!address || fields.size() < 3 || fields[1].size() != 1) {
      return fail("{}: line {}: expected an address, a letter and a name", path, number);
    }
    if (!is_code_letter(fields[1]) || fields[2] == "_etext") {
      data.push_back(*address);
    } else if (*address != 0) {
      symbols.push_back(
          {.name = std::string(fields[2]), .address = *address, .is_global = fields[1] != "t"});
    }
  }
  if (symbols.empty()) {
    return fail("{}: no function has an address; copy /proc/kallsyms as root", path);
  }
  std::sort(data.begin(), data.end());
  for (Symbol& symbol : symbols) {
    symbol.bound = symbol.address + std::min(kMaxKernelFunctionSize, ~symbol.address);
    const auto next = std::upper_bound(data.begin(), data.end(), symbol.address);
    if (next != data.end()) symbol.bound = std::min(symbol.bound, *next);
  }
  return symbols;
}

}  // namespace profscope
