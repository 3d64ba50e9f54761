#include "server/stores/window.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <ctime>

#include "profile/base/text.h"

namespace profscope {
namespace {

struct LengthUnit {
  std::string_view name;
  int64_t length;
};

constexpr int64_t kDayLength = 86'400'000;
constexpr LengthUnit kLengthUnits[] = {
    {"y", 365 * kDayLength}, {"w", 7 * kDayLength}, {"d", kDayLength}, {"h", 3'600'000},
    {"m", 60'000},           {"s", 1000},           {"ms", 1}};

// A profile's time is in nanoseconds, which end in the year 2262.
constexpr int64_t kLatestTime = 250 * 365 * kDayLength;

std::optional<int64_t> parse_rfc3339(std::string_view text) {
  // A form turns the plus sign of an offset into a space.
  static const RE2 form(R"((\d{4}-\d\d-\d\d)[Tt ](\d\d:\d\d:\d\d)(\.\d+)?([Zz]|[-+ ]\d\d:\d\d))");
  std::string date, clock, fraction, zone;
  if (!RE2::FullMatch({text.data(), text.size()}, form, &date, &clock, &fraction, &zone)) {
    return std::nullopt;
  }
  if (zone[0] == ' ') zone[0] = '+';
  if (zone == "z") zone = "Z";
  std::tm parts{};
  if (strptime(fmt::format("{} {}{}", date, clock, zone).c_str(), "%F %T%z", &parts) == nullptr) {
    return std::nullopt;
  }
  const std::tm written = parts;
  const int64_t seconds = timegm(&parts) - written.tm_gmtoff;
  if (parts.tm_mon != written.tm_mon) return std::nullopt;  // February 30
  return seconds * 1000 + std::llround(parse_double("0" + fraction).value_or(0) * 1000);
}

}  // namespace

int64_t current_time() {
  using namespace std::chrono;
  return milliseconds(ceil<seconds>(system_clock::now().time_since_epoch())).count();
}

std::optional<int64_t> parse_length(std::string_view text) {
  static const RE2 term(R"((\d{1,15}(?:\.\d+)?)([a-z]+))");
  re2::StringPiece rest(text.data(), text.size());
  double length = 0;
  double number = 0;
  for (std::string name; RE2::Consume(&rest, term, &number, &name);) {
    const auto* const unit = std::ranges::find(kLengthUnits, name, &LengthUnit::name);
    if (unit == std::end(kLengthUnits)) return std::nullopt;
    length += number * static_cast<double>(unit->length);
  }
  if (text.empty() || !rest.empty() || length > static_cast<double>(kLatestTime))
    return std::nullopt;
  return std::llround(length);
}

std::string format_length(int64_t length) {
  std::string text;
  for (const LengthUnit& unit : kLengthUnits) {
    if (unit.length > kDayLength || length < unit.length) continue;
    text += fmt::format("{}{}", length / unit.length, unit.name);
    length %= unit.length;
  }
  return text;
}

std::optional<int64_t> parse_instant(std::string_view text, int64_t now) {
  std::optional<int64_t> time;
  if (text == "now") {
    time = now;
  } else if (!consume_prefix(text, "now-")) {
    time = parse_rfc3339(text);
  } else if (const std::optional<int64_t> ago = parse_length(text)) {
    time = now - *ago;
  }
  // The stores take a time near 0 for none at all.
  return time && *time >= 31 * kDayLength && *time <= kLatestTime ? time : std::nullopt;
}

std::string format_instant(int64_t time) {
  const std::time_t seconds = time / 1000;
  std::tm parts{};
  char text[32];
  std::strftime(text, sizeof text, "%FT%T", gmtime_r(&seconds, &parts));
  return time % 1000 == 0 ? fmt::format("{}Z", text) : fmt::format("{}.{:03}Z", text, time % 1000);
}

std::string format_window(Window window) {
  return fmt::format("from {} until {}", format_instant(window.from), format_instant(window.until));
}

std::vector<Window> cut_window(Window window, int64_t length) {
  std::vector<Window> cuts;
  for (int64_t from = window.from; from < window.until; from += length) {
    cuts.push_back({from, std::min(from + length, window.until)});
  }
  return cuts;
}

int64_t covered_length(std::vector<Window> windows) {
  std::ranges::sort(windows, {}, &Window::from);
  int64_t covered = 0;
  int64_t end = 0;
  for (const Window& window : windows) {
    covered += std::max(end, window.until) - std::max(end, window.from);
    end = std::max(end, window.until);
  }
  return covered;
}

}  // namespace profscope
