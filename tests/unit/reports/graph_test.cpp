#include "profile/query/graph/graph.h"

#include <fmt/core.h>

#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "profile/base/text.h"
#include "tests/unit/reports/report_text.h"

namespace profscope {
namespace {

using Use = GraphShape::Use;

Graph graph_of(const Profile& profile, std::string_view options, Use use) {
  const Query query = query_of(profile, options);
  return must(
      build_graph(query, must(select_samples(query)), GraphShape::trimmed(query.options, use)));
}

// "main -> parse 10" lines; ".." marks a residual edge.
std::string edge_lines(const Profile& profile, std::string_view options, Use use = Use::kCalls) {
  const Graph graph = graph_of(profile, options, use);
  std::string out;
  for (const Edge& edge : graph.edges) {
    out += fmt::format("{} {} {} {}{}\n", graph.vertices[edge.caller].label,
                       edge.residual ? ".." : "->", graph.vertices[edge.callee].label,
                       edge.weight.value(), edge.inlined ? " inline" : "");
  }
  return out;
}

std::string nodelet_lines(const Profile& profile, std::string_view options = {}) {
  std::string out;
  for (const Vertex& vertex : graph_of(profile, options, Use::kDrawing).vertices) {
    for (const Nodelet& nodelet : vertex.nodelets) {
      out += fmt::format("{} {} {}\n", vertex.label, join(nodelet.lines, ","), nodelet.weight.sum);
    }
  }
  return out;
}

TEST_CASE("an edge counts a recursive sample once, and a self-call makes none") {
  CHECK(edge_lines(from_stacks("a;b;a;b;b 10"), "") == "a -> b 10\nb -> a 10\n");
}

TEST_CASE("an edge across a trimmed node is residual, but not across a hidden one") {
  const Profile profile = from_stacks("main;x;leaf 1\nmain;y;leaf 1");
  CHECK(edge_lines(profile, "nodecount=2&sort=cum") == "main .. leaf 2\n");
  CHECK(edge_lines(profile, "hide=x|y") == "main -> leaf 2\n");
}

TEST_CASE("an edge is inline only if it is so in every sample") {
  const Profile profile = from_stacks("a+b 3\nc+b 1\nc;b 1");
  CHECK(edge_lines(profile, "") == "a -> b 3 inline\nc -> b 2\n");
}

TEST_CASE("light edges are dropped and counted") {
  const Profile profile = from_stacks("a;c 98\nb;c 1\nb 1");
  CHECK(edge_lines(profile, "edgefraction=0.02") == "a -> c 98\n");
  CHECK(graph_of(profile, "edgefraction=0.02", Use::kDrawing).below_edge_fraction == 1);
}

TEST_CASE("a drawing leaves out a residual edge that has a detour") {
  const Profile profile = from_stacks("a;b;c 100\na;rare;c 1");
  CHECK(edge_lines(profile, "nodefraction=0.1") == "a -> b 100\nb -> c 100\na .. c 1\n");
  CHECK(edge_lines(profile, "nodefraction=0.1", Use::kDrawing) == "a -> b 100\nb -> c 100\n");
}

TEST_CASE("a drawing that is short of room drops the nodes that only pass through") {
  const Profile profile = from_stacks("main;a;b;fork;x 10\nmain;a;b;fork;y 9");
  CHECK(edge_lines(profile, "nodecount=4", Use::kDrawing) ==
        "main .. fork 19\nfork -> x 10\nfork -> y 9\n");
}

TEST_CASE("a node whose values cancel out ends edges in a listing but not in a drawing") {
  const Profile profile = compared(from_stacks("main;old 5"), from_stacks("main;new 5"));
  CHECK(edge_lines(profile, "") == "main -> new 5\nmain -> old -5\n");
  CHECK(edge_lines(profile, "", Use::kDrawing).empty());
  CHECK(graph_of(profile, "drop_negative=t", Use::kCalls).listed_count == 1);
}

TEST_CASE("a call tree has a vertex for each way to reach a function") {
  const Profile profile = from_stacks("a;leaf 3\nb;leaf 2");
  CHECK(graph_of(profile, "", Use::kDrawing).listed_count == 3);
  CHECK(graph_of(profile, "call_tree=t", Use::kDrawing).listed_count == 4);
  CHECK(edge_lines(profile, "call_tree=t", Use::kDrawing) == "a -> leaf 3\nb -> leaf 2\n");
}

TEST_CASE("a tree's edge over dropped nodes is inline only if every call in it is") {
  const std::string_view options = "call_tree=t&nodecount=3";
  const auto edges = [&](std::string_view stacks) {
    return edge_lines(from_stacks(stacks), options, Use::kDrawing);
  };
  CHECK(edges("main 5\nmain;a+b 9\nmain;c 7") == "main .. b 9\nmain -> c 7\n");
  CHECK(edges("main 5\nmain+a+b 9\nmain;c 7") == "main .. b 9 inline\nmain -> c 7\n");
}

TEST_CASE("nodelets divide a leaf by its labels, then by size") {
  const Profile profile = from_stacks("main;f 5 user=ann bytes=64\nmain;f 3 user=bob\nmain;f 2");
  CHECK(nodelet_lines(profile) == "f user:ann 5\nf 64B 5\nf user:bob 3\n");
  CHECK(nodelet_lines(profile, "taghide=user") == "f 64B 5\n");
}

TEST_CASE("many sizes fall into four ranges") {
  const Profile profile = from_stacks(
      "f 50 bytes=16\nf 40 bytes=512\nf 30 bytes=4096\nf 20 bytes=1048576\n"
      "f 2 bytes=32\nf 1 bytes=8192");
  CHECK(nodelet_lines(profile) == "f 16B..32B 52\nf 512B 40\nf 4kB..8kB 31\nf 1MB 20\n");
}

TEST_CASE("sizes of equal weight get their boxes in the order of their names, as in pprof") {
  const Profile profile =
      from_stacks("f 5 bytes=8\nf 5 bytes=16\nf 5 bytes=32\nf 5 bytes=64\nf 5 bytes=128");
  CHECK(nodelet_lines(profile) == "f 8B..16B 10\nf 128B 5\nf 32B 5\nf 64B 5\n");
}

TEST_CASE("a vertex whose callees were trimmed shows their labels") {
  const Profile profile = from_stacks("main;x 1 user=ann\nmain;y 1 user=ann");
  CHECK(nodelet_lines(profile, "nodefraction=1") == "main user:ann 2\n");
}

TEST_CASE("edges among trimmed nodes equal a plain count over random stacks") {
  std::mt19937 random(GENERATE(1U, 2U, 3U, 4U, 5U));
  std::vector<std::string> samples(60);
  std::string text;
  for (std::string& frames : samples) {
    for (size_t depth = 1 + random() % 9; depth > 0; --depth) {
      frames += static_cast<char>('a' + random() % 12);
      text += frames.back();
      text += depth == 1 ? " 1\n" : random() % 4 == 0 ? "+" : ";";
    }
  }
  const Graph graph = graph_of(from_stacks(text), "nodecount=5&edgefraction=0", Use::kCalls);
  std::string kept;
  for (const Vertex& vertex : graph.listed()) kept += vertex.label;
  REQUIRE(kept.size() == 5);

  std::map<std::string, int64_t> expected;
  for (std::string frames : samples) {
    std::erase_if(frames, [&](char name) { return kept.find(name) == std::string::npos; });
    std::set<std::string> calls;
    for (size_t i = 1; i < frames.size(); ++i) {
      if (frames[i - 1] != frames[i]) calls.insert(frames.substr(i - 1, 2));
    }
    for (const std::string& call : calls) ++expected[call];
  }
  std::map<std::string, int64_t> actual;
  for (const Edge& edge : graph.edges) {
    actual[graph.vertices[edge.caller].label + graph.vertices[edge.callee].label] = edge.weight.sum;
  }
  CHECK(actual == expected);
}

}  // namespace
}  // namespace profscope
