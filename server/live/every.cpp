// -every: loads a source again and again, as the censuses of a series.
#include <algorithm>
#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <utility>

#include "profile/base/text.h"
#include "profile/model/census_window.h"
#include "profile/model/units.h"
#include "server/fetch/fetch.h"
#include "server/live/live.h"
#include "server/load/census_series.h"

namespace profscope {
namespace {

using RepeatClock = std::chrono::steady_clock;

Result<std::chrono::nanoseconds> parse_repeat_interval(const std::string& text) {
  using namespace std::chrono_literals;
  const std::chrono::nanoseconds interval(parse_duration(text).value_or(0));
  if (interval >= 1ms && interval <= 365 * 24h) return interval;
  return fail("invalid -every {}: expected a duration such as 10s, of 1ms or more", quote(text));
}

LoadRequest request_for_one_census(LoadRequest request) {
  request.flags.every.clear();
  request.flags.strict = true;  // a sum that lacks one server is a gap, not a dip
  request.save_fetched = false;
  for (Source& source : request.sources) {
    // A bare host:port otherwise stands for the CPU profile.
    std::string url = source_url(source.location).value_or("");
    if (url.ends_with('/')) url.pop_back();
    if (!url.empty() && url.find_first_of("/?", url.find("://") + 3) == std::string::npos) {
      source.location = url + "/debug/pprof/heap";
    }
  }
  return request;
}

class Repeater {
 public:
  Repeater(const LoadRequest& request, const LoadObserver& observer)
      : request_(request_for_one_census(request)),
        observer_(observer),
        window_({.censuses = static_cast<size_t>(request.flags.window)}) {
    const auto now = std::chrono::system_clock::now().time_since_epoch();
    series_.profile().time_nanos = std::chrono::nanoseconds(now).count();
  }

  // Fails only if the first profile that loads can never make a series.
  Status take_census(int64_t time) {
    Result<LoadedProfile> loaded = load_profile(request_, {.cancel = observer_.cancel});
    if (observer_.cancelled()) return {};
    if (!loaded) {
      add_gap(time, loaded.error().message);
    } else if (const Status added = add_snapshot(series_, *loaded->profile, time); !added) {
      const Error error = fail("{}: {}", loaded->name, added.error().message);
      if (!latest_) return error;
      add_gap(time, error.message);
    } else {
      if (!std::exchange(cause_of_gap_, "").empty())
        observer_.inform(loaded->name + " loads again");
      latest_ = *std::move(loaded);
    }
    series_.profile().duration_nanos = time;
    window_.slide(series_);
    return {};
  }

  // Nothing until one load has told the sample types.
  std::optional<LoadedProfile> version() {
    if (!latest_) return std::nullopt;
    Profile profile = series_.snapshot();
    profile.notes = latest_->profile->notes;
    if (std::ranges::any_of(profile.censuses, &Census::failed)) {
      profile.notes.push_back("a failed load is a gap; the last was " + last_failure_);
    }
    LoadedProfile version = *latest_;
    version.profile = std::make_shared<const Profile>(std::move(profile));
    return version;
  }

 private:
  void add_gap(int64_t time, const std::string& cause) {
    series_.add_census(time, true);
    if (cause != cause_of_gap_) observer_.inform(cause + "; trying again");
    if (!latest_) observer_.progress("Trying again: " + cause, -1);
    last_failure_ = cause_of_gap_ = cause;
  }

  LoadRequest request_;
  const LoadObserver& observer_;
  ProfileBuilder series_;
  CensusWindow window_;
  std::optional<LoadedProfile> latest_;
  std::string cause_of_gap_;  // empty unless the last load failed
  std::string last_failure_;
};

void sleep_unless_cancelled(RepeatClock::time_point until, const LoadObserver& observer) {
  constexpr std::chrono::milliseconds kStep{50};
  while (!observer.cancelled() && RepeatClock::now() < until) {
    std::this_thread::sleep_until(std::min(until, RepeatClock::now() + kStep));
  }
}

}  // namespace

Status load_repeatedly(const LoadRequest& request, const LoadObserver& observer,
                       const Publisher& publish) {
  TRY_ASSIGN(const auto interval, parse_repeat_interval(request.flags.every));
  Repeater repeater(request, observer);
  const RepeatClock::time_point start = RepeatClock::now();
  for (std::chrono::nanoseconds time{0}; !observer.cancelled();) {
    TRY(repeater.take_census(time.count()));
    if (std::optional<LoadedProfile> version = repeater.version()) publish(*std::move(version));
    // A slow load skips the turns that it overran, so that the server gets a rest.
    time = ((RepeatClock::now() - start) / interval + 1) * interval;
    sleep_unless_cancelled(start + time, observer);
  }
  return {};
}

}  // namespace profscope
