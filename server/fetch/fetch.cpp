#include "server/fetch/fetch.h"

#include <algorithm>
#include <cctype>
#include <chrono>
#include <utility>
#include <vector>

#include "profile/base/limits.h"
#include "profile/base/text.h"
#include "profile/formats/base64.h"
#include "profile/query/options/query.h"
#include "server/fetch/connection.h"
#include "server/fetch/proxy.h"
#include "server/fetch/reply.h"
#include "server/fetch/socks.h"
#include "server/fetch/url.h"

namespace profscope {
namespace {

using boost::urls::url;

constexpr size_t kMaxRefusalSize = 64 << 10;

// The error does not quote the header, which may well be a secret.
Result<std::vector<RequestHeader>> parse_headers(const std::vector<std::string>& lines) {
  const auto in_name = [](unsigned char c) { return c > ' ' && c < 0x7F; };
  const auto in_value = [](unsigned char c) { return c >= ' ' || c == '\t'; };
  std::vector<RequestHeader> headers;
  for (const std::string_view line : lines) {
    const size_t colon = line.find(':');
    const std::string_view name = line.substr(0, colon);
    if (colon == std::string_view::npos || name.empty() ||
        !std::all_of(name.begin(), name.end(), in_name) ||
        !std::all_of(line.begin(), line.end(), in_value)) {
      return fail("-header takes one line of the form 'Name: value'");
    }
    headers.push_back({std::string(name), std::string(trim(line.substr(colon + 1)))});
  }
  return headers;
}

void add_unless_given(std::vector<RequestHeader>& headers, std::string name, std::string value) {
  const auto same = [&](const RequestHeader& other) {
    return to_lower(other.name) == to_lower(name);
  };
  if (!value.empty() && std::none_of(headers.begin(), headers.end(), same)) {
    headers.push_back({std::move(name), std::move(value)});
  }
}

// "" if the URL names no user.
std::string basic_authorization(const url& address) {
  if (!address.has_userinfo()) return "";
  return "Basic " + encode_base64(address.user() + ":" + address.password());
}

std::string request_head(std::string_view method, std::string_view target,
                         const std::vector<RequestHeader>& headers) {
  std::string head = fmt::format("{} {} HTTP/1.1\r\n", method, target);
  for (const RequestHeader& header : headers) {
    head += fmt::format("{}: {}\r\n", header.name, header.value);
  }
  return head + "\r\n";
}

bool is_same_origin(const url& a, const url& b) {
  return uses_tls(a) == uses_tls(b) && to_lower(a.host()) == to_lower(b.host()) &&
         port_of(a) == port_of(b);
}

bool is_redirect(const FetchedReply& reply) {
  return reply.status / 100 == 3 && !reply.location.empty();
}

// The server is silent for all of `duration`, and then needs time to send.
int64_t timeout_seconds(int64_t chosen, int64_t duration) {
  if (chosen <= 0) return duration > 0 ? duration + duration / 2 + 10 : 65;
  return duration > 0 && chosen >= duration ? std::max(chosen, duration + 5) : chosen;
}

// One URL, through its redirects.
class Fetch {
 public:
  Fetch(url first, std::vector<RequestHeader> headers, const HttpRequest& request,
        const Flags& flags, const LoadObserver& observer)
      : first_(std::move(first)),
        headers_(std::move(headers)),
        request_(request),
        flags_(flags),
        observer_(observer),
        duration_(profile_seconds(first_.buffer())),
        timeout_(timeout_seconds(flags.timeout, duration_)),
        activity_("Fetching " + without_credentials(first_.buffer())) {
    add_unless_given(headers_, "Authorization", basic_authorization(first_));
  }

  Result<FetchedReply> run() {
    std::optional<std::string_view> body = request_.body;
    url current = first_;
    for (int64_t redirects = 0;; ++redirects) {
      TRY_ASSIGN(FetchedReply reply, exchange(current, body));
      if (!is_redirect(reply)) return reply;
      if (redirects >= flags_.max_redirects) {
        return over_limit("the number of redirects", "max_redirects", flags_.max_redirects);
      }
      std::optional<url> next = resolve_url(current, reply.location);
      if (!next) return fail("redirected to {}", quote(without_credentials(reply.location)));
      current = *std::move(next);
      at_origin_ = at_origin_ && is_same_origin(current, first_);
      if (reply.status < 307) body.reset();
    }
  }

  // A server may echo what it was sent.
  std::string without_secrets(std::string text) const {
    std::vector<std::string> secrets = {first_.password()};
    for (const RequestHeader& header : headers_) {
      const std::string last_word = header.value.substr(header.value.rfind(' ') + 1);
      if (to_lower(header.name) != "host") secrets.push_back(last_word);
    }
    constexpr std::string_view kMask = "***";
    for (const std::string& secret : secrets) {
      if (secret.size() <= kMask.size()) continue;
      for (size_t at = 0; (at = text.find(secret, at)) != std::string::npos;) {
        text.replace(at, secret.size(), kMask);
      }
    }
    return text;
  }

 private:
  Status keep_waiting() const {
    if (observer_.cancelled()) return cancelled_error();
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
    if (elapsed.count() >= static_cast<double>(timeout_)) {
      return fail("timed out after {} s; -timeout allows more", timeout_);
    }
    const double waited = duration_ > 0 ? elapsed.count() / static_cast<double>(duration_) : -1;
    observer_.progress(activity_, std::min(1.0, std::max(received_, waited)));
    return {};
  }

  Result<std::optional<url>> choose_proxy(const url& target) const {
    const std::string text = proxy_for(uses_tls(target), target.host_address(), port_of(target));
    if (text.empty() || !flags_.unix_socket.empty()) return std::optional<url>();
    std::optional<url> proxy = parse_url(text);
    if (!proxy || (proxy->scheme() != "http" && !is_socks(*proxy))) {
      return fail("the proxy {} is not an http:// or socks5:// URL", without_credentials(text));
    }
    return proxy;
  }

  static Status open_tunnel(Connection& connection, const url& target, const url& proxy) {
    const std::string authority =
        fmt::format("{}:{}", std::string_view(target.encoded_host()), port_of(target));
    std::vector<RequestHeader> headers = {{"Host", authority}};
    add_unless_given(headers, "Proxy-Authorization", basic_authorization(proxy));
    TRY(connection.send(request_head("CONNECT", authority, headers)));
    TRY_ASSIGN(const FetchedReply reply, read_reply(connection, {.answers_connect = true}));
    if (!reply.is_success()) return fail("proxy response: {}", describe_refusal(reply));
    return {};
  }

  Status open(Connection& connection, const url& target, const std::optional<url>& proxy) const {
    const url& peer = proxy ? *proxy : target;
    const Status connected = flags_.unix_socket.empty()
                                 ? connection.connect(peer.host_address(), port_of(peer))
                                 : connection.connect_unix(flags_.unix_socket);
    if (!connected) return fail("{}{}", proxy ? "proxy: " : "", connected.error().message);
    if (proxy && is_socks(*proxy)) TRY(open_socks_tunnel(connection, target, *proxy));
    if (!uses_tls(target)) return {};
    if (proxy && !is_socks(*proxy)) TRY(open_tunnel(connection, target, *proxy));
    TlsSettings settings{.authorities = flags_.tls_ca};
    if (at_origin_) {
      settings.verify = first_.scheme() != "https+insecure";
      settings.certificate = flags_.tls_cert;
      settings.key = flags_.tls_key;
    }
    return connection.start_tls(target.host_address(), settings);
  }

  // `forwarder` is a proxy that reads the request, as opposed to one that tunnels it.
  std::string request_for(const url& target, const url* forwarder,
                          std::optional<std::string_view> body) const {
    const std::string host(target.encoded_host_and_port());
    std::vector<RequestHeader> headers;
    if (at_origin_) headers = headers_;
    for (const auto& [name, value] : request_.headers) add_unless_given(headers, name, value);
    add_unless_given(headers, "Host", host);
    add_unless_given(headers, "User-Agent", "profscope");
    add_unless_given(headers, "Accept-Encoding", "gzip");
    add_unless_given(headers, "Connection", "close");
    if (body) {
      add_unless_given(headers, "Content-Type", "application/octet-stream");
      add_unless_given(headers, "Content-Length", std::to_string(body->size()));
    }
    std::string path(target.encoded_target());
    if (!path.starts_with('/')) path.insert(0, 1, '/');
    if (forwarder != nullptr) {
      path = "http://" + host + path;
      add_unless_given(headers, "Proxy-Authorization", basic_authorization(*forwarder));
    }
    return request_head(body ? "POST" : "GET", path, headers).append(body.value_or(""));
  }

  Result<FetchedReply> exchange(const url& target, std::optional<std::string_view> body) {
    const std::string_view scheme = target.scheme();
    if (scheme != "http" && scheme != "https" && scheme != "https+insecure") {
      return fail("the scheme {} is not http, https or https+insecure", quote(scheme));
    }
    TRY_ASSIGN(const std::optional<url> proxy, choose_proxy(target));
    Connection connection([this] { return keep_waiting(); });
    TRY(open(connection, target, proxy));
    const bool is_forwarded = proxy && !is_socks(*proxy) && !uses_tls(target);
    TRY(connection.send(request_for(target, is_forwarded ? &*proxy : nullptr, body)));
    return read_reply(connection, {.max_size = flags_.limits.max_input_size,
                                   .keeps_compressed = request_.keeps_compressed,
                                   .on_body = [this](double fraction) { received_ = fraction; }});
  }

  const url first_;
  std::vector<RequestHeader> headers_;  // the user's, which may be secrets
  const HttpRequest& request_;
  const Flags& flags_;
  const LoadObserver& observer_;
  const int64_t duration_;
  const int64_t timeout_;
  const std::string activity_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  // Credentials, and the waiver of verification, end for good at a redirect to another origin.
  bool at_origin_ = true;
  double received_ = -1;
};

}  // namespace

Result<FetchedReply> send_request(const HttpRequest& request, const Flags& flags,
                                  const LoadObserver& observer) {
  TRY_ASSIGN(std::vector<RequestHeader> headers, parse_headers(flags.header));
  std::optional<url> parsed = parse_url(request.url);
  if (!parsed) return fail("not a valid URL");
  Fetch fetch(*std::move(parsed), std::move(headers), request, flags, observer);
  Result<FetchedReply> reply = fetch.run();
  if (!reply) return Error{fetch.without_secrets(reply.error().message)};
  if (!reply->is_success()) {
    reply->reason = fetch.without_secrets(reply->reason);
    reply->body = fetch.without_secrets(reply->body.substr(0, kMaxRefusalSize));
  }
  return reply;
}

Result<std::string> fetch_url(const std::string& address, const Flags& flags,
                              const LoadObserver& observer,
                              std::optional<std::string_view> post_body) {
  Result<FetchedReply> reply = send_request({address, post_body}, flags, observer);
  if (reply && reply->is_success()) return std::move(reply->body);
  return fail("{}: {}", without_credentials(address),
              reply ? "server response: " + describe_refusal(*reply) : reply.error().message);
}

}  // namespace profscope
