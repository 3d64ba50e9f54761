#include "profile/report/changes.h"

#include <fmt/core.h>

#include <cmath>
#include <initializer_list>
#include <string_view>

namespace profscope {
namespace {

std::string signed_percent(double percent) {
  if (std::isinf(percent)) return percent > 0 ? "+∞" : "-∞";
  if (std::abs(percent) < 1e-6) return "0%";
  return std::abs(percent) < 9.95 ? fmt::format("{:+.2g}%", percent)
                                  : fmt::format("{:+.0f}%", percent);
}

double round_percent(double percent) { return std::round(percent * 100) / 100 + 0.0; }

void write_cells(JsonWriter& json, std::initializer_list<std::string_view> names,
                 const std::vector<Cell>& cells) {
  for (size_t at = 0; at < cells.size(); ++at) json.key(names.begin()[at]).raw(cells[at].json);
}

}  // namespace

std::string percent_change_text(const Change& change) {
  const double percent = change.percent();
  if (std::isinf(percent)) return "new";
  if (std::abs(percent) < 9.95 && percent != 0) return fmt::format("{:+.2g}%", percent);
  return percent < -99 && change.after > 0 ? "-99%" : signed_percent(percent);
}

ChangeCells::ChangeCells(const Query& query, const Selection& selection)
    : selection_(selection),
      format_(selection.type(), query.options),
      is_real_(query.profile.has_trials()) {}

Cell ChangeCells::value(double value, bool with_sign) const {
  if (!(std::abs(value) < 0x1p63)) return Cell::real(value, "∞");
  return whole(std::llround(value), with_sign);
}

Cell ChangeCells::whole(int64_t value, bool with_sign) const {
  const int decimals = selection_.type().decimals;
  Cell cell = Cell::number(value, with_sign ? format_.change(value) : format_(value), decimals);
  if (is_real_) cell.json = cell.csv;
  return cell;
}

std::vector<Cell> ChangeCells::change(const Change& change) const {
  return {whole(change.before), whole(change.after), whole(change.amount(), true),
          Cell::real(round_percent(change.percent()), percent_change_text(change))};
}

std::vector<Cell> ChangeCells::interval(const Estimate& estimate) const {
  const auto percent = [](double bound) {
    return Cell::real(round_percent(bound), signed_percent(bound));
  };
  return {value(estimate.low(), true), value(estimate.high(), true), percent(estimate.percent_low),
          percent(estimate.percent_high)};
}

void ChangeCells::write_scale(JsonWriter& json) const {
  if (!is_real_) return write_value_fields(json, selection_);
  json.key("total").raw(whole(selection_.totals.reference).json);
  json.field("unit", selection_.type().unit);
  json.field("type", selection_.type().type);
  json.field("decimals", 0);
}

std::string describe_total(const TotalComparison& comparison, const ValueFormat& format) {
  const Change& total = comparison.total;
  std::string growth = percent_change_text(total);
  if (comparison.runs && std::isfinite(comparison.runs->estimate.percent_high)) {
    const Estimate& estimate = comparison.runs->estimate;
    growth += fmt::format(", 95% interval {} to {}", signed_percent(estimate.percent_low),
                          signed_percent(estimate.percent_high));
  }
  return fmt::format("{} -> {} ({})", format(total.before), format(total.after), growth);
}

std::string describe_runs(const RunStatistics& runs) {
  const size_t before = runs.sides.before.count;
  return fmt::format("Means{} of {} run{} before and {} after",
                     runs.per_operation ? " per operation" : "", before, before == 1 ? "" : "s",
                     runs.sides.after.count);
}

std::string describe_verdict(const Verdict& verdict) {
  const std::string limit = fmt::format("-max_increase={}%", verdict.limit);
  if (verdict.kind == Verdict::Kind::kPass) return "pass, the change is within " + limit;
  if (verdict.kind == Verdict::Kind::kFail) return "fail, the growth is over " + limit;
  std::string text = fmt::format("inconclusive, the change may be over {} or under it", limit);
  if (!verdict.more_runs) return text;
  return fmt::format("{}; about {} more run{} a side would decide", text, *verdict.more_runs,
                     *verdict.more_runs == 1 ? "" : "s");
}

void write_total_comparison(JsonWriter& json, const TotalComparison& comparison,
                            const std::optional<Verdict>& verdict, const ChangeCells& cells_of) {
  write_cells(json, {"before", "after", "change", "percent"}, cells_of.change(comparison.total));
  if (const std::optional<RunStatistics>& runs = comparison.runs) {
    write_cells(json, {"low", "high", "percent_low", "percent_high"},
                cells_of.interval(runs->estimate));
    json.field("noise", !runs->estimate.is_significant());
    json.field("before_runs", runs->sides.before.count);
    json.field("after_runs", runs->sides.after.count);
    json.field("per_operation", runs->per_operation);
  }
  verdict ? json.field("verdict", verdict->name()) : json.key("verdict").raw("null");
  if (verdict && verdict->kind == Verdict::Kind::kInconclusive) {
    json.key("more_runs").raw(verdict->more_runs ? std::to_string(*verdict->more_runs) : "null");
  }
}

}  // namespace profscope
