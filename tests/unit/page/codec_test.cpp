#include "profile/page/codec.h"

#include <array>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "profile/formats/base64.h"
#include "profile/formats/read.h"
#include "profile/formats/saved_page.h"
#include "profile/model/builder.h"
#include "profile/report/reports.h"
#include "tests/unit/support/support.h"

namespace profscope {
namespace {

// No field has its default value. Each tests/fixtures/page/version?.html holds the same profile.
Profile profile_with_every_field() {
  ProfileBuilder builder;
  Profile& profile = builder.profile();
  profile.sample_types = {{"cpu", "nanoseconds", false, 3}, {"live", "bytes", true, 0}};
  profile.default_sample_type = "cpu";
  profile.period_type = {"wall", "seconds"};
  profile.period = 10;
  profile.time_nanos = 1'700'000'000'123'456'789;
  profile.duration_nanos = 5000;
  profile.before_duration_nanos = 2000;  // these two since version 3
  profile.start_time = 5;
  profile.comments = {"first", std::string("nul\0\xff", 5)};
  profile.doc_url = "https://example.com/doc";
  profile.drop_frames = "drop";
  profile.keep_frames = "keep";
  profile.time_label = {builder.string("timestamp"), builder.string("us"), 1000, -7000};
  profile.time_is_sample_end = profile.normalized = true;
  profile.notes = {"a note"};
  profile.runs[RunId::kFirst] = {.is_trial = true, .operations = 2.5};

  const MappingId mapping =
      builder.add_mapping({7, 0x1000, UINT64_MAX, 0x20, builder.string("/bin/app"),
                           builder.string("abc"), true, false, true, false});
  const FunctionId inner = builder.function(
      {0, builder.string("inner"), builder.string("_Z5inner"), builder.string("a.c"), 3});
  const std::array<Line, 2> lines = {Line{inner, 5, 9}, Line{builder.function("outer"), -1, 0}};
  const std::array<LocationId, 3> stack = {builder.location(mapping, UINT64_MAX - 1, lines, true),
                                           builder.location(mapping, 0x1010),
                                           builder.frame("main", "main.c", 12)};
  const LabelSetId labels = builder.labels(std::array{
      builder.text_label("user", "ann"), builder.number_label("size", INT64_MIN, "bytes")});
  builder.add_sample(stack, std::array<int64_t, 2>{-5, int64_t{1} << 60}, labels,
                     builder.add_census(100));
  builder.add_sample({builder.stack({})}, std::array<int64_t, 2>{7, 0});
  builder.add_census(200, true);

  const TrackId track =
      builder.add_track({builder.string("cap 0"), Track::Kind::kProcessor, builder.string("42")});
  builder.add_interval({10, 90, track, builder.string("GC"), labels, Interval::Kind::kIdle});
  builder.add_marker({50, kNone<TrackId>, builder.string("hello"), Marker::Kind::kMessage});
  builder.add_reading({60, 4096, builder.string("heap size"), builder.string("bytes")});
  return std::move(builder).finish();
}

void check_header_fields(const Profile& profile) {
  REQUIRE(profile.sample_types.size() == 2);
  CHECK(profile.sample_types[0].decimals == 3);
  CHECK(profile.sample_types[1].is_gauge);
  CHECK(profile.default_sample_type + profile.period_type.unit == "cpuseconds");
  CHECK(profile.period == 10);
  CHECK(profile.time_nanos == 1'700'000'000'123'456'789);
  CHECK(profile.duration_nanos == 5000);
  CHECK(profile.comments.at(1) == std::string("nul\0\xff", 5));
  CHECK(profile.doc_url + profile.drop_frames + profile.keep_frames ==
        "https://example.com/docdropkeep");
  CHECK(profile.time_label.value_or(TimeLabel{}).at(9000).number == 2);
  CHECK((profile.time_is_sample_end && profile.normalized));
  CHECK(profile.notes.at(0) == "a note");
}

void check_sample_fields(const Profile& profile) {
  REQUIRE(profile.sample_count() == 2);
  const SampleChunk& chunk = *profile.chunks[0];
  CHECK(chunk.values.at(0).to_vector() == std::vector<int64_t>{-5, 7});
  CHECK(chunk.values.at(1).to_vector() == std::vector<int64_t>{int64_t{1} << 60, 0});
  const std::span<const LocationId> stack = profile.stacks[chunk.stacks[0]];
  CHECK(chunk.times.to_vector() == std::vector<int64_t>{100, kNoTime});
  CHECK(profile.label_sets.find(chunk.labels[0], profile.strings.find("size"))->number ==
        INT64_MIN);
  REQUIRE(stack.size() == 3);
  const Location& leaf = profile.locations[stack[0]];
  CHECK((leaf.address == UINT64_MAX - 1 && leaf.is_folded));
  CHECK(profile.text(profile.mappings[leaf.mapping].build_id) == "abc");
  CHECK(profile.mappings[leaf.mapping].limit == UINT64_MAX);
  const auto lines = profile.lines_of(stack[0]);
  REQUIRE(lines.size() == 2);
  CHECK((lines[0].column == 9 && lines[1].line == -1));
  CHECK(profile.text(profile.functions[lines[0].function].system_name) == "_Z5inner");
  CHECK(profile.locations[stack[2]].mapping == kNone<MappingId>);
}

void check_every_field(const Profile& profile) {
  check_header_fields(profile);
  check_sample_fields(profile);
  CHECK(profile.censuses.at(1).failed);
  const EventChunk& events = *profile.events.at(0);
  CHECK(events.intervals.at(0).end == 90);
  CHECK(events.intervals[0].kind == Interval::Kind::kIdle);
  CHECK(profile.text(profile.tracks[events.intervals[0].track].thread) == "42");
  CHECK(events.markers.at(0).track == kNone<TrackId>);
  CHECK(events.readings.at(0).value == 4096);
}

std::string page_holding(std::string_view bytes) {
  return "<!DOCTYPE html>\n" + std::string(kSavedPageMark) + saved_page_payload("profile", bytes);
}

TEST_CASE("a page's data holds every field of a profile") {
  const std::string bytes = encode_profile(profile_with_every_field());
  const Profile decoded = must(decode_profile(bytes));
  check_every_field(decoded);
  CHECK(encode_profile(decoded) == bytes);
}

TEST_CASE("a page of each version still opens") {
  check_every_field(must(read_profile(fixture("page/version1.html"))));
  check_every_field(must(read_profile(fixture("page/version2.html"))));
  const Profile latest = must(read_profile(fixture("page/version3.html")));
  check_every_field(latest);
  CHECK(latest.runs[RunId::kFirst] == Run{.is_trial = true, .operations = 2.5});
  CHECK((latest.before_duration_nanos == 2000 && latest.start_time == 5));
}

TEST_CASE("a comparison of merged event logs keeps its sides and runs, also from version 1") {
  const Profile old = must(read_profile(fixture("page/comparison1.html")));
  for (const Profile& profile : {old, must(decode_profile(encode_profile(old)))}) {
    CHECK_THAT(must(spans_report(query_of(profile, "csv=t&focus=Parser"), "")).content,
               Catch::EndsWith("\nParser,2,3200000000,3200000000,1600000000,1600000000,"
                               "1,1600000000,1600000000\n"));
    const std::string timeline = view(profile, "timeline", "closed=all");
    for (const std::string run : {"a.eventlog", "b.eventlog", "before"}) {
      CHECK_THAT(timeline, Catch::Contains("\"main [" + run + "]\""));
    }
    CHECK_THAT(timeline + view(profile, "meta"), !Catch::Contains("pprof::base"));
  }
}

TEST_CASE("a later version of the data is refused by its number") {
  std::string bytes = encode_profile(profile_with_every_field());
  bytes[bytes.find("profile") + 7] = 4;
  CHECK(error_of(decode_profile(bytes)) ==
        "it has version 4, and this profscope reads versions up to 3");
}

TEST_CASE("a page's data is refused wherever it is cut off") {
  const std::string bytes = encode_profile(profile_with_every_field());
  for (size_t size = 0; size < bytes.size(); ++size) {
    CHECK_THAT(error_of(decode_profile(bytes.substr(0, size))), Catch::Contains("cut off"));
  }
  CHECK_THAT(error_of(decode_profile(bytes + "x")), Catch::Contains("after the end"));
}

TEST_CASE("damaged data is refused, or gives a profile whose IDs all resolve") {
  const std::string bytes = encode_profile(profile_with_every_field());
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string damaged = bytes;
    damaged[random() % damaged.size()] = static_cast<char>(random());
    const Result<Profile> profile = decode_profile(damaged);
    if (!profile) {
      ++refused;
      continue;
    }
    for (const LocationId location : profile->stacks[profile->chunks.at(0)->stacks[0]]) {
      REQUIRE(index_of(location) < profile->locations.size());
      for (const Line& line : profile->lines_of(location)) {
        REQUIRE(index_of(line.function) < profile->functions.size());
        REQUIRE(index_of(profile->functions[line.function].name) < profile->strings.size());
      }
    }
  }
  CHECK(refused > 500);
}

TEST_CASE("a saved page is held to the limits, and says where it is damaged") {
  const std::string page = page_holding(encode_profile(profile_with_every_field()));
  CHECK_THAT(error_of(read_profile(page, {.limits = {.max_stack_depth = 2}})),
             Catch::Contains("-max_stack_depth"));
  CHECK_THAT(error_of(read_profile(page, {.limits = {.max_string_length = 4}})),
             Catch::Contains("-max_string_length"));
  CHECK_THAT(error_of(read_profile(page_holding(std::string(100'000, '\0')),
                                   {.limits = {.max_input_size = 5000}})),
             Catch::Contains("-max_input_size"));
  CHECK_THAT(error_of(read_profile(page.substr(0, page.size() - 40))), Catch::Contains("cut off"));
}

TEST_CASE("base64 pads, and reads back any bytes") {
  CHECK(encode_base64("f") + encode_base64("fo") + encode_base64("foo") == "Zg==Zm8=Zm9v");
  std::string bytes;
  for (int next = 255; next >= 0; --next) {
    bytes += static_cast<char>(next);
    CHECK(decode_base64(encode_base64(bytes)) == bytes);
  }
  CHECK(decode_base64("Zm\r\n9v") == "foo");
  CHECK(!decode_base64("Zm*v"));
}

}  // namespace
}  // namespace profscope
