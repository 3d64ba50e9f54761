#include "server/load/store_source.h"

#include <algorithm>
#include <utility>

#include "profile/host/native.h"
#include "server/fetch/fetch.h"

namespace profscope {
namespace {

class StoreSource final : public ProfileSource {
 public:
  StoreSource(std::string title, Result<StorePart> part)
      : title_(std::move(title)), part_(std::move(part)) {}

  StorePart& part() { return *part_; }

  std::string name() const override { return part_ && !part_->name.empty() ? part_->name : title_; }
  std::string title() const override { return title_; }
  Result<SourceProfile> read(const Flags&, const LoadObserver&) override {
    TRY(part_);
    return SourceProfile{std::move(part_->profile)};
  }
  bool is_stored() const override { return true; }

 private:
  std::string title_;
  Result<StorePart> part_;
};

bool keeps_parts_apart(const Flags& flags) { return flags.runs || flags.snapshots; }

// A merge adds durations up, but the parts of a query lasted just as long as its window.
void span_window(std::vector<StorePart>& parts, Window window) {
  for (StorePart& part : parts) part.profile.duration_nanos = 0;
  parts.front().profile.time_nanos = window.from * kNanosPerMilli;
  parts.front().profile.duration_nanos = window.length() * kNanosPerMilli;
}

// Equal windows add up to a rate, and so do those that follow each other.
bool have_one_rate(const std::vector<Window>& windows) {
  return std::ranges::all_of(windows, [&](Window a) {
    return std::ranges::all_of(windows, [&](Window b) {
      return (a.from == b.from && a.until == b.until) || a.until <= b.from || b.until <= a.from;
    });
  });
}

}  // namespace

void StoreQueries::query(const std::string& url, Side side,
                         std::vector<std::unique_ptr<ProfileSource>>& sources) {
  const Result<StoreUrl> parsed = StoreUrl::parse(url, now_);
  const ReadOptions options{.limits = flags_.limits, .executor = &thread_pool()};
  Result<StoreParts> answer = parsed ? fetch_parts(*parsed, flags_, options, observer_)
                                     : Result<StoreParts>(parsed.error());
  if (!answer) {
    const std::string shown = without_credentials(url);
    sources.push_back(
        std::make_unique<StoreSource>(shown, fail("{}: {}", shown, answer.error().message)));
    return;
  }
  windows_[side].push_back(parsed->window);
  if (!keeps_parts_apart(flags_)) span_window(answer->parts, parsed->window);
  for (const std::string& note : answer->notes) {
    notes_.push_back(fmt::format("{}: {}", parsed->title(), note));
  }
  for (StorePart& part : answer->parts) {
    auto source = std::make_unique<StoreSource>(parsed->title(), std::move(part));
    parts_.push_back({&source->part(), side});
    sources.push_back(std::move(source));
  }
}

Status StoreQueries::equalize_windows() {
  const bool parts_stay_apart = keeps_parts_apart(flags_);
  const BySide<int64_t> sides{covered_length(windows_.after), covered_length(windows_.before)};
  if (parts_.empty()) return {};
  const bool is_one_sided = sides.after == 0 || sides.before == 0;
  if (is_one_sided && (!flags_.base.empty() || !flags_.diff_base.empty())) {
    notes_.push_back(fmt::format(
        "One side is {} of a store's profiles and the other is not from a store, so they are not "
        "compared as rates. Only shares, as with -normalize, may be comparable.",
        format_length(sides.after + sides.before)));
  }
  if (is_one_sided && !parts_stay_apart) return {};
  if (!parts_stay_apart && !(have_one_rate(windows_.after) && have_one_rate(windows_.before))) {
    return fail(
        "the windows of one side overlap in part, so it has no single rate; give its queries the "
        "same from= and until=");
  }
  const auto length_of = [&](const Part& one) {
    return parts_stay_apart ? one.part->window.length() : sides[one.side];
  };
  // A side that was scaled up would seem to have more samples, and so less noise, than it has.
  const int64_t common =
      parts_stay_apart ? length_of(parts_.front()) : std::min(sides.after, sides.before);
  bool any_differs = false;
  for (const Part& one : parts_) {
    if (length_of(one) == common) continue;
    TRY(scale_to_length(one.part->profile, length_of(one), common));
    any_differs = true;
  }
  if (any_differs) {
    notes_.push_back(
        "The windows differ in length, so they are compared as rates: values are per " +
        format_length(common) + ".");
  }
  return {};
}

}  // namespace profscope
