#include "profile/report/legend.h"

#include <fmt/core.h>

#include <array>
#include <ctime>
#include <string_view>
#include <utility>

#include "profile/base/text.h"
#include "profile/model/units.h"

namespace profscope {
namespace {

std::string duration_legend(const Selection& selection, const ValueFormat& format) {
  const int64_t duration = selection.profile.duration_nanos;
  const int64_t total = selection.totals.reference;
  std::string load;
  if (total != 0 && unit_ratio(selection.type().unit, "nanoseconds")) {
    const double nanos = format.convert(total, "nanoseconds");
    if (nanos < 0x1p63 && nanos > -0x1p63) {
      load = "(" + format_percent(static_cast<int64_t>(nanos), duration) + ")";
    }
  }
  return fmt::format("Duration: {}, Total samples = {} {}\n",
                     format_value(static_cast<double>(duration), "nanoseconds"), format(total),
                     load);
}

std::string describe_census(const Profile& profile, size_t census) {
  const auto time = static_cast<double>(profile.censuses[census].time);
  return fmt::format("{} of {}, at {}", census + 1, profile.censuses.size(),
                     time == 0 ? "0s" : format_value(time, "nanoseconds"));
}

}  // namespace

std::string_view main_binary_name(const Profile& profile) {
  const StringId file =
      profile.mappings.empty() ? StringId::kEmpty : profile.mappings.begin()->file;
  return file == StringId::kEmpty ? "" : base_name(profile.text(file));
}

std::string profile_legend(const Selection& selection, const ValueFormat& format) {
  const Profile& profile = selection.profile;
  std::string out;
  const auto add = [&](std::string_view name, std::string_view value) {
    if (!value.empty()) out += fmt::format("{}: {}\n", name, value);
  };
  add("File", main_binary_name(profile));
  if (!profile.mappings.empty()) add("Build ID", profile.text(profile.mappings.begin()->build_id));
  for (const std::string& comment : profile.comments) {
    if (!comment.starts_with('#')) out += comment + '\n';
  }
  add("Type", (selection.mean ? "mean_" : "") + selection.type().type);
  add("Doc", profile.doc_url);
  if (profile.time_nanos != 0) add("Time", format_local_time(profile.time_nanos, "%F %T %Z"));
  if (profile.duration_nanos != 0) out += duration_legend(selection, format);
  return out;
}

std::string census_legend(const Selection& selection) {
  std::string out;
  if (selection.base_census) {
    out += "Base census: " + describe_census(selection.profile, *selection.base_census) + '\n';
  }
  if (selection.census) {
    out += "Census: " + describe_census(selection.profile, *selection.census) + '\n';
  }
  return out;
}

std::string filter_legend(const Options& options) {
  constexpr size_t kMaxLength = 80;
  std::string out;
  const auto add = [&](std::string_view flag, std::string_view value) {
    if (value.empty()) return;
    const std::string line = fmt::format("{}={}", flag, value);
    out += "   " + line.substr(0, kMaxLength) + (line.size() > kMaxLength ? "…\n" : "\n");
  };
  // pprof leaves prune_from out.
  for (const auto& [flag, filter] : {
           std::pair{"focus", &options.focus},
           std::pair{"ignore", &options.ignore},
           std::pair{"hide", &options.hide},
           std::pair{"show", &options.show},
           std::pair{"show_from", &options.show_from},
           std::pair{"tagfocus", &options.tagfocus},
           std::pair{"tagignore", &options.tagignore},
           std::pair{"tagshow", &options.tagshow},
           std::pair{"taghide", &options.taghide},
       }) {
    for (const std::string& expression : filter->expressions) add(flag, expression);
  }
  add("time_range", options.time_range);
  add("span", options.span);
  add("own_code", options.own_code ? "true" : "");
  return out.empty() ? out : "Active filters:\n" + out;
}

std::string format_local_time(int64_t nanos, const char* format) {
  constexpr int64_t kSecond = 1'000'000'000;
  const std::time_t seconds = nanos / kSecond - (nanos % kSecond < 0 ? 1 : 0);
  std::tm local{};
  localtime_r(&seconds, &local);
  std::array<char, 128> text{};
  return {text.data(), std::strftime(text.data(), text.size(), format, &local)};
}

}  // namespace profscope
