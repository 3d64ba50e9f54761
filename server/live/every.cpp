// -every: loads a source again and again, as the censuses of a series.
#include <algorithm>
#include <chrono>
#include <future>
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

// All that a heap profile's process has ever allocated. It falls only if the process is another.
std::optional<int64_t> allocated_since_start(const Profile& profile) {
  const auto type = std::ranges::find(profile.sample_types, "alloc_space", &SampleType::type);
  if (type == profile.sample_types.end() || profile.duration_nanos != 0) return std::nullopt;
  int64_t sum = 0;
  for (const auto& chunk : profile.chunks) {
    const auto& values = chunk->values[static_cast<size_t>(type - profile.sample_types.begin())];
    for (size_t row = 0; row < values.size(); ++row) sum += values[row];
  }
  return sum;
}

class Repeater {
 public:
  Repeater(const LoadRequest& request, const LoadObserver& observer, LiveReporter& reporter)
      : request_(request_for_one_census(request)),
        observer_(observer),
        reporter_(reporter),
        window_({.censuses = static_cast<size_t>(request.flags.window)}) {
    const auto now = std::chrono::system_clock::now().time_since_epoch();
    series_.profile().time_nanos = std::chrono::nanoseconds(now).count();
  }

  // Fails only if the first profile that loads can never make a series.
  Status take_census(int64_t time) {
    Result<LoadedProfile> loaded = load_and_watch();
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
      mark_restart(*loaded->profile, time);
      reporter_.set(LiveStatus::State::kLive);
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
    if (!cause_of_gap_.empty()) profile.notes.push_back("the last load failed: " + cause_of_gap_);
    LoadedProfile version = *latest_;
    version.profile = std::make_shared<const Profile>(std::move(profile));
    return version;
  }

 private:
  // A source that hangs fails only when its timeout is over, which is too late to say so.
  Result<LoadedProfile> load_and_watch() {
    constexpr std::chrono::seconds kLeastPatience{2};
    const WallClock::time_point start = WallClock::now();
    std::future<Result<LoadedProfile>> loading = std::async(
        std::launch::async, [&] { return load_profile(request_, {.cancel = observer_.cancel}); });
    if (loading.wait_for(kLeastPatience + 2 * usual_time_) == std::future_status::timeout &&
        latest_) {
      reporter_.set(LiveStatus::State::kNotAnswering, "The request has had no reply yet", start);
    }
    Result<LoadedProfile> loaded = loading.get();
    const WallClock::duration taken = WallClock::now() - start;
    if (loaded) usual_time_ = latest_ ? std::min(usual_time_, taken) : taken;
    return loaded;
  }

  void mark_restart(const Profile& profile, int64_t time) {
    const std::optional<int64_t> allocated = allocated_since_start(profile);
    const std::optional<int64_t> before = std::exchange(allocated_, allocated);
    if (!allocated || allocated >= before) return;
    series_.add_marker({time, kNone<TrackId>, series_.string("restarted")});
    reporter_.restarted();
  }

  void add_gap(int64_t time, const std::string& cause) {
    series_.add_census(time, true);
    if (cause != cause_of_gap_) observer_.inform(cause + "; trying again");
    if (!latest_) observer_.progress("Trying again: " + cause, -1);
    reporter_.set(LiveStatus::State::kNotAnswering, cause);
    cause_of_gap_ = cause;
  }

  LoadRequest request_;
  const LoadObserver& observer_;
  LiveReporter& reporter_;
  ProfileBuilder series_;
  CensusWindow window_;
  std::optional<LoadedProfile> latest_;
  std::string cause_of_gap_;          // empty unless the last load failed
  WallClock::duration usual_time_{};  // of a load: the shortest so far
  std::optional<int64_t> allocated_;
};

void sleep_unless_cancelled(RepeatClock::time_point until, const LoadObserver& observer) {
  constexpr std::chrono::milliseconds kStep{50};
  while (!observer.cancelled() && RepeatClock::now() < until) {
    std::this_thread::sleep_until(std::min(until, RepeatClock::now() + kStep));
  }
}

}  // namespace

Status load_repeatedly(const LoadRequest& request, const LoadObserver& observer,
                       const Publisher& publish, LiveReporter& reporter) {
  TRY_ASSIGN(const auto interval, parse_repeat_interval(request.flags.every));
  Repeater repeater(request, observer, reporter);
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
