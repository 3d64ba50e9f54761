#include "server/http/guard.h"

#include <algorithm>
#include <string>

#include "profile/base/text.h"

namespace profscope {
namespace {

// "Example.com:80" -> "example.com", "[::1]:80" -> "[::1]".
std::string host_without_port(std::string_view authority) {
  const size_t colon = authority.rfind(':');
  const bool has_port = colon != std::string_view::npos && !authority.ends_with(']');
  return to_lower(has_port ? authority.substr(0, colon) : authority);
}

bool names_loopback(std::string_view host) {
  const bool is_numeric = host.find_first_not_of("0123456789.") == std::string_view::npos;
  return host == "localhost" || host == "[::1]" || (is_numeric && host.starts_with("127."));
}

// "https://example.com:80/path" -> "example.com:80"; "" for the origin "null".
std::string authority_of_origin(std::string_view url) {
  if (!consume_prefix(url, "http://") && !consume_prefix(url, "https://")) return {};
  return to_lower(url.substr(0, url.find('/')));
}

}  // namespace

Guard::Guard(const Flags& flags, const ListenAddress& address)
    : own_host_(to_lower(address.host)),
      is_loopback_(address.is_loopback),
      allows_changes_(address.is_loopback || flags.allow_remote_changes) {
  for (const std::string& list : flags.allow_host) {
    for (const std::string_view name : split(list, ',')) proxy_hosts_.push_back(to_lower(name));
  }
}

bool Guard::is_proxy(std::string_view authority) const {
  return std::ranges::any_of(proxy_hosts_, [&](const std::string& allowed) {
    return allowed == host_without_port(authority) || allowed == to_lower(authority);
  });
}

Status Guard::check_host(const Request& request) const {
  const std::string_view authority = request.header("host");
  const std::string host = host_without_port(authority);
  // Every browser sends a Host, so a request with none is not a web page's.
  if (!is_loopback_ || authority.empty()) return {};
  if (names_loopback(host) || host == own_host_ || is_proxy(authority)) return {};
  return fail("the host {} is not this server's; behind a proxy, start it with -allow_host={}",
              quote(host), host);
}

bool Guard::is_same_origin(const Request& request) const {
  const std::string_view site = request.header("sec-fetch-site");
  if (!site.empty()) return site == "same-origin" || site == "none";

  std::string_view origin = request.header("origin");
  if (origin.empty()) origin = request.header("referer");
  // A program such as curl has no origin. A browser that gives none is hiding it.
  if (origin.empty()) return !request.header("user-agent").starts_with("Mozilla/");
  const std::string authority = authority_of_origin(origin);
  if (authority.empty()) return false;
  return authority == to_lower(request.header("host")) || is_proxy(authority);
}

Status Guard::check_read(const Request& request) const {
  const bool is_marked =
      !request.header("sec-fetch-site").empty() || !request.header("origin").empty();
  const bool is_link = request.header("sec-fetch-dest") == "document";
  if (!is_marked || is_link || is_same_origin(request)) return {};
  return fail("another site may not read from this server");
}

Status Guard::check_change(const Request& request) const {
  if (!allows_changes_) {
    return fail(
        "changes are off while the server listens beyond loopback; "
        "start it with -allow_remote_changes to allow them");
  }
  if (!is_same_origin(request)) return fail("a change needs a same-origin request");
  return {};
}

}  // namespace profscope
