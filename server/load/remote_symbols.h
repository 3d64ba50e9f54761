// Names from the `symbol` or `symbolz` endpoint of the server that a profile came from.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "server/load/load.h"
#include "server/load/mappings.h"

namespace profscope {

struct RemoteSymbol {
  uint64_t address = 0;
  std::string_view name;  // in the reply
};

// The lines that read "0xADDRESS NAME".
std::vector<RemoteSymbol> parse_symbol_reply(std::string_view reply);

// A server that fails leaves a note in the profile.
void symbolize_remotely(Profile& profile, std::span<const RemoteMapping> servers, bool force,
                        const Flags& flags, const LoadObserver& observer);

}  // namespace profscope
