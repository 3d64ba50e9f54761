#include <string>

#include "profile/report/compare.h"
#include "tests/unit/reports/report_text.h"

namespace profscope {
namespace {

Profile two_runs() {
  return compared(from_stacks("main;parse 400\nmain;old 100\nmain;steady 500"),
                  from_stacks("main;parse 100\nmain;new 50\nmain;steady 510"));
}

std::string growth_failure(const Profile& profile, std::string_view options) {
  return must(check_max_increase(query_of(profile, options)));
}

TEST_CASE("compare leads with the totals and marks noise") {
  CHECK(report_text(compare_report, two_runs()) ==
        "1000 -> 660 (-34%)\n"
        "Type: samples\n"
        "Flat values, largest change first; ~ is within sampling noise\n"
        "before  after  change  percent     name\n"
        "   400    100    -300     -75%     parse\n"
        "   100      0    -100    -100%     old\n"
        "     0     50     +50      new     new\n"
        "   500    510     +10      +2%  ~  steady\n");
}

TEST_CASE("compare as CSV follows the sort column and the node count") {
  CHECK(report_text(compare_report, two_runs(), "csv=t&sort=cum&nodecount=2") ==
        "name,before,after,change,percent,noise\n"
        "main,1000,660,-340,-34,false\nparse,400,100,-300,-75,false\n");
}

TEST_CASE("the period gives the sample count of a profile that has only time") {
  Profile profile = measured_in("cpu", "milliseconds", two_runs());
  CHECK_THAT(report_text(compare_report, profile), !Catch::Contains("~"));
  profile.period_type = {"cpu", "nanoseconds"};
  profile.period = 20'000'000;
  CHECK_THAT(report_text(compare_report, profile),
             Catch::Contains("~  new") && !Catch::Contains("~  parse"));
}

TEST_CASE("unchanged memory has no row, and a small leak in a large heap has one") {
  const Profile profile = measured_in(
      "inuse_space", "bytes",
      compared(from_stacks("cache 900000\nleak 10"), from_stacks("cache 900000\nleak 20")));
  CHECK(report_text(compare_report, profile, "csv=t") ==
        "name,before,after,change,percent,noise\nleak,10,20,10,100,false\n");
  CHECK_THAT(view(profile, "compare"), Catch::Contains(R"("row_count":1)"));
}

TEST_CASE("compare says so when no memory changed") {
  const Profile profile =
      measured_in("inuse_space", "bytes", compared(from_stacks("a 9"), from_stacks("a 9")));
  CHECK(report_text(compare_report, profile) ==
        "9B -> 9B (0%)\nType: inuse_space\nNothing changed\n");
}

TEST_CASE("max_increase looks at the filtered total") {
  const Profile profile = two_runs();
  CHECK(growth_failure(profile, "max_increase=0").empty());
  CHECK(growth_failure(profile, "max_increase=2%25&focus=steady").empty());
  CHECK(growth_failure(profile, "max_increase=1.9%25&focus=steady") ==
        "samples went from 500 to 510 (+2.00%), which is over -max_increase=1.9%");
  CHECK_FALSE(growth_failure(profile, "max_increase=1000&focus=new").empty());
  CHECK(error_of(compare_report(query_of(profile, "max_increase=lots"), "")) ==
        "-max_increase=lots is not a percentage such as 5%");
}

TEST_CASE("compare needs two sides") {
  CHECK_THAT(error_of(compare_report(query_of(from_stacks("a 1")), "")),
             Catch::Contains("-diff_base"));
}

TEST_CASE("the compare view searches and pages") {
  const std::string json = view(two_runs(), "compare", "q=E&offset=1&limit=1");
  CHECK_THAT(
      json, Catch::Contains(R"("before_flat":0,"after_flat":50,"before_cum":0,)"
                            R"("after_cum":50,"other_noise":false,"noise":false}],"row_count":3)"));
}

}  // namespace
}  // namespace profscope
