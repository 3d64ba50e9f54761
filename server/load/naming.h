// -symbolize: which of the local and remote symbolizers run.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "profile/base/result.h"
#include "server/load/load.h"
#include "server/load/mappings.h"

namespace profscope {

struct SymbolizeMode {
  bool local = true;
  bool remote = true;
  bool fast = false;
  bool force = false;
  std::optional<std::string> demangle{};
};

Result<SymbolizeMode> parse_symbolize_mode(std::string_view text);

// Symbolizes from this machine, then asks the servers for what is left, then demangles.
Result<SymbolSearches> name_addresses(Profile& profile, std::span<const RemoteMapping> servers,
                                      const Flags& flags, const LoadObserver& observer);

}  // namespace profscope
