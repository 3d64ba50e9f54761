// Code symbols: the names that there are without debug information.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profile/base/result.h"

namespace profscope {

struct Symbol {
  std::string name;
  uint64_t address = 0;
  uint64_t size = 0;            // 0 if the file does not say
  uint64_t bound = UINT64_MAX;  // where it ends at the latest, if it has no size
  bool is_global = false;
};

class SymbolTable {
 public:
  // A symbol with no size runs to the next one.
  explicit SymbolTable(std::vector<Symbol> symbols);

  // The symbol that covers the address, or null. Its size is never 0.
  const Symbol* find(uint64_t address) const;

 private:
  std::vector<Symbol> symbols_;  // in order, one for each address
};

std::optional<uint64_t> address_of_symbol(std::span<const Symbol> symbols, std::string_view name);

// The code symbols in the output of `nm --format=sysv`.
std::vector<Symbol> parse_nm_output(std::string_view output);

// The code symbols in a copy of /proc/kallsyms, or in a System.map.
Result<std::vector<Symbol>> read_kallsyms(const std::string& path);

}  // namespace profscope
