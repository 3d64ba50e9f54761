#include "server/fetch/proxy.h"

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "profile/base/text.h"
#include "profile/host/files.h"

namespace profscope {
namespace {

// Whether `host` is an address in "10.0.0.0/8" or "fd00::/8", or is the address "10.1.2.3".
bool is_in_network(std::string_view host, std::string_view network) {
  const std::vector<std::string_view> parts = split(network, '/');
  const int family = contains(host, ":") ? AF_INET6 : AF_INET;
  const uint64_t all_bits = family == AF_INET6 ? 128 : 32;
  const std::optional<uint64_t> bits = parts.size() == 1 ? all_bits : parse_uint(parts[1]);
  std::array<uint8_t, 16> address{};
  std::array<uint8_t, 16> prefix{};
  if (!bits || *bits > all_bits ||
      inet_pton(family, std::string(host).c_str(), address.data()) != 1 ||
      inet_pton(family, std::string(parts[0]).c_str(), prefix.data()) != 1) {
    return false;
  }
  for (size_t bit = 0; bit < *bits; ++bit) {
    if (((address[bit / 8] ^ prefix[bit / 8]) & (0x80 >> bit % 8)) != 0) return false;
  }
  return true;
}

// "example.com" also covers its subdomains; ".example.com" and "*.example.com" only them.
bool matches_exception(std::string_view host, std::string_view port, std::string_view entry) {
  if (entry == "*" || is_in_network(host, entry)) return true;
  if (const size_t colon = entry.rfind(':');
      colon != std::string_view::npos && !entry.ends_with(']')) {
    if (entry.substr(colon + 1) != port) return false;
    entry = entry.substr(0, colon);
  }
  if (consume_prefix(entry, "[")) consume_suffix(entry, "]");
  consume_prefix(entry, "*");
  if (entry.empty()) return false;
  if (entry.starts_with('.')) return host.ends_with(entry);
  return host == entry || is_in_network(host, entry) || host.ends_with(fmt::format(".{}", entry));
}

std::string variable_in_either_case(const char* name) {
  const std::string value = environment_variable(name);
  return value.empty() ? environment_variable(to_lower(name).c_str()) : value;
}

}  // namespace

bool bypasses_proxy(std::string_view host, std::string_view port, std::string_view no_proxy) {
  const std::string name = to_lower(host);
  if (name == "localhost" || is_in_network(name, "127.0.0.0/8") || is_in_network(name, "::1")) {
    return true;
  }
  const std::vector<std::string_view> entries = split(no_proxy, ',');
  return std::any_of(entries.begin(), entries.end(), [&](std::string_view entry) {
    return matches_exception(name, port, to_lower(trim(entry)));
  });
}

std::string proxy_for(bool tls, std::string_view host, std::string_view port) {
  const std::string proxy = variable_in_either_case(tls ? "HTTPS_PROXY" : "HTTP_PROXY");
  if (proxy.empty() || bypasses_proxy(host, port, variable_in_either_case("NO_PROXY"))) return "";
  return contains(proxy, "://") ? proxy : "http://" + proxy;
}

}  // namespace profscope
