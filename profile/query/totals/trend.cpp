#include "profile/query/totals/trend.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <string_view>
#include <tuple>

#include "profile/query/totals/trial_values.h"

namespace profscope {
namespace {

// One odd run is an outlier, not a level.
constexpr size_t kShortestLevel = 2;
constexpr size_t kMostSteps = 16;

// Cuts a series into levels. It first cuts more often than there can be steps, and then takes back
// the cuts that fail the test. Testing each cut as it is made would miss a rise that a fall undoes.
class StepFinder {
 public:
  // `is_count` says that the values vary at least as counts of samples do.
  StepFinder(std::vector<double> series, double tick, bool is_count, MeanTest& test)
      : series_(std::move(series)), tick_(tick), is_count_(is_count), test_(test) {
    for (const double value : series_) sums_.push_back(sums_.back() + value);
  }

  std::vector<Step> find() && {
    const size_t most = std::clamp<size_t>(series_.size() / 6, 2, kMostSteps);
    for (size_t made = 0; made < most; ++made) add_best_cut();
    while (cuts_.size() > 2 && remove_weakest_cut()) continue;
    std::vector<Step> steps;
    for (size_t at = 1; at + 1 < cuts_.size(); ++at) {
      steps.push_back({.first = cuts_[at - 1],
                       .run = cuts_[at],
                       .end = cuts_[at + 1],
                       .change = {std::llround(mean(cuts_[at - 1], cuts_[at])),
                                  std::llround(mean(cuts_[at], cuts_[at + 1]))}});
    }
    return steps;
  }

 private:
  struct Cut {
    size_t run = 0;
    double gain = -1;  // by how much it lessens the squared distances from the levels
  };

  double mean(size_t first, size_t end) const {
    return (sums_[end] - sums_[first]) / static_cast<double>(end - first);
  }

  Cut best_cut(size_t first, size_t end) const {
    Cut best;
    for (size_t run = first + kShortestLevel; run + kShortestLevel <= end; ++run) {
      const double step = mean(run, end) - mean(first, run);
      const double gain = step * step * static_cast<double>(run - first) *
                          static_cast<double>(end - run) / static_cast<double>(end - first);
      if (gain > best.gain) best = {run, gain};
    }
    return best;
  }

  void add_best_cut() {
    Cut best;
    for (size_t at = 1; at < cuts_.size(); ++at) {
      if (const Cut cut = best_cut(cuts_[at - 1], cuts_[at]); cut.gain > best.gain) best = cut;
    }
    if (best.gain > 0)
      cuts_.insert(std::upper_bound(cuts_.begin(), cuts_.end(), best.run), best.run);
  }

  // The step over its margin, by a t test of the two levels with their variances pooled. A level
  // that varies more than that keeps its own, or one odd run and its neighbour would pass for one.
  double strength(size_t first, size_t run, size_t end) const {
    const std::span<const double> all(series_);
    const Moments before = Moments::of(all.subspan(first, run - first), tick_);
    const Moments after = Moments::of(all.subspan(run, end - run), tick_);
    const auto old_runs = static_cast<double>(before.count);
    const auto new_runs = static_cast<double>(after.count);
    const double freedom = old_runs + new_runs - 2;
    double variance =
        ((old_runs - 1) * before.variance + (new_runs - 1) * after.variance) / freedom;
    if (is_count_) variance = std::max(variance, tick_ * std::max(before.mean, after.mean));
    if (variance == 0) return 0;
    const double error = std::sqrt(std::max(variance, before.variance) / old_runs +
                                   std::max(variance, after.variance) / new_runs);
    return std::abs(after.mean - before.mean) / (test_.critical_value(freedom) * error);
  }

  // Also moves each cut to the best place between its neighbours. False if all of them hold.
  bool remove_weakest_cut() {
    for (size_t at = 1; at + 1 < cuts_.size(); ++at) {
      cuts_[at] = best_cut(cuts_[at - 1], cuts_[at + 1]).run;
    }
    std::vector<double> strengths;
    for (size_t at = 1; at + 1 < cuts_.size(); ++at) {
      strengths.push_back(strength(cuts_[at - 1], cuts_[at], cuts_[at + 1]));
    }
    const auto weakest = std::min_element(strengths.begin(), strengths.end());
    if (*weakest > 1) return false;
    cuts_.erase(cuts_.begin() + 1 + (weakest - strengths.begin()));
    return true;
  }

  std::vector<double> series_;
  std::vector<double> sums_{0};  // of the values before each run
  std::vector<size_t> cuts_{0, series_.size()};
  double tick_;
  bool is_count_;
  MeanTest& test_;
};

Status check_history(const Query& query, const Selection& selection) {
  if (!query.profile.has_trials()) return fail("a trend needs several runs: load them with -runs");
  if (selection.is_comparison) return fail("a trend takes runs in order, and no base");
  if (selection.mean) return fail("a trend does not go with -mean");
  return {};
}

Result<Trend> make_trend(const Query& query, const Selection& selection) {
  TRY(check_history(query, selection));
  TRY_ASSIGN(const Shared<TrialValues> values, node_trial_values(query, selection));
  Trend trend{.by_cum = query.options.sort == "cum",
              .per_operation = is_per_operation(query.profile, selection.type())};
  for (const Trial& trial : values->trials())
    trend.runs.push_back(query.profile.runs[trial.run].name);
  if (trend.runs.size() < Trend::kFewestRuns) {
    return fail("a trend needs at least {} runs, and there are {}", Trend::kFewestRuns,
                trend.runs.size());
  }
  // Each place in each series is a test.
  const size_t places = trend.runs.size() + 1 - 2 * kShortestLevel;
  MeanTest total_test(places);
  trend.total_steps =
      StepFinder(values->series(CellId::kTotal), values->tick(), false, total_test).find();
  MeanTest test(places * count_testable_nodes(*values, selection, trend.by_cum));
  for (const NodeId node : selection.nodes().ids()) {
    if (query.environment.cancelled()) return cancelled_error();
    const CellId cell = node_cell(node, trend.by_cum);
    if (values->is_empty(cell)) continue;
    for (Step& step : StepFinder(values->series(cell), values->tick(), true, test).find()) {
      step.node = node;
      step.label = selection.nodes()[node].label();
      trend.steps.push_back(std::move(step));
    }
  }
  const auto key = [](const Step& step) {
    return std::tuple(-std::abs(step.change.amount()), step.run, std::string_view(step.label));
  };
  std::sort(trend.steps.begin(), trend.steps.end(),
            [&](const Step& a, const Step& b) { return key(a) < key(b); });
  return trend;
}

}  // namespace

std::string Step::compare_runs() const {
  return fmt::format("{}-{}:{}-{}", first + 1, run, run + 1, end);
}

size_t Trend::bytes() const {
  size_t sum = (steps.size() + total_steps.size()) * sizeof(Step);
  for (const Step& step : steps) sum += step.label.size();
  for (const std::string& run : runs) sum += run.size();
  return sum;
}

Query whole_history(Query query) {
  query.options.compare_runs.clear();
  return query;
}

Result<Shared<Trend>> find_trend(const Query& query, const Selection& selection) {
  const CacheKey key("trend", selection.key, query.options.sort, query.options.normalize);
  return cached<Trend>(query, key, [&](const Query& own) { return make_trend(own, selection); });
}

}  // namespace profscope
