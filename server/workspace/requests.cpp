#include "server/workspace/requests.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "profile/base/text.h"
#include "profile/query/select/selection.h"
#include "server/fetch/fetch.h"
#include "server/load/demo.h"
#include "server/stores/store_url.h"

namespace profscope {
namespace {

// "http://host:port", or nothing for a file.
std::optional<std::string> server_of_source(std::string_view source) {
  const std::optional<std::string> url = source_url(source);
  if (!url) return std::nullopt;
  const std::string shown = without_credentials(*url);
  return shown.substr(0, shown.find_first_of("/?#", shown.find("://") + 3));
}

bool shares_command_line_server(const Invocation& invocation, const Source& source) {
  const auto server = source.content ? std::nullopt : server_of_source(source.location);
  return server && std::ranges::any_of(invocation.sources, [&](const std::string& given) {
           return server_of_source(given) == server;
         });
}

}  // namespace

LoadRequest command_line_request(const Invocation& invocation) {
  LoadRequest request = request_for(invocation);
  // The sides of a -diff_base stay apart, so each query can choose whether to normalize.
  if (!request.flags.diff_base.empty()) request.normalize = false;
  return request;
}

std::string store_to_browse(const Invocation& invocation) {
  const std::vector<std::string>& sources = invocation.sources;
  const Flags& flags = invocation.flags;
  const bool wants_profile =
      !flags.push.empty() || !flags.base.empty() || !flags.diff_base.empty() || is_live(flags);
  return sources.size() == 1 && !wants_profile && is_store_address(sources[0]) ? sources[0] : "";
}

LoadRequest single_request(const LoadRequest& request, Source source) {
  LoadRequest single{.sources = {std::move(source)}, .flags = request.flags};
  Flags& flags = single.flags;
  flags.base = flags.diff_base = {};
  flags.follow = flags.snapshots = false;
  flags.every.clear();
  return single;
}

LoadRequest later_request(const Invocation& invocation, Source source) {
  // Under -allow_remote_changes, anyone could name a server of their own to get the credentials.
  const bool inherits = invocation.sources.empty() ? !invocation.flags.allow_remote_changes
                                                   : shares_command_line_server(invocation, source);
  LoadRequest request = single_request({.flags = invocation.flags}, std::move(source));
  Flags& flags = request.flags;
  flags.seconds = -1;
  flags.operations = 0;
  if (!inherits) {
    flags.header.clear();
    flags.unix_socket = flags.tls_cert = flags.tls_key = "";
    flags.symbols.binary = flags.buildid = flags.add_comment = flags.time_label = "";
    flags.format.clear();
  }
  return request;
}

Options options_that_suit(Options options, const Profile& profile) {
  if (!find_sample_type(profile, options.sample_index)) options.sample_index.clear();
  if (!profile.has_times()) options.time_range.clear();
  return options;
}

bool is_live(const Flags& flags) { return flags.follow || !flags.every.empty(); }

bool can_repeat(const LoadRequest& request) {
  const auto is_spent = [](const Source& source) {
    return source.content != nullptr || source.location == "-" || source.location == kDemoSource;
  };
  return !is_live(request.flags) && std::ranges::none_of(request.sources, is_spent);
}

std::string provisional_name(const LoadRequest& request) {
  const Source& first = request.sources.front();
  if (first.content) return first.location;
  const std::optional<std::string> url = source_url(first.location);
  return url ? without_credentials(*url) : std::string(base_name(first.location));
}

}  // namespace profscope
