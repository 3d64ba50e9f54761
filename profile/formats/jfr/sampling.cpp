#include "profile/formats/jfr/sampling.h"

#include <iterator>
#include <string_view>

#include "profile/base/text.h"
#include "profile/model/units.h"

namespace profscope::jfr {

Sampling::Sampling(const Chunk& chunk) {
  // What async-profiler means by an interval of 0.
  constexpr int64_t kUsualCpuPeriod = 10'000'000;
  constexpr int64_t kUsualWallPeriod = 50'000'000;
  std::optional<int64_t> interval;
  for (const Event& event : chunk.settings()) {
    const Value setting = chunk.value_of(event);
    const Type* const owner = chunk.type(setting["id"].number());
    if (owner == nullptr || !event.is_whole()) continue;
    const bool is_of_cpu = owner->name.ends_with(".ExecutionSample");
    const std::string name = setting["name"].text();
    const std::string value = setting["value"].text();
    const int64_t number = bounded(parse_double(value).value_or(0));
    if (is_of_cpu && name == "period") {
      const int64_t period = parse_duration(value).value_or(0);
      if (period > 0) cpu_periods_[setting["startTime"].number()] = period;
    } else if (is_of_cpu && name == "interval") {
      interval = number;
    } else if (is_of_cpu ? name == "wall"
                         : owner->name == "datadog.MethodSample" && name == "interval") {
      wall_period_ = number > 0 ? number : kUsualWallPeriod;
    } else if (owner->name == "jdk.ActiveRecording" && name == "event") {
      event_ = value;
    } else if (owner->name == "jdk.ObjectAllocationInNewTLAB" && name == "alloc") {
      allocation_interval = number;
    } else if (owner->name == "profiler.Malloc" && name == "nativemem") {
      malloc_interval = number;
    }
  }
  if (interval && event_ == "wall" && !wall_period_) {
    wall_period_ = *interval > 0 ? *interval : kUsualWallPeriod;
  } else if (interval && counted_event().empty()) {
    cpu_periods_ = {{0, *interval > 0 ? *interval : kUsualCpuPeriod}};
  }
}

std::optional<int64_t> Sampling::cpu_period(int64_t ticks) const {
  if (cpu_periods_.empty()) return std::nullopt;
  const auto later = cpu_periods_.upper_bound(ticks);
  return (later == cpu_periods_.begin() ? later : std::prev(later))->second;
}

bool Sampling::is_wall_sample(Value execution_sample) const {
  return event_ == "wall" || (wall_period_ && execution_sample["state"].text() != "STATE_DEFAULT");
}

std::string Sampling::counted_event() const {
  for (const std::string_view clock : {"cpu", "cpu-clock", "itimer", "ctimer", "wall"}) {
    if (event_ == clock) return {};
  }
  return event_;
}

}  // namespace profscope::jfr
