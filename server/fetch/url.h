// The URLs that people type, as Boost.URL's.
#pragma once

#include <boost/url/url.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace profscope {

// Accepts the stray characters that browsers and Go accept, and has a host or is nothing.
std::optional<boost::urls::url> parse_url(std::string_view text);

// Where a Location header leads from `base`.
std::optional<boost::urls::url> resolve_url(const boost::urls::url& base,
                                            std::string_view reference);

inline bool is_socks(const boost::urls::url& url) { return url.scheme().starts_with("socks5"); }
inline bool uses_tls(const boost::urls::url& url) { return url.scheme() != "http"; }

// The URL's own, or else its scheme's.
std::string port_of(const boost::urls::url& url);

}  // namespace profscope
