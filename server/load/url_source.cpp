#include "server/load/url_source.h"

#include <algorithm>
#include <atomic>
#include <exception>

#include "profile/host/memory.h"
#include "server/fetch/concurrency.h"
#include "server/fetch/fetch.h"

namespace profscope {

void UrlSource::fetch(const Flags& flags, const LoadObserver& observer) try {
  Result<std::string> body = fetch_url(url_, flags, observer);
  if (body) {
    reply_ = std::make_shared<const std::string>(*std::move(body));
  } else {
    failure_ = body.error();
  }
} catch (const std::exception& exception) {
  failure_ = fail("{}: {}", name(), cause_of(exception));
}

std::string UrlSource::name() const { return without_credentials(url_); }

Result<SourceProfile> UrlSource::read(const Flags& flags, const LoadObserver& observer) {
  if (!reply_) return failure_;
  return read_source({name(), reply_}, flags, observer);
}

void fetch_all(std::span<UrlSource* const> sources, const Flags& flags,
               const LoadObserver& observer) {
  int64_t seconds = 0;
  for (const UrlSource* source : sources) {
    observer.inform("Fetching profile over HTTP from " + source->name());
    seconds = std::max(seconds, profile_seconds(source->url()));
  }
  if (seconds > 0) observer.inform(fmt::format("Please wait... ({}s)", seconds));

  std::atomic<size_t> started = 0;
  std::atomic<size_t> finished = 0;
  LoadObserver each = observer;
  if (sources.size() > 1) {
    each.progress = [&](const std::string&, double fraction) {
      const auto done = static_cast<double>(finished);
      const double running = static_cast<double>(started) - done;
      observer.progress(
          fmt::format("Fetching {} profiles", sources.size()),
          (done + running * std::max(fraction, 0.0)) / static_cast<double>(sources.size()));
    };
  }
  // Most of a fetch is waiting for the server to profile itself, so this is not tied to the cores.
  constexpr size_t kMaxConcurrentFetches = 128;
  run_concurrently(sources.size(), kMaxConcurrentFetches, [&](size_t index) {
    ++started;
    sources[index]->fetch(flags, each);
    ++finished;
  });
}

}  // namespace profscope
