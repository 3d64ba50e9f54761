// Stretches of wall-clock time, in milliseconds since the epoch.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace profscope {

inline constexpr int64_t kNanosPerMilli = 1'000'000;

// It includes `from` and excludes `until`.
struct Window {
  int64_t from = 0;
  int64_t until = 0;

  int64_t length() const { return until - from; }
};

// The end of this second, so that a window up to "now" holds what was stored a moment ago.
int64_t current_time();

// "90m", "1h30m", "7d", "2w".
std::optional<int64_t> parse_length(std::string_view text);
std::string format_length(int64_t length);

// "now", "now-90m" or RFC 3339.
std::optional<int64_t> parse_instant(std::string_view text, int64_t now);
std::string format_instant(int64_t time);
// "from 2026-01-05T10:00:00Z until 2026-01-05T11:00:00Z"
std::string format_window(Window window);

// Consecutive windows of `length`; the last may be shorter.
std::vector<Window> cut_window(Window window, int64_t length);
// The size of cut_window's result.
inline int64_t count_cuts(Window window, int64_t length) {
  return (window.length() + length - 1) / length;
}

// How much time at least one of the windows covers.
int64_t covered_length(std::vector<Window> windows);

}  // namespace profscope
