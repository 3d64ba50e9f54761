// Eventlogs from text, and what the readers made of GHC's files as text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "profile/formats/read.h"
#include "tests/unit/reports/report_text.h"
#include "tests/unit/support/support.h"

namespace profscope {

// One event a line, with its time first: "10 run 1", "25 stop 1 7", "30 message START parse".
// A line "capability 1", or "global", begins a block. logs.cpp has the table of events. Their text
// fields are separated by "|".
std::string eventlog(std::string_view script);

// The header, and then `censuses`.
std::string hp_file(std::string_view censuses, std::string_view job = "prog +RTS -hc");

inline Profile read_ghc(std::string_view bytes, const ReadOptions& options = {}) {
  return must(read_profile(bytes, options));
}

// "capability 0: 10-25 running" lines, by track and time.
std::string intervals_of(const Profile& profile);
// "30 capability 0: START parse" lines, by time.
std::string markers_of(const Profile& profile);
// CSV without its header.
std::string series_of(const Profile& profile, std::string_view options = {});
// "label,count,total,self,mean,max" lines.
std::string spans_of(const Profile& profile, std::string_view options = {});

using Notes = std::vector<std::string>;

}  // namespace profscope
