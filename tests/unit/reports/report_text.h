// Reports as text, for the tests in this folder.
#pragma once

#include <string>
#include <string_view>

#include "profile/model/merge.h"
#include "profile/model/subtract.h"
#include "profile/report/reports.h"
#include "tests/unit/support/support.h"

namespace profscope {

inline std::string report_text(ReportWriter writer, const Profile& profile,
                               std::string_view options = {}, std::string_view argument = {}) {
  return must(writer(query_of(profile, options), argument)).content;
}

inline Profile compared(const Profile& before, const Profile& after) {
  return must(pair_up(after, before));
}

inline Profile measured_in(std::string_view type, std::string_view unit, Profile profile) {
  profile.sample_types[0] = {std::string(type), std::string(unit)};
  return profile;
}

}  // namespace profscope
