#include "profile/query/summary/summary.h"

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "profile/model/perf_marks.h"
#include "tests/unit/reports/trials.h"

namespace profscope {
namespace {

nlohmann::json summary_of(const Profile& profile, std::string_view options = {}) {
  return nlohmann::json::parse(view(profile, "summary", options));
}

// "ID VALUE CALLER=SHARE" for each.
std::string known_costs_of(const Profile& profile) {
  std::string text;
  const nlohmann::json summary = summary_of(profile);
  for (const nlohmann::json& cost : summary["known_costs"]) {
    text += fmt::format("{} {}", cost["id"].get<std::string>(), cost["value"].dump());
    for (const nlohmann::json& caller : cost["callers"]) {
      text += fmt::format(" {}={}", caller["name"].get<std::string>(), caller["share"].dump());
    }
    text += '\n';
  }
  return text;
}

std::string doubts_of(const Profile& profile, std::string_view options = {}) {
  std::string text;
  const nlohmann::json summary = summary_of(profile, options);
  for (const nlohmann::json& doubt : summary["doubts"])
    text += doubt["id"].get<std::string>() + ' ';
  return text;
}

Profile by_perf(std::string_view stacks) {
  Profile profile = from_stacks(stacks);
  profile.comments.emplace_back(kPerfComment);
  return profile;
}

constexpr std::string_view kOrders = R"(
  main.main@m.go:5;main.validate@m.go:20;regexp.MustCompile@r.go:1;runtime.mallocgc@x.go:1 400
  main.main@m.go:5;main.validate@m.go:21;regexp.Match@r.go:9 150
  main.main@m.go:5;main.validate@m.go:22 30
  main.main@m.go:6;main.save@m.go:30;os.Write@o.go:1;syscall.Syscall6@s.go:1 210
  main.main@m.go:7;main.tiny@m.go:40 10
  runtime.gcBgMarkWorker@x.go:2;runtime.scanobject@x.go:3 200)";

TEST_CASE("the summary opens on the user's functions, not on a library's leaf") {
  CHECK(report_text(summary_report, from_stacks(kOrders)) == R"(samples: 1000

Your functions, with the library code that they call
      58%       580  main.validate
      40%       400    m.go:20
      15%       150    m.go:21
      40%       400    calls regexp.MustCompile
      15%       150    calls regexp.Match
      21%       210  main.save
      21%       210    m.go:30
      21%       210    calls os.Write

Well-known costs
      40%       400  Compiling regular expressions. Compile each once, and keep it
                       from main.validate (100%)
      21%       210  System calls. Make fewer and larger ones, as with a buffer
                       from main.save (100%)
      20%       200  Garbage collection. Allocate less, or give the heap more room
                       allocation is from main.validate (100%)

How far to trust the recording
  No fault was found in it.
)");
}

TEST_CASE("the summary takes filters, and no option that only regroups nodes") {
  const Profile profile = from_stacks(kOrders);
  CHECK(summary_of(profile, "own=t&g=lines&sort=cum") == summary_of(profile));
  CHECK(summary_of(profile, "ignore=validate")["functions"][0]["name"] == "main.save");
  CHECK(summary_of(profile, "focus=nothing")["functions"].empty());
}

TEST_CASE("a callback pays for itself, and a known cost goes to the caller above it") {
  const Profile profile =
      from_stacks("main.reply;encoding/json.Marshal;main.MarshalJSON;strconv.Itoa 500");
  CHECK(summary_of(profile)["functions"][0]["name"] == "main.MarshalJSON");
  CHECK(known_costs_of(profile) == "json 500 main.reply=1\n");
}

TEST_CASE("a profile of nothing but library code lists its hottest functions") {
  const nlohmann::json summary =
      summary_of(from_stacks("testing.run;hash/crc32.update 990\nmain.f 10"));
  CHECK(summary["has_own_code"] == false);
  CHECK(summary["functions"][0]["name"] == "hash/crc32.update");
}

TEST_CASE("library code that nobody called is listed by what its thread runs") {
  const Profile profile =
      from_stacks("runtime.goexit;net/http.serve;bufio.Read 300\n[unknown];memcpy 100\nmain.f 600");
  CHECK(known_costs_of(profile) == "uncalled 300 net/http.serve=1\n");
  CHECK(summary_of(profile)["functions"].size() == 1);
}

TEST_CASE("allocation is no finding in a profile of memory") {
  const Profile profile = from_stacks("main;grow;malloc 500");
  CHECK(known_costs_of(profile) == "allocation 500 grow=1\n");
  CHECK(known_costs_of(measured_in("inuse_space", "bytes", profile)).empty());
}

TEST_CASE("each fault of a recording is told") {
  std::string deep = "walk";
  for (int depth = 1; depth < 64; ++depth) deep += ";walk";
  CHECK(doubts_of(from_stacks("main;f 399")) == "few_samples ");
  CHECK(doubts_of(from_stacks("main;f 999\nmain;g 50"), "focus=g") == "few_samples ");
  CHECK(doubts_of(from_stacks("main;[unknown] 100\nmain;f 900")) == "missing_symbols ");
  CHECK(doubts_of(from_stacks(deep + " 100\nmain;walk 900")) == "cut_stacks ");
  CHECK(doubts_of(by_perf("f 500\ng 500")) == "no_stacks ");
  CHECK(doubts_of(by_perf("g;f 500\nmain;g 500")) == "broken_stacks ");
  CHECK(doubts_of(compared(from_stacks("f 500"), from_stacks("f 600"))) == "single_run ");

  Profile lossy = from_stacks("main;f 500");
  lossy.notes.emplace_back("perf lost 9% of the samples");
  CHECK(summary_of(lossy)["doubts"][0]["problem"] == "perf lost 9% of the samples");

  // Neither depth nor a filter is a fault.
  CHECK(doubts_of(from_stacks("main;" + deep + " 900")).empty());
  CHECK(doubts_of(by_perf("main;a;b;c 900"), "show_from=c").empty());
}

TEST_CASE("a comparison's summary has the verdict, and the changes that are not noise") {
  const auto runs = [](int parse) {
    std::vector<Profile> each;
    for (const int drift : {-6, -2, 0, 3, 5}) {
      each.push_back(from_stacks(fmt::format("main.parse;strconv.Atoi {}\nmain.emit {}",
                                             parse + drift, 500 + parse / 100 + drift)));
    }
    return as_trials(each);
  };
  const Profile slower = compared(runs(500), runs(800));
  const nlohmann::json summary = summary_of(slower, "max_increase=5");
  CHECK(summary["verdict"] == "fail");
  REQUIRE(summary["functions"].size() == 1);
  CHECK(summary["functions"][0]["name"] == "main.parse");
  CHECK(summary["functions"][0]["calls"][0]["name"] == "strconv.Atoi");
  CHECK_THAT(report_text(summary_report, slower),
             Catch::Contains("Verdict: the total grew by more than runs vary"));

  const nlohmann::json steady = summary_of(compared(runs(500), runs(503)));
  CHECK(steady["noise"] == true);
  CHECK(steady["functions"].empty());
}

}  // namespace
}  // namespace profscope
