// The HTTP client.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profile/base/result.h"
#include "server/fetch/reply.h"
#include "server/flags.h"
#include "server/load_observer.h"

namespace profscope {

// The source as a URL, with a scheme; nothing if it names a file.
std::optional<std::string> source_url(std::string_view source);

// The same, made ready to fetch: with -seconds, and the path of Go's CPU profile if it has none.
std::optional<std::string> profile_url(std::string_view source, const Flags& flags);

// For how long the server of the URL will profile before it answers; 0 if the URL does not say.
int64_t profile_seconds(std::string_view url);

// Where the server of a profile's URL turns addresses into names.
std::string symbol_endpoint(std::string_view url);

// `url` as it may be logged or saved.
std::string without_credentials(std::string_view url);

struct RequestHeader {
  std::string name;
  std::string value;
};

struct HttpRequest {
  std::string url;
  std::optional<std::string_view> body{};  // makes it a POST
  std::vector<RequestHeader> headers{};    // -header overrides these; an empty one is not sent
  bool keeps_compressed = false;  // for a profile, whose reader inflates it on another core
};

// The reply, whatever its status. Honours the proxy variables and the flags for TLS, headers,
// sockets, timeouts and redirects. Credentials are masked in an error and in a refusal's text.
Result<FetchedReply> send_request(const HttpRequest& request, const Flags& flags,
                                  const LoadObserver& observer);

// The body of a successful reply. A failure names the URL and gives the server's own text.
Result<std::string> fetch_url(const std::string& address, const Flags& flags,
                              const LoadObserver& observer,
                              std::optional<std::string_view> post_body = std::nullopt);

}  // namespace profscope
