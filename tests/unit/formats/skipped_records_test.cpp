#include "profile/formats/skipped_records.h"

#include <string>

#include "tests/unit/formats/reading.h"

namespace profscope {
namespace {

// The warning or the error after skipping the first `count` of 4 events.
std::string after_skipping(int count, const ReadOptions& options = {}) {
  SkippedRecords skipped(options, "events");
  for (int event = 1; event <= count; ++event) skipped.add(fail("event {}: no time", event));
  Profile profile;
  if (const Status reported = skipped.report(4, profile); !reported) {
    return "error: " + reported.error().message;
  }
  return profile.notes.empty() ? "" : profile.notes.front();
}

}  // namespace

TEST_CASE("a few skipped records are one warning, and most of a file is an error") {
  CHECK(after_skipping(0).empty());
  CHECK(after_skipping(1) == "skipped 1 of 4 events, at event 1: no time");
  CHECK(after_skipping(2) == "skipped 2 of 4 events, the first at event 1: no time");
  CHECK(after_skipping(3) == "error: event 1: no time");
}

TEST_CASE("under strict, one skipped record is an error") {
  CHECK(after_skipping(0, {.strict = true}).empty());
  CHECK(after_skipping(1, {.strict = true}) == "error: event 1: no time");
}

}  // namespace profscope
