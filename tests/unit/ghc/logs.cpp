#include "tests/unit/ghc/logs.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "profile/base/text.h"

namespace profscope {
namespace {

// As the GHC user's guide lays them out. In `fields` a digit is a number of that many bytes, "z" is
// a capability set, "s" a string with a NUL, "t" the rest as text and "c" a cost-centre stack.
struct EventLayout {
  std::string_view name;
  uint16_t tag;
  std::string_view fields;
};

constexpr EventLayout kEventLayouts[] = {
    {"run", 1, "4"},
    {"stop", 2, "424"},
    {"migrate", 4, "42"},
    {"gc", 9, ""},
    {"gc_end", 10, ""},
    {"block", 18, "482"},
    {"message", 19, "t"},
    {"arguments", 30, "zss"},
    {"sparks", 34, "8888888"},
    {"label", 44, "4t"},
    {"heap_size", 50, "z8"},
    {"live", 51, "z8"},
    {"gc_stats", 53, "z2888488"},
    {"marker", 58, "t"},
    {"cost_centre", 161, "4sss1"},
    {"census", 162, "8"},
    {"stack_band", 163, "18c"},
    {"band", 164, "18s"},
    {"census_end", 165, "8"},
    {"biography", 166, "88"},
    {"tick", 167, "48c"},
    {"tick_interval", 168, "8"},
    {"info_table", 169, "8ssssss"},
    {"future_fixed", 900, "84"},
    {"future_text", 901, "t"},
};

std::string big_endian(uint64_t value, int size) {
  std::string bytes;
  while (size-- > 0) bytes += static_cast<char>(value >> (8 * size));
  return bytes;
}

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

// Numbers that are left out are 0.
std::string payload_of(const EventLayout& layout, std::string_view text) {
  std::string bytes;
  const auto number = [&] { return parse_uint(take_until(text, ' ')).value_or(0); };
  for (const char field : layout.fields) {
    if (is_digit(field)) bytes += big_endian(number(), field - '0');
    if (field == 'z') bytes += big_endian(0, 4);
    if (field == 's') bytes.append(take_until(text, '|')).push_back('\0');
    if (field == 't') bytes += text;
    if (field != 'c') continue;
    bytes += big_endian(split_fields(text).size(), 1);
    while (!text.empty()) bytes += big_endian(number(), 4);
  }
  return bytes;
}

bool has_variable_size(const EventLayout& layout) {
  return layout.fields.find_first_of("stc") != std::string_view::npos;
}

std::string event_bytes(std::string_view line) {
  const uint64_t time = parse_uint(take_until(line, ' ')).value();
  const EventLayout* layout =
      std::ranges::find(kEventLayouts, take_until(line, ' '), &EventLayout::name);
  REQUIRE(layout != std::end(kEventLayouts));
  const std::string payload = payload_of(*layout, line);
  return big_endian(layout->tag, 2) + big_endian(time, 8) +
         (has_variable_size(*layout) ? big_endian(payload.size(), 2) : "") + payload;
}

std::string without_first_line(const std::string& text) { return text.substr(text.find('\n') + 1); }

template <class Key>
std::string lines_by_key(const std::multimap<Key, std::string>& lines) {
  std::string text;
  for (const auto& [key, line] : lines) text += line;
  return text;
}

}  // namespace

std::string eventlog(std::string_view script) {
  using namespace std::string_literals;
  std::string log = "hdrbhetb";
  for (const EventLayout& layout : kEventLayouts) {
    const size_t size = has_variable_size(layout) ? 0xFFFF : payload_of(layout, "").size();
    log += "etb\0"s + big_endian(layout.tag, 2) + big_endian(size, 2) +
           big_endian(layout.name.size(), 4).append(layout.name) + big_endian(0, 4) + "ete\0"s;
  }
  log += "hetehdredatb";

  std::string block;
  uint64_t capability = 0;
  const auto end_block = [&] {
    constexpr size_t kMarkerSize = 24;
    if (block.empty()) return;
    log += event_bytes(fmt::format("0 block {} 0 {}", kMarkerSize + block.size(), capability));
    log += std::exchange(block, {});
  };
  for (std::string_view line : split(script, '\n')) {
    line = trim(line);
    if (line == "global" || consume_prefix(line, "capability ")) {
      end_block();
      capability = parse_uint(line).value_or(0xFFFF);
    } else if (!line.empty()) {
      block += event_bytes(line);
    }
  }
  end_block();
  return log + "\xFF\xFF";
}

std::string hp_file(std::string_view censuses, std::string_view job) {
  return fmt::format(
      "JOB \"{}\"\nDATE \"Fri Dec 25 04:36 2026\"\nSAMPLE_UNIT \"seconds\"\nVALUE_UNIT "
      "\"bytes\"\n{}",
      job, censuses);
}

std::string intervals_of(const Profile& profile) {
  std::multimap<std::tuple<std::string_view, int64_t, int64_t>, std::string> lines;
  for (const auto& chunk : profile.events) {
    for (const Interval& row : chunk->intervals) {
      const std::string_view track = profile.text(profile.tracks[row.track].name);
      lines.emplace(
          std::tuple(track, row.start, -row.end),
          fmt::format("{}: {}-{} {}\n", track, row.start, row.end, profile.text(row.name)));
    }
  }
  return lines_by_key(lines);
}

std::string markers_of(const Profile& profile) {
  std::multimap<int64_t, std::string> lines;
  for (const auto& chunk : profile.events) {
    for (const Marker& row : chunk->markers) {
      const StringId track =
          row.track == kNone<TrackId> ? StringId::kEmpty : profile.tracks[row.track].name;
      lines.emplace(row.time, fmt::format("{} {}: {}\n", row.time, profile.text(track),
                                          profile.text(row.name)));
    }
  }
  return lines_by_key(lines);
}

std::string series_of(const Profile& profile, std::string_view options) {
  return without_first_line(report_text(series_report, profile, options));
}

std::string spans_of(const Profile& profile, std::string_view options) {
  Query query = query_of(profile, options);
  query.options.csv = true;
  return without_first_line(must(spans_report(query, {})).content);
}

}  // namespace profscope
