#include "profile/model/units.h"

#include <fmt/core.h>

#include <cmath>

#include "profile/base/text.h"

namespace profscope {
namespace {

enum class Dimension { kMemory, kTime, kGcu };

struct Unit {
  Dimension dimension;
  double size;
  std::string_view symbol;
  std::string_view spellings;  // lower case and singular, each between spaces
};

// In rising order within each dimension.
constexpr Unit kUnits[] = {
    {Dimension::kMemory, 1, "B", " b byte "},
    {Dimension::kMemory, 0x1p10, "kB", " kb kbyte kilobyte "},
    {Dimension::kMemory, 0x1p20, "MB", " mb mbyte megabyte "},
    {Dimension::kMemory, 0x1p30, "GB", " gb gbyte gigabyte "},
    {Dimension::kMemory, 0x1p40, "TB", " tb tbyte terabyte "},
    {Dimension::kMemory, 0x1p50, "PB", " pb pbyte petabyte "},
    {Dimension::kTime, 1, "ns", " ns nanosecond "},
    {Dimension::kTime, 1e3, "us", " us μ microsecond "},
    {Dimension::kTime, 1e6, "ms", " ms millisecond "},
    {Dimension::kTime, 1e9, "s", " s sec second "},
    {Dimension::kTime, 3600e9, "hrs", " hr hour "},
    {Dimension::kGcu, 1e-9, "n*GCU", " nanogcu "},
    {Dimension::kGcu, 1e-6, "u*GCU", " microgcu "},
    {Dimension::kGcu, 1e-3, "m*GCU", " milligcu "},
    {Dimension::kGcu, 1, "GCU", " gcu "},
    {Dimension::kGcu, 1e3, "k*GCU", " kilogcu "},
    {Dimension::kGcu, 1e6, "M*GCU", " megagcu "},
    {Dimension::kGcu, 1e9, "G*GCU", " gigagcu "},
    {Dimension::kGcu, 1e12, "T*GCU", " teragcu "},
    {Dimension::kGcu, 1e15, "P*GCU", " petagcu "},
};

const Unit* find_unit(std::string_view name) {
  if (name.empty() || contains(name, " ")) return nullptr;
  std::string word = " " + to_lower(name);
  if (name.size() > 2 && word.back() == 's') word.pop_back();
  word += ' ';
  for (const Unit& unit : kUnits) {
    if (contains(unit.spellings, word)) return &unit;
  }
  return nullptr;
}

const Unit* usual_unit(Dimension dimension) {
  if (dimension == Dimension::kMemory) return find_unit("b");
  return find_unit(dimension == Dimension::kTime ? "s" : "gcu");
}

const Unit* largest_unit_within(double amount, Dimension dimension) {
  const Unit* largest = nullptr;
  for (const Unit& unit : kUnits) {
    if (unit.dimension == dimension && std::abs(amount) / unit.size >= 1) largest = &unit;
  }
  return largest;
}

}  // namespace

Scaled scale_value(double value, std::string_view from, std::string_view to) {
  const bool automatic = to == "auto" || to == "minimum";
  const Unit* source = find_unit(from);
  if (source == nullptr) {
    const bool nameless = automatic || to == "count" || to == "sample" || to == "unit";
    return {value, std::string(nameless ? "" : to)};
  }
  const double amount = value * source->size;
  const Unit* target = automatic ? largest_unit_within(amount, source->dimension) : find_unit(to);
  if (target == nullptr || target->dimension != source->dimension) {
    target = usual_unit(source->dimension);
  }
  return {amount / target->size, std::string(target->symbol)};
}

std::string format_value(double value, std::string_view from, std::string_view to) {
  const Scaled scaled = scale_value(value, from, to);
  std::string text = fmt::format("{:.2f}", scaled.value);
  if (text.ends_with(".00")) text.resize(text.size() - 3);
  return text == "0" || text == "-0" ? "0" : text + scaled.unit;
}

std::string format_percent(int64_t value, int64_t total) {
  const double percent =
      total == 0 ? 0 : std::abs(static_cast<double>(value) / static_cast<double>(total)) * 100;
  if (percent >= 99.95 && percent <= 100.05) return "  100%";
  return percent >= 1 ? fmt::format("{:5.2f}%", percent) : fmt::format("{:5.2g}%", percent);
}

std::optional<double> unit_ratio(std::string_view from, std::string_view to) {
  if (from == to) return 1;
  const Unit* source = find_unit(from);
  const Unit* target = find_unit(to);
  if (!source || !target || source->dimension != target->dimension) return std::nullopt;
  return source->size / target->size;
}

std::optional<int64_t> parse_duration(std::string_view text) {
  text = trim(text);
  const std::string_view digits = text.substr(0, text.find_last_of("0123456789.") + 1);
  const std::string_view unit = trim(text.substr(digits.size()));
  std::optional<double> size = unit_ratio(unit.empty() ? "s" : unit, "ns");
  if (unit == "m" || unit == "min") size = 60e9;
  if (unit == "h") size = 3600e9;
  if (unit == "µs") size = 1e3;
  const std::optional<double> number = parse_double(digits);
  if (!size || !number || std::abs(*number * *size) >= 0x1p63) return std::nullopt;
  if (const std::optional<int64_t> whole = parse_int(digits)) {
    return *whole * static_cast<int64_t>(*size);
  }
  return std::llround(*number * *size);
}

std::string format_fixed(int64_t value, int decimals) {
  const auto bits = static_cast<uint64_t>(value);
  std::string text = fmt::format("{:0{}}", value < 0 ? -bits : bits, decimals + 1);
  if (decimals > 0) {
    text.insert(text.size() - decimals, ".");
    text.erase(text.find_last_not_of('0') + 1);
    if (text.back() == '.') text.pop_back();
  }
  return value < 0 ? "-" + text : text;
}

}  // namespace profscope
