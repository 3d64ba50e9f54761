#include "server/stores/store_client.h"

#include <chrono>
#include <utility>

#include "profile/base/text.h"
#include "server/fetch/concurrency.h"
#include "server/fetch/fetch.h"
#include "server/stores/json_reply.h"

namespace profscope {
namespace {

constexpr int kMostAttempts = 4;
constexpr std::chrono::milliseconds kFirstPause{250};
constexpr std::chrono::seconds kLongestPause{30};

// Both stores wrap their message in JSON.
void unwrap_message(FetchedReply& refusal) {
  const Json body = Json::parse(refusal.body, nullptr, false);
  const auto message = body.find("message");
  if (message != body.end() && message->is_string()) refusal.body = message->get<std::string>();
}

// Parca reports a reply that is too large for its gateway as a 429.
bool is_too_large(const FetchedReply& refusal) {
  return contains(refusal.body, "message larger than max");
}

// How long to wait before the next attempt; nothing if there should be none.
std::optional<std::chrono::milliseconds> pause_after(const FetchedReply& refusal, int attempt,
                                                     bool is_write) {
  const bool is_unavailable = refusal.status >= 502 && refusal.status <= 504;
  const bool may_pass = refusal.status == 429 || (is_unavailable && !is_write);
  if (!may_pass || is_too_large(refusal) || attempt == kMostAttempts) return std::nullopt;
  const std::optional<int64_t> asked = parse_int(refusal.retry_after);
  if (!asked || *asked < 0) return kFirstPause * (1 << (attempt - 1));
  if (*asked > kLongestPause.count()) return std::nullopt;
  return std::chrono::seconds(*asked);
}

}  // namespace

StoreClient::StoreClient(const StoreUrl& url, const Flags& flags, const LoadObserver& observer)
    : base_(url.http), tenant_(url.tenant), flags_(flags), quiet_{.cancel = observer.cancel} {}

Result<std::string> StoreClient::send(const StoreRequest& request) const {
  HttpRequest http{
      base_ + request.path, request.body, {{"X-Scope-OrgID", tenant_}}, request.keeps_compressed};
  if (request.body) http.headers.push_back({"Content-Type", std::string(request.content_type)});
  // Without this, Pyroscope hides label names such as k8s.pod.name.
  http.headers.push_back({"Accept", "*/*;allow-utf8-labelnames=true"});
  for (int attempt = 1;; ++attempt) {
    TRY_ASSIGN(FetchedReply reply, send_request(http, flags_, quiet_));
    if (reply.is_success()) return std::move(reply.body);
    unwrap_message(reply);
    if (const auto pause = pause_after(reply, attempt, request.is_write)) {
      TRY(rest(*pause, quiet_));
      continue;
    }
    std::string message = "server response: " + describe_refusal(reply);
    if (attempt > 1) message += fmt::format(" (tried {} times)", attempt);
    if (is_too_large(reply)) message += "; step= fetches the window in smaller parts";
    return Error{message};
  }
}

}  // namespace profscope
