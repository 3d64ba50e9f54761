#include <cmath>
#include <string>
#include <vector>

#include "profile/query/select/node_keys.h"
#include "profile/query/totals/statistics.h"
#include "profile/report/compare.h"
#include "profile/report/summary.h"
#include "tests/unit/reports/trials.h"

namespace profscope {
namespace {

Profile runs_of(const std::vector<std::string>& texts, double operations = 0) {
  std::vector<Profile> runs;
  runs.reserve(texts.size());
  for (const std::string& text : texts) runs.push_back(from_stacks(text));
  return as_trials(std::move(runs), operations);
}

Profile slower_parse() {
  return compared(runs_of({"main;parse 400\nmain;draw 900", "main;parse 410\nmain;draw 1100",
                           "main;parse 390\nmain;draw 1000"}),
                  runs_of({"main;parse 600\nmain;draw 1050", "main;parse 610\nmain;draw 950",
                           "main;parse 590\nmain;draw 1150", "main;parse 600\nmain;draw 1050"}));
}

std::string verdict_of(const Profile& profile, const std::string& options) {
  const std::string json = report_text(compare_report, profile, "json=t&" + options);
  const size_t start = json.find("\"verdict\"");
  return json.substr(start, json.find(",\"total\"") - start);
}

// Student's t at 8 degrees of freedom is 2.306, and at a tenth of the tail 3.833.
TEST_CASE("intervals have the width that the tables give") {
  const std::vector<double> before{98, 99, 100, 101, 102};
  const std::vector<double> after{108, 109, 110, 111, 112};
  const BySide<Moments> sides{Moments::of(after, 0), Moments::of(before, 0)};
  const Estimate alone = MeanTest().compare(sides);
  CHECK(alone.change == Approx(10));
  CHECK(alone.margin == Approx(2.306).margin(0.001));
  CHECK(alone.percent_low == Approx(7.605).margin(0.01));
  CHECK(alone.percent_high == Approx(12.453).margin(0.01));
  CHECK(MeanTest(10).compare(sides).margin == Approx(3.833).margin(0.001));
}

TEST_CASE("each side is the mean of its runs, in every view") {
  const Profile profile = slower_parse();
  CHECK(report_text(folded_diff_report, profile) == "main;draw 1000 1050\nmain;parse 400 600\n");
  CHECK(report_text(folded_diff_report, profile, "swap=t") ==
        "main;draw 1050 1000\nmain;parse 600 400\n");
  CHECK_THAT(report_text(compare_report, profile, "csv=t"),
             Catch::Contains("\nparse,400,600,200,50,false,") &&
                 Catch::Contains("\ndraw,1000,1050,50,5,true,"));
  CHECK_THAT(report_text(compare_report, profile, "csv=t&swap=t"),
             Catch::Contains("\nparse,600,400,-200,-33.33,false,"));
}

TEST_CASE("a box of the flame graph is tested by its own runs") {
  const Profile profile = compared(
      runs_of({"a;copy 100\nb;copy 500", "a;copy 102\nb;copy 400", "a;copy 98\nb;copy 600"}),
      runs_of({"a;copy 200\nb;copy 400", "a;copy 202\nb;copy 300", "a;copy 198\nb;copy 500"}));
  CHECK_THAT(view(profile, "flame"), Catch::Contains(R"("noise":[1,1,1,0,0])"));
  CHECK_THAT(view(profile, "flame", "inverted=t"), Catch::Contains(R"("noise":[1,1,1,0])"));
  CHECK_THAT(view(profile, "flame", "pivot=" + node_key("a")),
             Catch::Contains(R"("noise":[0,0,0])"));
}

TEST_CASE("the verdict follows the interval") {
  const Profile profile = slower_parse();
  CHECK(verdict_of(profile, "") == R"("verdict":null)");
  CHECK(verdict_of(profile, "max_increase=5") == R"("verdict":"fail")");
  CHECK(verdict_of(profile, "max_increase=60") == R"("verdict":"pass")");
  CHECK_THAT(verdict_of(profile, "max_increase=25"),
             Catch::Matches(R"("verdict":"inconclusive","more_runs":\d+)"));
  CHECK(must(check_max_increase(query_of(profile, "max_increase=25"))).empty());
  CHECK_THAT(must(check_max_increase(query_of(profile, "max_increase=25&fail_inconclusive=t"))),
             Catch::Contains("a side would decide"));
}

TEST_CASE("the runs that were said to be missing decide") {
  const auto alternating = [](size_t count, int middle) {
    std::vector<std::string> texts;
    for (size_t at = 0; at < count; ++at)
      texts.push_back(fmt::format("f {}", middle + (at % 2 ? 60 : -60)));
    return runs_of(texts);
  };
  const auto verdict_at = [&](size_t count) {
    return verdict_of(compared(alternating(count, 1000), alternating(count, 1010)),
                      "max_increase=5");
  };
  const std::string first = verdict_at(10);
  const size_t more = std::stoul(first.substr(first.rfind(':') + 1));
  CHECK(verdict_at(10 + more + more % 2) == R"("verdict":"pass")");
  CHECK_THAT(verdict_at(10 + more / 4 * 2), Catch::Contains("inconclusive"));
}

TEST_CASE("runs that agree only because samples are whole prove nothing") {
  const Profile profile =
      compared(runs_of({"big 900", "big 900", "big 900"}),
               runs_of({"big 900\nrare 1", "big 900\nrare 1", "big 900\nrare 1"}));
  CHECK_THAT(report_text(compare_report, profile, "csv=t"), Catch::Contains("rare,0,1,1,,true"));
}

TEST_CASE("exact values need no spread, and equal ones do not differ by rounding") {
  const auto heap = [](size_t count, const std::string& text) {
    return measured_in("inuse_space", "bytes", runs_of(std::vector(count, text)));
  };
  const Profile same = compared(heap(3, "cache 900001\nleak 10"), heap(7, "cache 900001\nleak 10"));
  CHECK_THAT(report_text(compare_report, same, "max_increase=0"),
             Catch::Contains("Verdict: pass") && Catch::Contains("Nothing changed"));
  const Profile leak = compared(heap(3, "cache 900001\nleak 10"), heap(2, "cache 900001\nleak 20"));
  CHECK_THAT(report_text(compare_report, leak, "csv=t"),
             Catch::EndsWith("\nleak,10,20,10,100,false,10,10,100,100\n"));
}

TEST_CASE("one run can be tested against several, but not against one") {
  const Profile main = runs_of({"f 10000", "f 10100", "f 9900", "f 10050"});
  CHECK(verdict_of(compared(main, runs_of({"f 13000"})), "max_increase=5") ==
        R"("verdict":"fail")");
  CHECK(verdict_of(compared(runs_of({"f 10000"}), runs_of({"f 13000"})), "max_increase=5") ==
        R"("verdict":"inconclusive","more_runs":null)");
}

TEST_CASE("a run with no samples counts as zero") {
  CHECK(report_text(folded_report, runs_of({"f 30", "f 0", "f 60"})) == "f 30\n");
}

TEST_CASE("values are divided by the operations, however small they get") {
  const Profile profile =
      compared(runs_of({"f 100", "f 102"}, 1e6), runs_of({"f 100", "f 102"}, 5e5));
  CHECK_THAT(
      report_text(compare_report, profile, "json=t"),
      Catch::StartsWith(R"({"before":0.000101,"after":0.000202,"change":0.000101,"percent":100,)"));
}

TEST_CASE("samples count even where their share of an operation rounds to zero") {
  const auto side = [](int samples) {
    std::string text;
    for (int at = 0; at < 100; ++at) text += fmt::format("f{} {}\n", at, samples);
    return runs_of(std::vector(10, text), 1e9);
  };
  CHECK_THAT(report_text(compare_report, compared(side(2), side(3))),
             Catch::StartsWith("0.0000002 -> 0.0000003 (+50%"));
}

TEST_CASE("memory in use is not divided by the operations") {
  const auto heading = [](std::string_view type) {
    const auto side = [&](double operations) {
      return measured_in(type, "bytes", runs_of({"f 800", "f 800"}, operations));
    };
    return report_text(compare_report, compared(side(200), side(100)));
  };
  CHECK_THAT(heading("inuse_space"),
             Catch::StartsWith("800B -> 800B") && Catch::Contains("Means of 2 runs"));
  CHECK_THAT(heading("alloc_space"),
             Catch::StartsWith("4B -> 8B") && Catch::Contains("Means per operation"));
}

TEST_CASE("a report of one side says that its values are means") {
  CHECK_THAT(report_text(top_report, runs_of({"f 10", "f 30"})),
             Catch::StartsWith("Values are means of runs\n"));
  const Profile counted = runs_of({"f 10", "f 30"}, 5);
  CHECK_THAT(report_text(top_report, counted), Catch::Contains("per operation"));
  CHECK_THAT(report_text(summary_report, counted), Catch::StartsWith("samples: 4 per operation"));
}

TEST_CASE("a negative limit demands a gain") {
  const auto verdict = [](const std::vector<std::string>& before) {
    return verdict_of(compared(runs_of(before), runs_of({"f 1000", "f 1010", "f 990"})),
                      "max_increase=-5");
  };
  CHECK(verdict({"f 1200", "f 1210", "f 1190"}) == R"("verdict":"pass")");
  CHECK(verdict({"f 1000", "f 1010", "f 990"}) == R"("verdict":"fail")");
  CHECK(verdict({"f 0", "f 0", "f 0"}) == R"("verdict":"fail")");
}

TEST_CASE("normalizing takes the machine's speed out of each run") {
  const Profile profile =
      compared(runs_of({"a 1000\nb 9000", "a 2000\nb 18000", "a 3000\nb 27000"}),
               runs_of({"a 1200\nb 8800", "a 2400\nb 17600", "a 4800\nb 35200"}));
  CHECK_THAT(report_text(compare_report, profile, "csv=t"), !Catch::Contains("false"));
  CHECK_THAT(report_text(compare_report, profile, "csv=t&norm=t"),
             Catch::Contains("\na,2000,2400,400,20,false"));
}

TEST_CASE("a gate that matches nothing is an error") {
  for (const Profile& profile :
       {slower_parse(), compared(from_stacks("a 1"), from_stacks("a 1"))}) {
    CHECK_THAT(error_of(check_max_increase(query_of(profile, "max_increase=5&focus=absent"))),
               Catch::Contains("nothing to check"));
  }
}

TEST_CASE("runs do not mix with a sum") {
  for (const Profile& profile : {compared(from_stacks("f 1"), runs_of({"f 1", "f 2"})),
                                 compared(runs_of({"f 1", "f 2"}), from_stacks("f 1"))}) {
    CHECK_THAT(error_of(compare_report(query_of(profile), "")), Catch::Contains("some without"));
  }
}

Profile history_with_a_bump() {
  std::vector<std::string> texts;
  for (int run = 1; run <= 18; ++run) {
    const int parse = (run >= 7 && run <= 12 ? 1500 : 1000) + (run % 2 ? 20 : -20);
    texts.push_back(fmt::format("main;parse {}\nmain;draw {}", parse, run == 4 ? 9000 : 5000));
  }
  return runs_of(texts);
}

TEST_CASE("a trend finds a rise that a fall undoes, and no step in one odd run") {
  CHECK(report_text(trend_report, history_with_a_bump(), "csv=t") ==
        "name,before,after,change,percent,run,file,compare_runs,is_total\n"
        "parse,1000,1500,500,50,7,7,1-6:7-12,false\n"
        "parse,1500,1000,-500,-33.33,13,13,7-12:13-18,false\n");
}

TEST_CASE("one odd run is no step, wherever it is and however long the history") {
  for (const int count : {12, 30, 90}) {
    for (const int odd : {0, 1, count / 2, count - 1}) {
      std::vector<std::string> texts(count);
      for (int run = 0; run < count; ++run)
        texts[run] = fmt::format("f {}", run == odd ? 3000 : 1000 + run % 3 * 20);
      CAPTURE(count, odd);
      CHECK_THAT(report_text(trend_report, runs_of(texts)), Catch::Contains("No cost stepped"));
    }
  }
}

TEST_CASE("compare_runs compares two ranges of a history") {
  const Profile history = history_with_a_bump();
  CHECK(report_text(folded_diff_report, history, "compare_runs=5-6:7-12") ==
        "main;draw 5000 5000\nmain;parse 1000 1500\n");
  for (const std::string bad : {"1-7:7-9", "0-2:3-4", "1-2:3-19", "3", "2-1:4", "a:b"}) {
    CHECK_THAT(error_of(compare_report(query_of(history, "compare_runs=" + bad), "")),
               Catch::Contains("the runs 1 to 18"));
  }
}

}  // namespace
}  // namespace profscope
