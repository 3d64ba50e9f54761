#include "server/load/download.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <memory>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "profile/host/memory.h"
#include "server/fetch/fetch.h"

namespace profscope {
namespace {

// Most of a fetch is waiting for the server to profile itself, so this is not tied to the cores.
constexpr size_t kMaxConcurrentFetches = 128;

void download_one(PendingSource& pending, const Flags& flags, const LoadObserver& observer) try {
  Result<std::string> body = fetch_url(pending.url, flags, observer);
  if (body) {
    pending.source.content = std::make_shared<const std::string>(*std::move(body));
  } else {
    pending.fetched = body.error();
  }
} catch (const std::exception& exception) {
  pending.fetched = fail("{}: {}", pending.source.location, cause_of(exception));
}

}  // namespace

void download_sources(std::span<PendingSource> sources, const Flags& flags,
                      const LoadObserver& observer) {
  std::vector<PendingSource*> remote;
  int64_t seconds = 0;
  for (PendingSource& pending : sources) {
    if (pending.source.content) continue;
    const std::optional<std::string> url = profile_url(pending.source.location, flags);
    if (!url) continue;
    pending.url = *url;
    pending.source.location = without_credentials(*url);
    observer.inform("Fetching profile over HTTP from " + pending.source.location);
    seconds = std::max(seconds, profile_seconds(*url));
    remote.push_back(&pending);
  }
  if (seconds > 0) observer.inform(fmt::format("Please wait... ({}s)", seconds));

  std::atomic<size_t> next = 0;
  std::atomic<size_t> finished = 0;
  LoadObserver each = observer;
  if (remote.size() > 1) {
    each.progress = [&](const std::string&, double fraction) {
      const auto count = static_cast<double>(remote.size());
      const auto done = static_cast<double>(finished);
      const auto running = static_cast<double>(std::min(next.load(), remote.size())) - done;
      observer.progress(fmt::format("Fetching {} profiles", remote.size()),
                        (done + running * std::max(fraction, 0.0)) / count);
    };
  }
  std::vector<std::jthread> threads(std::min(remote.size(), kMaxConcurrentFetches));
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (size_t index = next++; index < remote.size(); index = next++) {
        download_one(*remote[index], flags, each);
        ++finished;
      }
    });
  }
}

}  // namespace profscope
