// Stacks from call graphs, and the two formats that have those.
#include <map>
#include <random>
#include <set>

#include "profile/base/text.h"
#include "profile/formats/edges/call_graph.h"
#include "profile/model/estimates.h"
#include "tests/unit/formats/reading.h"

namespace profscope {
namespace {

using Catch::Contains;

// What a profiler that keeps no stacks knows of some. The function -1 stands for own cost.
struct CallTotalsByName {
  std::map<std::pair<int, int>, int64_t> edges;
  std::map<int, int64_t> cum;

  void add(const std::vector<int>& stack, int64_t cost) {
    for (size_t at = 0; at < stack.size(); ++at) {
      edges[{stack[at], at + 1 < stack.size() ? stack[at + 1] : -1}] += cost;
    }
    for (const int function : std::set<int>(stack.begin(), stack.end())) cum[function] += cost;
  }
};

Profile estimate_from(const CallTotalsByName& totals, size_t functions) {
  ProfileBuilder builder;
  builder.add_sample_type({"cost", "count"});
  CallGraph graph{.node_count = functions, .costs = {{}}};
  for (const auto& [edge, cost] : totals.edges) {
    graph.edges.push_back({static_cast<CallNode>(edge.first), static_cast<CallNode>(edge.second),
                           builder.frame(std::to_string(edge.first))});
    graph.costs[0].push_back(cost);
  }
  must(add_estimated_stacks(graph, {}, builder));
  return std::move(builder).finish();
}

CallTotalsByName call_totals_of(const Profile& profile) {
  CallTotalsByName totals;
  for (const auto& chunk : profile.chunks) {
    for (uint32_t row = 0; row < chunk->size(); ++row) {
      std::vector<int> stack;
      for (const LocationId id : profile.stacks[chunk->stacks[row]]) {
        const auto name = profile.text(profile.functions[profile.lines_of(id)[0].function].name);
        stack.insert(stack.begin(), name == "(recursion)" ? -2 : std::stoi(std::string(name)));
      }
      totals.add(stack, chunk->values[0][row]);
    }
  }
  return totals;
}

constexpr std::string_view kSharedCallee = R"(events: Ir
fn=main
cfn=a
calls=1 0
1 30
cfn=b
calls=1 0
2 90
fn=a
cfn=sort
calls=1 0
3 30
fn=b
cfn=sort
calls=1 0
4 90
fn=sort
5 80
cfn=less
calls=9 0
6 40
fn=less
7 40
)";

}  // namespace

TEST_CASE("estimated stacks keep flat values, and outside recursion cum and edges") {
  std::mt19937 random(GENERATE(range(0, 60)));
  // Only the functions from 10 to 19 may call earlier ones.
  const auto recurses = [](int function) { return function >= 10 && function < 20; };
  CallTotalsByName recorded;
  for (int sample = 0; sample < 100; ++sample) {
    std::vector<int> stack = {static_cast<int>(random() % 12)};
    while (random() % 20 != 0 && stack.back() < 25) {
      const bool goes_back = recurses(stack.back()) && random() % 3 != 0;
      stack.push_back(goes_back ? 10 + static_cast<int>(random() % 10)
                                : stack.back() + 1 + static_cast<int>(random() % 5));
    }
    recorded.add(stack, 1 + static_cast<int64_t>(random() % 1'000'000 >> random() % 20));
  }
  // As in a pstats file, the costs within a cycle need not add up.
  for (auto& [edge, cost] : recorded.edges) {
    if (recurses(edge.first) && recurses(edge.second) && random() % 4 == 0) cost = cost / 2 + 1;
  }
  recorded.add({10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 10}, 1);

  CallTotalsByName estimated = call_totals_of(estimate_from(recorded, 30));
  for (CallTotalsByName* totals : {&recorded, &estimated}) {
    std::erase_if(totals->cum, [&](auto& row) { return recurses(row.first) || row.first < 0; });
    std::erase_if(totals->edges, [&](const auto& row) {
      const auto [caller, callee] = row.first;
      return (recurses(caller) || caller == -2) && (recurses(callee) || callee == -2);
    });
  }
  CHECK(estimated.edges == recorded.edges);
  CHECK(estimated.cum == recorded.cum);
}

TEST_CASE("a graph with 2^40 paths gives a bounded number of stacks") {
  CallTotalsByName ladder;
  for (int function = 0; function < 80; ++function) {
    const int next = function / 2 * 2 + 2;
    for (const int callee : next < 80 ? std::vector{next, next + 1} : std::vector{-1, -1}) {
      ladder.edges[{function, callee}] += int64_t{1} << 50;
    }
  }
  const Profile profile = estimate_from(ladder, 80);
  CHECK(profile.sample_count() < 20'000);
  CHECK(call_totals_of(profile).edges == ladder.edges);
}

TEST_CASE("a callee's costs are shared among its callers in proportion") {
  const Profile profile = parsed(kSharedCallee);
  CHECK(stacks(profile) ==
        "main;a;sort 20\nmain;a;sort;less 10\nmain;b;sort 60\nmain;b;sort;less 30\n");
  CHECK(has_estimated_stacks(profile));
  CHECK(profile.notes.empty());
}

TEST_CASE("callgrind's aliases, relative positions and inlined files") {
  const Profile profile = parsed(
      "positions: instr line\nevents: Ir Dr\nfl=(1) a.c\nfn=(1) main\n0x10 7 1 2\n+3 * 4\n"
      "jump=1 +9 +5\n* *\nfi=(2) a.h\n+1 -4 8 .\ncfi=(1)\ncfn=(2) f'2\ncalls=1 0x40 +17\n* * 0x10\n"
      "fl=(1)\nfn=(2)\n0x40 20 16\ntotals: 29 2\n");
  CHECK(types_of(profile) == "Ir/count Dr/count");
  CHECK(top(profile, "g=lines") == "16 16 f a.c:20\n8 24 main a.h:3\n5 5 main a.c:7\n");
  CHECK(top(profile, "si=Dr") == "2 2 main\n");
  CHECK(profile.notes.empty());
}

TEST_CASE("the parts of a callgrind file add up by the names of their events") {
  const Profile profile = parsed("events: A B(ms)\nfn=f\n1 1 2\nevents: B(ms) C\nfn=f\n1 10 20\n");
  CHECK(types_of(profile) == "A/count B/ms C/count");
  CHECK(rows_of(profile) == "f 1 0 0\nf 0 12 0\nf 0 0 20\n");
}

TEST_CASE("negative costs, as cg_diff writes them, stay exact") {
  CHECK(stacks(parsed("events: Ir\nfn=f\n1 -5\nfn=g\n1 7\n")) == "f -5\ng 7\n");
}

TEST_CASE("a callgrind file that is cut off, untidy or damaged") {
  const auto notes = [](std::string_view text) { return join(parsed(text).notes, "\n"); };
  CHECK_THAT(notes(kSharedCallee.substr(0, kSharedCallee.find("fn=less\n7"))),
             Contains("calls cost more than the functions that they call"));
  CHECK_THAT(notes("desc: I1 cache:\nevents: Ir\nfn=f\n1 5\n"), Contains("cut off"));
  CHECK_THAT(notes("events: Ir\nfn=f\n1 5\ntotals: 9\n"), Contains("5 Ir, but the file says 9"));
  CHECK_THAT(notes("events: Ir\nfn=f\n1 5\n2 5 5\n"), Contains("skipped 1 of 4 lines, at line 4"));
  CHECK(refusal("events: Ir\nfn=(3)\n1 5\n") == "line 2: no earlier line gives (3) a name");
  CHECK_THAT(refusal("events: Ir\nfn=f\n1 9000000000000000000\n2 9000000000000000000\n"),
             Contains("64 bits"));
}

TEST_CASE("a damaged pstats file is refused with the place") {
  using namespace std::string_literals;
  const std::string key = "{)\3z\1ai\1\0\0\0z\1f"s;
  CHECK(refusal(key) == "the file is cut off at byte 14");
  CHECK(refusal(key + "i\1\0\0\0"s + "0") ==
        "byte 14: expected two counts, two times and the callers");
  CHECK(refusal(key + "r\7\0\0\0"s + "0") == "byte 14: reference 7 names no earlier value");
  CHECK_THAT(refusal(key + std::string(100, '{')), Contains("nest deeper"));
  const std::string one = "i\1\0\0\0"s;
  const std::string referable_row = "\xA9\5" + one + one + one + one + "{0";
  CHECK_THAT(refusal(key + referable_row + key.substr(1) + "r\0\0\0\0"s + "0"),
             Contains("does not share its dict of callers"));
}

}  // namespace profscope
