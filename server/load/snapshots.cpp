#include "server/load/snapshots.h"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "profile/base/text.h"
#include "profile/model/edit.h"
#include "server/load/census_series.h"

namespace profscope {
namespace {

constexpr int64_t kSnapshotSpacing = 1'000'000'000;

// A shell lists heap.10 before heap.2. Names that do not first differ in a number stay as given.
std::vector<size_t> in_order_of_numbers(SourceSpan sources) {
  constexpr std::string_view kDigits = "0123456789";
  std::vector<size_t> ordered;
  std::vector<std::string> names;
  std::string common = sources.front()->name();
  for (const auto& source : sources) {
    ordered.push_back(names.size());
    names.push_back(source->name());
    common.erase(std::ranges::mismatch(common, names.back()).in1, common.end());
  }
  const size_t stem = common.find_last_not_of(kDigits) + 1;
  const auto number = [&](size_t index) {
    const std::string_view digits = std::string_view(names[index]).substr(stem);
    return parse_uint(digits.substr(0, digits.find_first_not_of(kDigits)));
  };
  const auto has_number = [&](size_t index) { return number(index).has_value(); };
  if (std::ranges::all_of(ordered, has_number)) std::ranges::stable_sort(ordered, {}, number);
  return ordered;
}

// Moves each census from its place in the list to the time that its file records, if the files
// record times that tell them apart. A gap goes halfway between its neighbours.
void use_recorded_times(Profile& series, std::vector<int64_t> recorded) {
  std::vector<int64_t> known;
  for (size_t at = 0; at < recorded.size(); ++at) {
    if (!series.censuses[at].failed) known.push_back(recorded[at]);
  }
  std::ranges::sort(known);
  if (known.front() <= 0 || std::ranges::adjacent_find(known) != known.end()) return;
  for (size_t at = 0; at < recorded.size(); ++at) {
    if (!series.censuses[at].failed) continue;
    const int64_t before = at > 0 ? recorded[at - 1] : known.front();
    const auto after = std::ranges::upper_bound(known, before);
    recorded[at] = after == known.end() ? before : std::midpoint(before, *after);
  }

  std::vector<size_t> order(recorded.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t at) { return recorded[at]; });
  ProfileBuilder axis;
  for (const size_t at : order) {
    recorded[at] = axis.add_census(recorded[at] - known.front(), series.censuses[at].failed);
  }
  series.censuses = axis.profile().censuses;
  series.time_nanos = known.front();
  edit_times(series, [&](int64_t time) { return recorded[time / kSnapshotSpacing]; });
}

class SnapshotReader {
 public:
  SnapshotReader(const Flags& flags, const LoadObserver& observer)
      : flags_(flags), quiet_{.inform = observer.inform, .cancel = observer.cancel} {}

  void add(const std::unique_ptr<ProfileSource>& source) {
    const int64_t time = std::ssize(recorded_) * kSnapshotSpacing;
    recorded_.push_back(0);
    if (const Status added = read(source, time); !added) {
      series_.add_census(time, true);
      failures_.push_back(added.error().message);
    }
  }

  Result<MergedSources> finish() && {
    if (merged_.count == 0 || (flags_.strict && !failures_.empty())) {
      return Error{join(failures_, "\n")};
    }
    Profile& series = merged_.profile = std::move(series_).finish();
    for (const std::string& failure : failures_) series.notes.push_back(failure + "; it is a gap");
    use_recorded_times(series, std::move(recorded_));
    series.duration_nanos = series.censuses.back().time;
    TRY(check_sums(series));
    return std::move(merged_);
  }

 private:
  Status read(const std::unique_ptr<ProfileSource>& source, int64_t time) {
    const std::string name = source->name();
    TRY_ASSIGN(MergedSources one, merge_sources({&source, 1}, "source", flags_, quiet_));
    set_label(one.profile, "file", name);
    if (const Status added = add_snapshot(series_, one.profile, time); !added) {
      return fail("{}: {}", name, added.error().message);
    }
    recorded_.back() = one.profile.time_nanos;
    for (const std::string& note : one.profile.notes) {
      series_.profile().notes.push_back(fmt::format("{}: {}", name, note));
    }
    std::ranges::move(one.origins, std::back_inserter(merged_.origins));
    ++merged_.count;
    return {};
  }

  const Flags& flags_;
  LoadObserver quiet_;
  ProfileBuilder series_;
  MergedSources merged_;
  std::vector<int64_t> recorded_;  // for each census: its file's time, or 0
  std::vector<std::string> failures_;
};

}  // namespace

Result<MergedSources> merge_snapshots(SourceSpan sources, const Flags& flags,
                                      const LoadObserver& observer) {
  if (sources.empty()) return fail("no profile source specified");
  const std::string activity = fmt::format("Reading {} snapshots", sources.size());
  SnapshotReader reader(flags, observer);
  double done = 0;
  for (const size_t index : in_order_of_numbers(sources)) {
    observer.progress(activity, done++ / static_cast<double>(sources.size()));
    reader.add(sources[index]);
    if (observer.cancelled()) return cancelled_error();
  }
  return std::move(reader).finish();
}

}  // namespace profscope
