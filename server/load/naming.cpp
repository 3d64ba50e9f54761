#include "server/load/naming.h"

#include <algorithm>

#include "profile/base/text.h"
#include "profile/host/native.h"
#include "profile/model/perf_marks.h"
#include "server/load/remote_symbols.h"
#include "symbolize/resolve/symbolize.h"
#include "symbolize/support/demangle.h"

namespace profscope {
namespace {

bool has_nameless_location(const Profile& profile) {
  return std::any_of(profile.locations.begin(), profile.locations.end(),
                     [](const Location& location) { return location.line_count == 0; });
}

}  // namespace

Result<SymbolizeMode> parse_symbolize_mode(std::string_view text) {
  SymbolizeMode mode;
  const std::string lowered = to_lower(text);
  for (std::string_view word : split(lowered, ':')) {
    if (word == "none" || word == "no") return SymbolizeMode{.local = false, .remote = false};
    if (word == "local" || word == "fastlocal" || word == "remote") {
      mode.remote = word == "remote";
      mode.local = !mode.remote;
      mode.fast |= word == "fastlocal";
      continue;
    }
    consume_prefix(word, "demangle=");
    if (word == "force") {
      mode.force = true;
    } else if (word == "full" || word == "none" || word == "templates") {
      mode.demangle = word;
      mode.force = true;
    } else if (word == "default") {
      if (!mode.demangle) mode.demangle = "";
    } else if (!word.empty()) {
      return fail(
          "-symbolize: unknown mode {}; expected "
          "[none|local|fastlocal|remote][:force][:demangle=none|full|templates|default]",
          quote(word));
    }
  }
  return mode;
}

Result<SymbolSearches> name_addresses(Profile& profile, std::span<const RemoteMapping> servers,
                                      const Flags& flags, const LoadObserver& observer) {
  TRY_ASSIGN(const SymbolizeMode mode, parse_symbolize_mode(flags.symbolize));
  SymbolOptions options = flags.symbols;
  options.force |= mode.force;
  options.fast |= mode.fast;
  const bool has_binary = !options.binary.empty();
  const bool is_perf = is_from_perf(profile);

  SymbolSearches searches;
  if (mode.local && (options.force || has_binary || is_perf || has_nameless_location(profile))) {
    observer.progress("Symbolizing", -1);
    TRY_ASSIGN(searches, symbolize(profile, options, thread_pool()));
  } else if (has_binary && !profile.mappings.empty()) {
    profile.mappings.begin()->file = profile.strings.intern(options.binary);
  }
  if (mode.remote && !servers.empty()) {
    symbolize_remotely(profile, servers, options.force, flags, observer);
  }
  // perf keeps the instances of a template apart, and pprof does not.
  const std::string detail = mode.demangle.value_or(is_perf ? "templates" : "");
  if (mode.local || mode.remote) demangle_names(profile, detail, options.force);
  return searches;
}

}  // namespace profscope
