// -raw and -comments: the profile's own records, as pprof dumps them.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "profile/base/text.h"
#include "profile/model/units.h"
#include "profile/query/select/selection.h"
#include "profile/report/legend.h"
#include "profile/report/reports.h"

namespace profscope {
namespace {

// "2024-05-01 12:00:00.25 +0200 CEST"
std::string raw_time(int64_t nanos) {
  constexpr int64_t kSecond = 1'000'000'000;
  const std::string fraction = format_fixed((nanos % kSecond + kSecond) % kSecond, 9);
  return format_local_time(nanos, "%F %T") + fraction.substr(1) +
         format_local_time(nanos, " %z %Z");
}

// The first four characters of Go's way to write a duration: "10.0" of 10.02s, "1m0s", "200m".
std::string raw_duration(int64_t nanos) {
  constexpr int64_t kMinute = 60'000'000'000;
  const int64_t length = nanos < 0 ? -std::max(nanos, -INT64_MAX) : nanos;
  std::string text = nanos < 0 ? "-" : "";
  if (length < 1'000) {
    text += fmt::format("{}ns", length);
  } else if (length < 1'000'000) {
    text += format_fixed(length, 3) + "us";
  } else if (length < 1'000'000'000) {
    text += format_fixed(length, 6) + "ms";
  } else {
    const int64_t minutes = length / kMinute;
    if (minutes >= 60) text += fmt::format("{}h", minutes / 60);
    if (minutes > 0) text += fmt::format("{}m", minutes % 60);
    text += format_fixed(length % kMinute, 9) + "s";
  }
  text.resize(std::min<size_t>(text.size(), 4));
  if (const size_t micro = text.find('u'); micro != std::string::npos) text.replace(micro, 1, "µ");
  return text;
}

std::string raw_header(const Profile& profile) {
  std::string out;
  for (const std::string& comment : profile.comments) out += "Comment: " + comment + '\n';
  if (!profile.doc_url.empty()) out += "Doc: " + profile.doc_url + '\n';
  out += fmt::format("PeriodType: {} {}\nPeriod: {}\n", profile.period_type.type,
                     profile.period_type.unit, profile.period);
  if (profile.time_nanos != 0) out += "Time: " + raw_time(profile.time_nanos) + '\n';
  if (profile.duration_nanos != 0)
    out += "Duration: " + raw_duration(profile.duration_nanos) + '\n';
  return out;
}

// "key:[value value] key:[value]" for the text labels or for the numbers; or nothing.
std::string raw_label_line(const Profile& profile, std::span<const Label> labels, bool numbers) {
  std::map<StringId, std::vector<Label>> by_key;
  for (const Label& label : labels) {
    if (label.is_number() == numbers) by_key[label.key].push_back(label);
  }
  std::vector<std::string> entries;
  for (const auto& [key, same_key] : by_key) {
    const bool has_units = std::any_of(same_key.begin(), same_key.end(), [](const Label& label) {
      return label.unit != StringId::kEmpty;
    });
    std::vector<std::string> values;
    for (const Label& label : same_key) {
      values.push_back(numbers ? std::to_string(label.number)
                               : std::string(profile.text(label.text)));
      if (has_units) values.emplace_back(profile.text(label.unit));
    }
    entries.push_back(fmt::format("{}:[{}]", profile.text(key), join(values, " ")));
  }
  std::sort(entries.begin(), entries.end());
  return entries.empty() ? "" : fmt::format("{:16}{}\n", "", join(entries, " "));
}

void append_raw_samples(std::string& out, const Profile& profile) {
  std::string types;
  for (const SampleType& type : profile.sample_types) {
    types += fmt::format("{}/{}{} ", type.type, type.unit,
                         type.type == profile.default_sample_type ? "[dflt]" : "");
  }
  out += fmt::format("Samples:\n{}\n", trim(types));
  for (const auto& chunk : profile.chunks) {
    for (uint32_t row = 0; row < chunk->size(); ++row) {
      for (size_t i = 0; i < chunk->values.size(); ++i) {
        out += fmt::format(" {:>10}",
                           format_fixed(chunk->values[i][row], profile.sample_types[i].decimals));
      }
      out += ": ";
      for (const LocationId location : profile.stacks[chunk->stacks[row]]) {
        out.append(std::to_string(profile.locations[location].file_id)).push_back(' ');
      }
      const std::span<const Label> labels = profile.label_sets[chunk->labels[row]];
      out += '\n' + raw_label_line(profile, labels, false) + raw_label_line(profile, labels, true);
    }
  }
}

std::string raw_source_line(const Profile& profile, const Line& line) {
  if (line.function == kNone<FunctionId>) return "??";
  const Function& function = profile.functions[line.function];
  std::string text =
      fmt::format("{} {}:{}:{} s={}", profile.text(function.name), profile.text(function.file),
                  line.line, line.column, function.start_line);
  if (function.system_name != function.name) {
    text += fmt::format("({})", profile.text(function.system_name));
  }
  return text;
}

void append_raw_locations(std::string& out, const Profile& profile) {
  out += "Locations\n";
  for (const LocationId id : profile.locations.ids()) {
    const Location& location = profile.locations[id];
    out += fmt::format("{:6}: {:#x} ", location.file_id, location.address);
    if (location.mapping != kNone<MappingId>) {
      out += fmt::format("M={} ", profile.mappings[location.mapping].file_id);
    }
    if (location.is_folded) out += "[F] ";
    std::string_view separator;
    for (const Line& line : profile.lines_of(id)) {
      out.append(separator).append(raw_source_line(profile, line));
      separator = "\n             ";
    }
    out += '\n';
  }
}

void append_raw_mappings(std::string& out, const Profile& profile) {
  out += "Mappings\n";
  for (const Mapping& mapping : profile.mappings) {
    out += fmt::format("{}: {:#x}/{:#x}/{:#x} {} {} {}{}{}{}\n", mapping.file_id, mapping.start,
                       mapping.limit, mapping.offset, profile.text(mapping.file),
                       profile.text(mapping.build_id), mapping.has_functions ? "[FN]" : "",
                       mapping.has_filenames ? "[FL]" : "", mapping.has_line_numbers ? "[LN]" : "",
                       mapping.has_inline_frames ? "[IN]" : "");
  }
}

}  // namespace

Result<Report> raw_report(const Query& query, std::string_view /*argument*/) {
  Query by_address = query;
  by_address.options.granularity = "addresses";
  TRY_ASSIGN(const Selection selection,
             select_samples(by_address, {.pprof_labels = true, .nodes = false}));
  Profile profile = to_profile(selection);
  aggregate(profile, by_address.options, "addresses");
  std::string out = census_legend(selection) + raw_header(profile);
  append_raw_samples(out, profile);
  append_raw_locations(out, profile);
  append_raw_mappings(out, profile);
  return Report{std::move(out)};
}

Result<Report> comments_report(const Query& query, std::string_view /*argument*/) {
  Report report;
  for (const std::string& comment : query.profile.comments) report.content += comment + '\n';
  return report;
}

}  // namespace profscope
