#include "server/fetch/url.h"

#include <algorithm>
#include <array>
#include <boost/url/parse.hpp>
#include <cctype>
#include <filesystem>
#include <system_error>
#include <utility>
#include <vector>

#include "profile/base/text.h"
#include "server/fetch/fetch.h"

namespace profscope {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// Percent-encodes all but letters, digits, escapes and `allowed`.
std::string encode_strays(std::string_view text, std::string_view allowed) {
  std::string encoded;
  for (size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    const bool is_escape =
        byte == '%' && at + 2 < text.size() && parse_uint(text.substr(at + 1, 2), 16);
    if (std::isalnum(byte) != 0 || is_escape || allowed.find(text[at]) != kNowhere) {
      encoded += text[at];
    } else {
      encoded += fmt::format("%{:02X}", byte);
    }
  }
  return encoded;
}

constexpr std::string_view kInUserInfo = "-._~!$&'()*+,;=:";
constexpr std::string_view kInTarget = "-._~!$&'()*+,;=:@/?";

// SCHEME://USER_INFO@HOST TARGET. It splits even what is no valid URL, to hide a password in it.
struct UrlParts {
  std::string_view scheme;  // with "://"
  std::string_view user_info;
  std::string_view host;  // with the port
  std::string_view target;
};

bool is_host_and_port(std::string_view text) {
  const size_t colon = text.rfind(':');
  return colon != kNowhere && parse_uint(text.substr(colon + 1)).has_value();
}

UrlParts split_url(std::string_view text) {
  UrlParts parts;
  if (const size_t slashes = text.find("://"); slashes != kNowhere && slashes < text.find('/')) {
    parts.scheme = text.substr(0, slashes + 3);
    text.remove_prefix(parts.scheme.size());
  }
  std::string_view authority = text.substr(0, text.find_first_of("/?#"));
  // A colon with no port after it: the password holds a slash.
  if (contains(authority, ":") && !contains(authority, "@") && !authority.ends_with(']') &&
      !is_host_and_port(authority) && contains(text, "@")) {
    authority = text.substr(0, text.find_first_of("/?#", text.find('@')));
  }
  parts.target = text.substr(authority.size());
  const size_t at = authority.rfind('@');
  if (at != kNowhere) parts.user_info = authority.substr(0, at);
  parts.host = authority.substr(at == kNowhere ? 0 : at + 1);
  return parts;
}

bool is_secret_parameter(std::string_view name) {
  constexpr std::array<std::string_view, 7> kMarks = {"token", "secret", "password",  "signature",
                                                      "key",   "auth",   "credential"};
  return name == "sig" || std::any_of(kMarks.begin(), kMarks.end(), [&](std::string_view mark) {
           return contains_ignoring_case(name, mark);
         });
}

bool names_a_file(std::string_view source) {
  std::error_code error;
  return source == "-" || std::filesystem::exists(source, error);
}

}  // namespace

std::optional<boost::urls::url> parse_url(std::string_view text) {
  const UrlParts parts = split_url(text);
  const std::string cleaned = fmt::format(
      "{}{}{}{}{}{}", to_lower(parts.scheme), encode_strays(parts.user_info, kInUserInfo),
      parts.user_info.empty() ? "" : "@", parts.host.starts_with(':') ? "localhost" : "",
      parts.host, encode_strays(parts.target.substr(0, parts.target.find('#')), kInTarget));
  const auto parsed = boost::urls::parse_uri(cleaned);
  if (!parsed || parsed->encoded_host().empty()) return std::nullopt;
  if (!parsed->port().empty() && parsed->port_number() == 0) return std::nullopt;
  return boost::urls::url(*parsed);
}

std::optional<boost::urls::url> resolve_url(const boost::urls::url& base,
                                            std::string_view reference) {
  if (!split_url(reference).scheme.empty()) return parse_url(reference);
  if (reference.starts_with("//")) {
    return parse_url(fmt::format("{}:{}", std::string_view(base.scheme()), reference));
  }
  const std::string cleaned = encode_strays(reference.substr(0, reference.find('#')), kInTarget);
  const auto relative = boost::urls::parse_relative_ref(cleaned);
  boost::urls::url resolved;
  if (!relative || !boost::urls::resolve(base, *relative, resolved)) return std::nullopt;
  return resolved;
}

std::string port_of(const boost::urls::url& url) {
  if (!url.port().empty()) return url.port();
  if (is_socks(url)) return "1080";
  return uses_tls(url) ? "443" : "80";
}

std::optional<std::string> source_url(std::string_view source) {
  if (!contains(source, ":") || names_a_file(source)) return std::nullopt;
  const UrlParts parts = split_url(source);
  if (!parts.scheme.empty()) return std::string(source);
  if (is_host_and_port(parts.host) || !parts.user_info.empty() || parts.host.starts_with('[')) {
    return fmt::format("http://{}", source);
  }
  return std::nullopt;
}

std::optional<std::string> profile_url(std::string_view source, const Flags& flags) {
  std::optional<std::string> text = source_url(source);
  if (!text && !flags.unix_socket.empty() && !names_a_file(source)) {
    text = fmt::format("http://{}{}", source.starts_with('/') ? "localhost" : "", source);
  }
  if (!text) return std::nullopt;
  std::optional<boost::urls::url> url = parse_url(*text);
  if (!url) return text;  // fetch_url says what is wrong with it
  if (url->encoded_path().size() <= 1) url->set_encoded_path("/debug/pprof/profile");
  if (flags.seconds > 0) {
    std::string query;
    for (const std::string_view entry : split(url->encoded_query(), '&')) {
      if (!entry.empty() && !entry.starts_with("seconds=")) query += fmt::format("{}&", entry);
    }
    url->set_encoded_query(fmt::format("{}seconds={}", query, flags.seconds));
  }
  return std::string(url->buffer());
}

int64_t profile_seconds(std::string_view url) {
  const std::vector<std::string_view> halves = split(split_url(url).target, '?');
  for (std::string_view entry : split(halves.back(), '&')) {
    if (consume_prefix(entry, "seconds=")) {
      return std::clamp<int64_t>(parse_int(entry).value_or(0), 0, INT32_MAX);
    }
  }
  constexpr int64_t kServersDefault = 30;
  return halves[0].ends_with("/pprof/profile") ? kServersDefault : 0;
}

std::string symbol_endpoint(std::string_view url) {
  const UrlParts parts = split_url(url);
  const std::string_view path = parts.target.substr(0, parts.target.find('?'));
  constexpr std::array<std::string_view, 5> kGperftoolsPaths = {
      "/pprof/heap", "/pprof/growth", "/pprof/profile", "/pprof/pmuprofile", "/pprof/contention"};
  const bool is_plain = contains(path, "/debug/pprof/") ||
                        std::any_of(kGperftoolsPaths.begin(), kGperftoolsPaths.end(),
                                    [&](std::string_view end) { return path.ends_with(end); });
  return std::string(url.substr(0, url.size() - parts.target.size())) +
         clean_path(fmt::format("/{}/../{}", path, is_plain ? "symbol" : "symbolz"));
}

std::string without_credentials(std::string_view url) {
  const UrlParts parts = split_url(url);
  const size_t question = parts.target.find('?');
  std::string shown =
      fmt::format("{}{}{}", parts.scheme, parts.host, parts.target.substr(0, question));
  if (question == kNowhere) return shown;
  char separator = '?';
  for (const std::string_view entry : split(parts.target.substr(question + 1), '&')) {
    const std::string_view name = entry.substr(0, entry.find('='));
    shown += std::exchange(separator, '&');
    shown += is_secret_parameter(name) ? fmt::format("{}=REDACTED", name) : std::string(entry);
  }
  return shown;
}

}  // namespace profscope
