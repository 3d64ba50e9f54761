#include "server/stores/parts.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <span>
#include <utility>

#include "profile/base/text.h"
#include "profile/model/edit.h"
#include "profile/model/merge.h"
#include "profile/model/units.h"
#include "server/stores/browse.h"
#include "server/stores/store.h"

namespace profscope {
namespace {

// Enough to tell where in its window the data begins and ends.
constexpr int64_t kSurveySteps = 20;

// A remainder of less than half a step would be a noisy run, so it joins the step before it.
std::vector<Window> steps_of(const StoreUrl& url) {
  if (url.step == 0) return {url.window};
  std::vector<Window> steps = cut_window(url.window, url.step);
  if (steps.size() > 1 && steps.back().length() < url.step / 2) {
    steps.pop_back();
    steps.back().until = url.window.until;
  }
  return steps;
}

// Pyroscope shortens a window to its look-back limit without a word, and a service may be younger
// than the window. Either would pass for a lower rate.
std::string note_on_coverage(const StoredTotals& totals, Window window) {
  const auto [first, last] = std::ranges::minmax(totals.points, {}, &StoredTotal::time);
  const Window covered{std::max(first.time, window.from),
                       std::min(last.time + totals.step, window.until)};
  constexpr int64_t kUploadDelay = 60'000;
  if (window.length() - covered.length() <= std::max(window.length() / 10, kUploadDelay)) return "";
  return "there is data only " + format_window(covered);
}

// Parca sends no period, and Pyroscope a guess, but the noise of a comparison is judged by it.
// Sampled times are multiples of the real period.
int64_t period_of(const Profile& profile) {
  if (!unit_ratio(profile.sample_types[0].unit, "nanoseconds") ||
      profile.sample_types[0].unit != profile.period_type.unit) {
    return 0;
  }
  uint64_t period = 0;
  for (const auto& chunk : profile.chunks) {
    for (uint32_t row = 0; row < chunk->size(); ++row) {
      const auto value = static_cast<uint64_t>(chunk->values[0][row]);
      if (period == 0 || value % period != 0) period = std::gcd(period, value);
    }
  }
  return static_cast<int64_t>(std::min<uint64_t>(period, INT64_MAX));
}

// The sum of the replies, which has no samples if they have none.
Result<Profile> read_replies(std::span<const std::string> replies, ReadOptions options) {
  options.format = "pprof";
  std::vector<Profile> pieces;
  for (const std::string& reply : replies) {
    Input input(memory_source(reply), options.limits);
    if (input.at_end() && input.status()) continue;
    Result<Profile> piece = read_profile(input, options);
    if (!piece) return fail("the store's reply: {}", piece.error().message);
    if (piece->sample_count() > 0) pieces.push_back(*std::move(piece));
  }
  if (pieces.size() <= 1) return pieces.empty() ? Profile() : std::move(pieces[0]);
  ProfileMerger merger;
  for (const Profile& piece : pieces) TRY(merger.add(piece));
  return std::move(merger).finish();
}

class PartFetcher {
 public:
  PartFetcher(const StoreUrl& url, const Flags& flags, const LoadObserver& observer)
      : url_(url), selector_(url.selector), store_(url, flags, observer) {}

  Result<StoreParts> fetch(const ReadOptions& options) && {
    if (!url_.has_query) {
      return fail("the URL has no query; without other flags, it lists what the store holds");
    }
    TRY_ASSIGN(const StoredType type, find_type(store_, url_));
    selector_.type = type.id;
    TRY_ASSIGN(const StoredTotals survey,
               store_.totals(selector_, url_.window, kSurveySteps, url_.by));
    if (survey.points.empty()) return no_data();
    TRY(plan(survey));
    TRY(read_all(options));

    const size_t planned = result_.parts.size();
    std::erase_if(result_.parts,
                  [](const StorePart& part) { return part.profile.sample_count() == 0; });
    if (result_.parts.empty()) return no_data();
    if (url_.step > 0 && result_.parts.size() < planned) {
      note(fmt::format("{} of {} parts have no data, and are left out",
                       planned - result_.parts.size(), planned));
    }
    note(note_on_coverage(survey, url_.window));
    note(note_on_delay(url_));
    note_on_negations();
    if (type.is_snapshot) {
      note(
          fmt::format("the store adds up all the snapshots of {} in a window, so the values are "
                      "not those of one moment",
                      type.sample_type));
    }
    return std::move(result_);
  }

 private:
  Error no_data() {
    Error error = explain_no_data(store_, selector_, url_.window);
    if (const std::string delay = note_on_delay(url_); !delay.empty())
      error.message += "\n" + delay;
    return error;
  }

  // Profiles that lack the label of by= are the part whose value is empty.
  Status plan(const StoredTotals& survey) {
    std::set<std::string> groups;
    for (const StoredTotal& point : survey.points) groups.insert(point.group);
    if (!url_.by.empty() && groups.rbegin()->empty()) {
      TRY(check_label(store_, selector_.type, url_.window, url_.by));
      return fail("by: none of the matching profiles has the label {}", quote(url_.by));
    }
    const int64_t steps = url_.step > 0 ? url_.window.length() / url_.step : 1;
    TRY(store_.check_request_count(steps * std::ssize(groups)));
    for (const Window& window : steps_of(url_)) {
      for (const std::string& group : groups) {
        std::vector<std::string> name;
        wanted_.push_back({selector_, window});
        if (url_.step > 0) name.push_back(format_instant(window.from));
        if (!url_.by.empty()) {
          name.push_back(
              wanted_.back().selector.matchers.emplace_back(Matcher{url_.by, "=", group}).text());
        }
        result_.parts.push_back({join(name, " "), window});
      }
    }
    return {};
  }

  Status read_all(const ReadOptions& options) {
    TRY_ASSIGN(auto replies, store_.merges(wanted_));
    std::vector<Status> outcomes(replies.size());
    options.executor->for_each(replies.size(), [&](size_t index, size_t) {
      outcomes[index] = read_part(index, std::exchange(replies[index], {}), options);
    });
    for (const Status& outcome : outcomes) TRY(outcome);
    for (StorePart& part : result_.parts) {
      for (std::string& text : std::exchange(part.profile.notes, {})) note(std::move(text));
    }
    return {};
  }

  Status read_part(size_t index, std::span<const std::string> replies, const ReadOptions& options) {
    StorePart& part = result_.parts[index];
    Profile& profile = part.profile;
    TRY_ASSIGN(profile, read_replies(replies, options));
    if (profile.sample_count() == 0) return {};
    store_.protocol().mend(profile);
    profile.period = period_of(profile);
    profile.time_nanos = part.window.from * kNanosPerMilli;
    profile.duration_nanos = part.window.length() * kNanosPerMilli;
    profile.comments = {fmt::format("Query: {} {} on {}", selector_.text(),
                                    format_window(url_.window), url_.address)};
    if (url_.by.empty()) return {};
    const std::string& group = wanted_[index].selector.matchers.back().value;
    if (!group.empty()) set_label(profile, url_.by, group);
    return {};
  }

  // A misspelt label under != leaves nothing out. It is no error, since a label such as `canary`
  // may come and go.
  void note_on_negations() {
    for (const Matcher& matcher : selector_.matchers) {
      if (!matcher.relation.starts_with('!') || matcher.label.starts_with("__")) continue;
      const Status known = check_label(store_, selector_.type, url_.window, matcher.label);
      if (!known) {
        note(
            fmt::format("{} may have left nothing out: {}", matcher.text(), known.error().message));
      } else if (url_.kind == StoreUrl::Kind::kParca && !matcher.value.empty()) {
        note(fmt::format("under {}, Parca may also leave out the profiles that lack that label",
                         matcher.text()));
      }
    }
  }

  void note(std::string text) {
    std::vector<std::string>& notes = result_.notes;
    if (!text.empty() && std::ranges::find(notes, text) == notes.end()) {
      notes.push_back(std::move(text));
    }
  }

  const StoreUrl& url_;
  Selector selector_;
  Store store_;
  std::vector<MergeWanted> wanted_;  // for each part
  StoreParts result_;
};

}  // namespace

Result<StoreParts> fetch_parts(const StoreUrl& url, const Flags& flags, const ReadOptions& options,
                               const LoadObserver& observer) {
  return PartFetcher(url, flags, observer).fetch(options);
}

Status scale_to_length(Profile& part, int64_t own_length, int64_t length) {
  const double factor = static_cast<double>(length) / static_cast<double>(own_length);
  // Each sample passes its rounding error on. Otherwise a third of many single counts would be 0.
  double carry = 0;
  bool fits = scale_exactly(part.period, factor) && scale_exactly(part.duration_nanos, factor);
  edit_chunks(part, [&](SampleChunk& chunk) {
    chunk.values[0] = chunk.values[0].map([&](int64_t value, size_t) {
      const double exact = static_cast<double>(value) * factor + carry;
      fits = fits && std::abs(exact) < 0x1p63;
      const double rounded = std::floor(exact + 0.5);  // round() would make -1 of a carry of -0.5
      carry = exact - rounded;
      return fits ? static_cast<int64_t>(rounded) : value;
    });
  });
  if (!fits) return fail("scaling to {} makes a value overflow 64 bits", format_length(length));
  return check_sums(part);
}

}  // namespace profscope
