#include <array>
#include <string>
#include <utility>

#include "profile/model/builder.h"
#include "profile/report/table.h"
#include "profile/report/value_format.h"
#include "tests/unit/reports/report_text.h"

namespace profscope {
namespace {

using Catch::Contains;

TEST_CASE("top marks inlining and says what it dropped") {
  const Profile profile = from_stacks("main+always 600\nmain+mixed 200\nother;mixed 199\nrare 1");
  CHECK(report_text(top_report, profile, "nodecount=3") ==
        "Type: samples\n"
        "Showing nodes accounting for 999, 99.90% of 1000 total\n"
        "Dropped 1 node (cum <= 5)\n"
        "Showing top 3 nodes out of 4\n"
        "      flat  flat%   sum%        cum   cum%\n"
        "       600 60.00% 60.00%        600 60.00%  always (inline)\n"
        "       399 39.90% 99.90%        399 39.90%  mixed (inline)\n"
        "         0     0% 99.90%        800 80.00%  main\n");
  CHECK_THAT(report_text(top_report, profile), Contains("mixed (partial-inline)\n"));
}

TEST_CASE("top lists the filters, a time range among them") {
  const Profile profile = from_stacks("a;b 1 @0\na;b 2 @2000000000");
  CHECK_THAT(report_text(top_report, profile, "focus=b&time_range=1:&compact_labels=t"),
             Catch::StartsWith("Active filters:\n   focus=b\n   time_range=1:\n"
                               "Showing nodes accounting for 2,"));
}

TEST_CASE("a report on a gauge says which census it uses") {
  ProfileBuilder builder;
  builder.profile().sample_types = {{"live", "bytes", true}};
  const std::array stack{builder.frame("cache")};
  for (const auto& [time, size] : {std::pair<int64_t, int64_t>{1000, 5}, {2000, 9}, {3000, 7}}) {
    builder.add_sample(stack, std::array{size}, LabelSetId::kEmpty, builder.add_census(time));
  }
  const Profile profile = std::move(builder).finish();
  for (ReportWriter* writer : {top_report, tree_report, traces_report, tags_report, raw_report,
                               dot_report, callgrind_report}) {
    CHECK_THAT(report_text(writer, profile), Contains("Census: 2 of 3, at 2us"));
  }
}

TEST_CASE("top as CSV and JSON has unscaled values and no formula") {
  const Profile profile = measured_in("cpu", "nanoseconds", from_stacks("main;=cmd 20000000"));
  CHECK(report_text(top_report, profile, "csv=t") ==
        "name,flat,cum\n'=cmd,20000000,20000000\nmain,0,20000000\n");
  CHECK(report_text(top_report, profile, "json=t&nodecount=1") ==
        R"({"total":20000000,"unit":"nanoseconds","type":"cpu","decimals":0,)"
        R"("rows":[{"name":"=cmd","flat":20000000,"cum":20000000}],"row_count":1})"
        "\n");
}

TEST_CASE("topproto holds the rows of top, in its unit") {
  const Profile profile =
      measured_in("cpu", "nanoseconds", from_stacks("main;f 20000000\nmain 10000000"));
  const Profile rows = must(top_as_profile(query_of(profile)));
  CHECK(rows.sample_types[0].unit == "ms");
  CHECK(stacks(rows, "sample_index=cum") == "f 20\nmain 30\n");
  CHECK(stacks(rows, "sample_index=flat") == "f 20\nmain 10\n");
}

TEST_CASE("peek shows the callers and callees of the matching nodes") {
  const Profile profile = from_stacks("main;f+g 3\nmain;f 1");
  CHECK_THAT(report_text(peek_report, profile, "", "^f$"),
             Catch::EndsWith(
                 "----------------------------------------------------------+-------------\n"
                 "                                                 4   100% |   main\n"
                 "         1 25.00% 25.00%          4   100%                | f\n"
                 "                                                 3 75.00% |   g (inline)\n"
                 "----------------------------------------------------------+-------------\n"));
  CHECK(report_text(peek_report, profile, "csv=t", "^f$") ==
        "name,relation,other,flat,cum\nf,caller,main,,4\nf,self,,1,4\nf,callee,g,,3\n");
  CHECK(error_of(peek_report(query_of(profile), "zz")) == "no matches found for regexp: zz");
}

TEST_CASE("traces show each sample's labels and stack") {
  const Profile profile = from_stacks("main;f+g 3 user=ann bytes=2048");
  CHECK(report_text(traces_report, profile) ==
        "Type: samples\n"
        "-----------+-------------------------------------------------------\n"
        "      user:  ann\n"
        "     bytes:  2kB\n"
        "         3   g (inline)\n"
        "             f\n"
        "             main\n"
        "-----------+-------------------------------------------------------\n");
  CHECK_THAT(report_text(traces_report, profile, "json=t&tagshow=user"),
             Contains(R"({"value":3,"labels":["user=ann"],"stack":["main","f","g"]})"));
}

TEST_CASE("tags align their shares and keep every digit of a large number") {
  const Profile profile = from_stacks("a 90 id=1700000000123456789\na 10 id=1700000000123456790");
  CHECK(report_text(tags_report, profile) ==
        " id: Total 100 of 100 (  100%)\n"
        "     90 (90.00%): 1700000000123456789\n"
        "     10 (10.00%): 1700000000123456790\n\n");
  CHECK_THAT(report_text(tags_report, profile, "json=t"),
             Contains(R"({"key":"id","value":"1700000000123456789","total":90})"));
}

TEST_CASE("raw cuts a duration to four characters, as pprof does") {
  const auto [nanos, shown] = GENERATE(table<int64_t, std::string>({{10'020'000'000, "10.0"},
                                                                    {60'000'000'000, "1m0s"},
                                                                    {3'600'000'000'000, "1h0m"},
                                                                    {200'000'000, "200m"},
                                                                    {1'500, "1.5µ"},
                                                                    {7, "7ns"}}));
  Profile profile = from_stacks("a 1");
  profile.duration_nanos = nanos;
  CHECK_THAT(report_text(raw_report, profile), Contains("\nDuration: " + shown + "\n"));
}

TEST_CASE("values follow unit, divide_by and fixed point") {
  Options options;
  CHECK(ValueFormat({"cpu", "nanoseconds"}, options)(1'500'000'000) == "1.50s");
  CHECK(ValueFormat({"samples", "count", false, 3}, options)(1'125) == "1.125");
  CHECK(ValueFormat({"space", "bytes"}, options).change(2048) == "+2kB");
  options.unit = "ms";
  options.divide_by = 4;
  CHECK(ValueFormat({"cpu", "nanoseconds"}, options)(2'000'000'000) == "500ms");
}

TEST_CASE("a settled unit lets the smallest value be a hundredth") {
  ValueFormat format({"cpu", "nanoseconds"}, Options());
  format.settle_unit(10'000'000, 5'000'000'000);
  CHECK(format(10'000'000) == "0.01s");
}

TEST_CASE("a table aligns by characters, and its CSV keeps signs and decimals") {
  ReportTable table({"name", "size"});
  table.add_row({Cell::text("größe"), Cell::number(-1500, "", 3)});
  table.add_row({Cell::text("a,b"), Cell::number(2048, "2kB")});
  CHECK(table.text() == "name   size\ngröße  -1.5\na,b     2kB\n");
  CHECK(table.csv() == "name,size\ngröße,-1.5\n\"a,b\",2048\n");
}

}  // namespace
}  // namespace profscope
