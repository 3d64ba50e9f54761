// HTTP_PROXY, HTTPS_PROXY and NO_PROXY, with Go's rules.
#pragma once

#include <string>
#include <string_view>

namespace profscope {

// Whether to connect directly: to loopback, or to what the NO_PROXY list names. An IPv6 `host`
// has no brackets.
bool bypasses_proxy(std::string_view host, std::string_view port, std::string_view no_proxy);

// The URL of the proxy that the environment chooses, or "".
std::string proxy_for(bool tls, std::string_view host, std::string_view port);

}  // namespace profscope
