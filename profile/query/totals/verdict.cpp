#include "profile/query/totals/verdict.h"

#include <cmath>

#include "profile/base/text.h"

namespace profscope {
namespace {

Verdict::Kind decide(const Estimate& estimate, double before, double limit) {
  // A negative limit demands a gain, so it also fails when a gain that large is ruled out.
  const bool is_certain = estimate.low() > 0 || estimate.percent_low > limit;
  constexpr double kRounding = 1e-6;  // a change of just the limit passes
  if (is_certain && 100 * estimate.change > (limit + kRounding) * std::abs(before)) {
    return Verdict::Kind::kFail;
  }
  return estimate.percent_high <= limit + kRounding ? Verdict::Kind::kPass
                                                    : Verdict::Kind::kInconclusive;
}

std::optional<size_t> count_runs_to_decide(BySide<Moments> sides, double limit) {
  if (sides.after.count + sides.before.count < 3) return std::nullopt;
  if (sides.after.count == 1) sides.after.variance = sides.before.variance;
  if (sides.before.count == 1) sides.before.variance = sides.after.variance;
  MeanTest test;
  for (size_t more = 1; more <= Verdict::kMostMoreRuns; ++more) {
    for (const Side side : kSides) ++sides[side].count;
    if (decide(test.compare(sides), sides.before.mean, limit) != Verdict::Kind::kInconclusive) {
      return more;
    }
  }
  return std::nullopt;
}

}  // namespace

std::string_view Verdict::name() const {
  return kind == Kind::kPass ? "pass" : kind == Kind::kFail ? "fail" : "inconclusive";
}

Result<double> parse_max_increase(std::string_view text) {
  std::string_view number = text;
  consume_suffix(number, "%");
  if (const std::optional<double> percent = parse_double(number)) return *percent;
  return fail("-max_increase={} is not a percentage such as 5%", text);
}

Result<std::optional<Verdict>> judge_growth(const Query& query, const Selection& selection,
                                            const TotalComparison& comparison) {
  if (query.options.max_increase.empty()) return std::optional<Verdict>();
  Verdict verdict;
  TRY_ASSIGN(verdict.limit, parse_max_increase(query.options.max_increase));
  const BySide<int64_t>& kept = selection.totals.magnitudes;
  if (kept.after == 0 && kept.before == 0) {
    return fail(
        "-max_increase has nothing to check: neither side has any {} that the filters match",
        selection.type().type);
  }
  if (!comparison.runs) {
    if (comparison.total.percent() > verdict.limit) verdict.kind = Verdict::Kind::kFail;
    return std::optional(verdict);
  }
  const RunStatistics& runs = *comparison.runs;
  verdict.kind = decide(runs.estimate, runs.sides.before.mean, verdict.limit);
  if (verdict.kind == Verdict::Kind::kInconclusive) {
    verdict.more_runs = count_runs_to_decide(runs.sides, verdict.limit);
  }
  return std::optional(verdict);
}

}  // namespace profscope
