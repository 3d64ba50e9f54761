#include "server/load/remote_symbols.h"

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "profile/base/text.h"
#include "profile/model/builder.h"
#include "server/fetch/fetch.h"

namespace profscope {
namespace {

// The locations that want a name, by their address in the server's process.
using WantedAddresses = std::multimap<uint64_t, LocationId>;

std::map<std::string, WantedAddresses> addresses_by_endpoint(const Profile& profile,
                                                             std::span<const RemoteMapping> servers,
                                                             bool force) {
  std::map<std::string, WantedAddresses> wanted;
  std::unordered_map<MappingId, std::pair<WantedAddresses*, uint64_t>> of_mapping;
  for (const RemoteMapping& server : servers) {
    if (!force && profile.mappings[server.mapping].has_functions) continue;
    of_mapping[server.mapping] = {&wanted[symbol_endpoint(server.url)], server.shift};
  }
  for (const LocationId id : profile.locations.ids()) {
    const Location& location = profile.locations[id];
    const auto found = of_mapping.find(location.mapping);
    if (found == of_mapping.end() || location.address == 0 || location.line_count > 0) continue;
    const auto [addresses, shift] = found->second;
    addresses->emplace(location.address + shift, id);
  }
  return wanted;
}

void apply_symbol_reply(std::string_view reply, const WantedAddresses& wanted,
                        ProfileBuilder& builder) {
  for (const auto& [address, name] : parse_symbol_reply(reply)) {
    for (auto [at, end] = wanted.equal_range(address); at != end; ++at) {
      const StringId text = builder.string(name);
      const Line named{builder.function(Function{.name = text, .system_name = text})};
      Profile& profile = builder.profile();
      profile.set_lines(at->second, {&named, 1});
      profile.mappings[profile.locations[at->second].mapping].has_functions = true;
    }
  }
}

// "0x1000+0x2000", as several lists if there are more than `most_in_list` addresses.
std::vector<std::string> address_lists(const WantedAddresses& wanted, size_t most_in_list) {
  std::vector<std::string> lists;
  size_t listed = 0;
  for (auto at = wanted.begin(); at != wanted.end(); at = wanted.upper_bound(at->first)) {
    if (listed++ % most_in_list == 0) lists.emplace_back();
    lists.back() += fmt::format("{}{:#x}", lists.back().empty() ? "" : "+", at->first);
  }
  return lists;
}

// The protocol is a POST. Since Go 1.22, net/http/pprof refuses that and reads the URL's query.
Result<std::string> ask_for_symbols(const std::string& endpoint, const WantedAddresses& wanted,
                                    const Flags& flags, const LoadObserver& observer) {
  Result<std::string> posted =
      fetch_url(endpoint, flags, observer, address_lists(wanted, wanted.size()).front());
  if (posted || !contains(posted.error().message, "server response: 405")) return posted;
  constexpr size_t kMostInUrl = 400;  // within the 8 KB that proxies commonly allow
  std::string replies;
  for (const std::string& list : address_lists(wanted, kMostInUrl)) {
    TRY_ASSIGN(const std::string reply,
               fetch_url(fmt::format("{}?{}", endpoint, list), flags, observer));
    replies.append(reply).push_back('\n');
  }
  return replies;
}

}  // namespace

std::vector<RemoteSymbol> parse_symbol_reply(std::string_view reply) {
  std::vector<RemoteSymbol> symbols;
  for (const std::string_view line : split(reply, '\n')) {
    const size_t gap = line.find_first_of(" \t");
    if (gap == std::string_view::npos || !line.starts_with("0x")) continue;
    const std::optional<uint64_t> address = parse_uint(line.substr(0, gap), 16);
    const std::string_view name = trim(line.substr(gap));
    if (address && !name.empty()) symbols.push_back({*address, name});
  }
  return symbols;
}

void symbolize_remotely(Profile& profile, std::span<const RemoteMapping> servers, bool force,
                        const Flags& flags, const LoadObserver& observer) {
  for (const auto& [endpoint, wanted] : addresses_by_endpoint(profile, servers, force)) {
    if (wanted.empty()) continue;
    const Result<std::string> reply = ask_for_symbols(endpoint, wanted, flags, observer);
    if (!reply) {
      profile.notes.push_back("no remote symbols: " + reply.error().message);
      continue;
    }
    ProfileBuilder builder(std::move(profile));
    apply_symbol_reply(*reply, wanted, builder);
    profile = std::move(builder).finish();
  }
}

}  // namespace profscope
