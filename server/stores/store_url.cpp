#include "server/stores/store_url.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "profile/base/text.h"
#include "server/fetch/fetch.h"

namespace profscope {
namespace {

using UrlParameters = std::map<std::string, std::string>;

// Only escapes are decoded: a plus sign belongs to a regular expression or a time zone, and a
// stray percent sign to a label.
std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (size_t at = 0; at < text.size(); ++at) {
    const bool may_be_escape = text[at] == '%' && at + 2 < text.size();
    const auto byte = may_be_escape ? parse_uint(text.substr(at + 1, 2), 16) : std::nullopt;
    decoded += byte ? static_cast<char>(*byte) : text[at];
    if (byte) at += 2;
  }
  return decoded;
}

// The last of a repeated parameter counts, so that "$URL&from=now-1d" overrides $URL.
Result<UrlParameters> read_url_parameters(std::string_view text) {
  static const RE2 entry(R"(([^&=]*)=?((?:"(?:[^"\\]|\\.)*"|[^&])*)&?)");  // & may be in quotes
  const std::vector<std::string> known = {"query", "from", "until", "by", "step", "tenant"};
  UrlParameters parameters;
  re2::StringPiece rest(text.data(), text.size());
  for (std::string name, value; !rest.empty();) {
    const size_t left = rest.size();
    if (!RE2::Consume(&rest, entry, &name, &value) || rest.size() == left) {
      return fail("the parameters are not UTF-8");
    }
    if (!name.empty() && std::ranges::find(known, name) == known.end()) {
      return fail("unknown parameter {}; a store takes {}", quote(name), join(known, ", "));
    }
    parameters[name] = percent_decoded(value);
  }
  return parameters;
}

Status read_address(std::string_view address, StoreUrl& url) {
  static const RE2 form(
      R"((?i)(pyroscope|parca)(?:\+(https?|https\+insecure))?://(.*@)?(\[[^/]*\]|[^/@:]*)(:\d+)?(/[^@]*?)?/*)");
  std::string kind, scheme, user, host, port, prefix;
  if (!RE2::FullMatch({address.data(), address.size()}, form, &kind, &scheme, &user, &host, &port,
                      &prefix) ||
      (host.empty() && port.empty())) {
    return fail(
        "expected pyroscope://HOST:PORT or parca://HOST:PORT, with +https before :// for TLS");
  }
  url.kind = to_lower(kind) == "parca" ? StoreUrl::Kind::kParca : StoreUrl::Kind::kPyroscope;
  if (scheme.empty() && port.empty()) port = url.kind == StoreUrl::Kind::kParca ? ":7070" : ":4040";
  if (prefix == "/") prefix.clear();
  url.http =
      fmt::format("{}://{}{}{}{}", scheme.empty() ? "http" : scheme, user, host, port, prefix);
  url.address = without_credentials(address);
  return {};
}

Status read_window(int64_t now, StoreUrl& url) {
  const auto instant = [&](std::string_view name, std::string_view text) -> Result<int64_t> {
    if (const std::optional<int64_t> time = parse_instant(text, now)) return *time;
    return fail("{}: {} is not a time such as now-90m or 2026-01-05T10:00:00Z", name, quote(text));
  };
  constexpr int64_t kDefaultLength = 3'600'000;
  Window& window = url.window;
  TRY_ASSIGN(window.until, instant("until", url.until.empty() ? "now" : url.until));
  window.from = window.until - kDefaultLength;
  if (!url.from.empty()) {
    TRY_ASSIGN(window.from, instant("from", url.from));
  }
  return {};
}

}  // namespace

Result<StoreUrl> StoreUrl::parse(std::string_view text, int64_t now) {
  StoreUrl url;
  text = trim(text);
  const size_t question = std::min(text.find('?'), text.size());
  TRY(read_address(text.substr(0, question), url));
  TRY_ASSIGN(UrlParameters given,
             read_url_parameters(text.substr(std::min(question + 1, text.size()))));
  url.has_query = !given["query"].empty();
  TRY_ASSIGN(url.selector, Selector::parse(given["query"]));
  url.from = given["from"];
  url.until = given["until"];
  TRY(read_window(now, url));
  url.by = given["by"];
  if (const std::string& step = given["step"]; !step.empty()) {
    url.step = parse_length(step).value_or(0);
    if (url.step < 1000)
      return fail("step: {} is not a length such as 1h, of 1s or more", quote(step));
  }
  url.tenant = given["tenant"];
  if (std::ranges::any_of(url.tenant, [](unsigned char c) { return c < ' '; })) {
    return fail("tenant: {} cannot be sent in a header", quote(url.tenant));
  }
  return url;
}

std::string StoreUrl::title() const {
  const std::vector<std::string_view> id = split(selector.type, ':');
  std::string text(id.size() >= 5 ? id[1] : selector.type);  // of a full ID, the sample type
  if (!selector.matchers.empty()) text += selector.braces();
  if (!from.empty()) text += " from " + from;
  if (!until.empty()) text += " until " + until;
  return text;
}

bool is_store_url(std::string_view text) {
  static const RE2 scheme(R"((?i)^(pyroscope|parca)(\+[\w+]*)?://)");
  return RE2::PartialMatch({text.data(), text.size()}, scheme);
}

bool is_store_address(std::string_view text) {
  if (!is_store_url(text)) return false;
  const Result<StoreUrl> url = StoreUrl::parse(text);
  return url && !url->has_query;
}

Status check_store_history(std::string_view text) {
  const Result<StoreUrl> url = StoreUrl::parse(text);
  if (!url || url->by.empty() || url->step == 0) return {};
  return fail("-trend needs one run for each step; leave out by={}", url->by);
}

}  // namespace profscope
