#include "profile/query/totals/verdict.h"

#include <algorithm>

#include "profile/base/text.h"

namespace profscope {
namespace {

Verdict::Kind decide(const Estimate& estimate, const Change& total, double limit) {
  // A negative limit demands a gain, so there the limit and not zero must be ruled out.
  const bool is_certain = limit < 0 ? estimate.percent_low > limit : estimate.low() > 0;
  if (is_certain && total.percent() > limit) return Verdict::Kind::kFail;
  constexpr double kRounding = 1e-6;  // equal runs pass a limit of 0%
  return estimate.percent_high <= limit + kRounding ? Verdict::Kind::kPass
                                                    : Verdict::Kind::kInconclusive;
}

std::optional<size_t> count_runs_to_decide(const TotalComparison& comparison, double limit) {
  BySide<Moments> sides = comparison.runs->sides;
  if (sides.after.count + sides.before.count < 3) return std::nullopt;
  if (sides.after.count == 1) sides.after.variance = sides.before.variance;
  if (sides.before.count == 1) sides.before.variance = sides.after.variance;
  MeanTest test;
  for (size_t more = 1; more <= Verdict::kMostMoreRuns; ++more) {
    for (const Side side : kSides) ++sides[side].count;
    if (decide(test.compare(sides), comparison.total, limit) != Verdict::Kind::kInconclusive) {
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
  verdict.kind = decide(comparison.runs->estimate, comparison.total, verdict.limit);
  if (verdict.kind == Verdict::Kind::kInconclusive) {
    verdict.more_runs = count_runs_to_decide(comparison, verdict.limit);
  }
  return std::optional(verdict);
}

}  // namespace profscope
