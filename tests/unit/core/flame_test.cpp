// The flame graph, against a tree that is built frame by frame.
#include "profile/query/flame/flame.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "tests/unit/support/support.h"

namespace profscope {
namespace {

struct PlainTree {
  int64_t value = 0;
  int64_t self = 0;
  bool inlined = true;
  std::map<std::string_view, PlainTree> children;
};

PlainTree plain_tree(const Selection& selection, bool inverted) {
  PlainTree root{.inlined = false};
  std::vector<Frame> scratch;
  selection.for_each_sample([&](const SelectedSample& sample) {
    if (sample.value == 0) return;
    const std::span<const Frame> frames = selection.frames(sample.stack, scratch);
    PlainTree* tree = &root;
    root.value += sample.value;
    for (size_t i = 0; i < frames.size(); ++i) {
      const Frame frame = frames[inverted ? i : frames.size() - 1 - i];
      tree = &tree->children[selection.nodes()[frame.node()].name];
      tree->value += sample.value;
      tree->inlined &= frame.inlined();
    }
    tree->self += sample.value;
  });
  return root;
}

std::string box_line(std::string_view name, const FlameBox& box) {
  return fmt::format("{}{} {}+{} self {}{}\n", std::string(box.depth, ' '), name, box.start,
                     box.width, box.self, box.inlined ? " inlined" : "");
}

struct PlainPainter {
  double from;
  double to;
  double pixel;
  std::string text{};

  void paint(std::string_view name, const PlainTree& tree, uint32_t depth, int64_t start) {
    text += box_line(name, {{}, depth, tree.inlined, start, tree.value, tree.self});
    std::multimap<int64_t, std::string_view> widest_first;
    for (const auto& [child, below] : tree.children) widest_first.emplace(-below.value, child);
    for (const auto& [negated, child] : widest_first) {
      const auto left = static_cast<double>(start);
      const auto width = static_cast<double>(-negated);
      if (width >= pixel && left < to && left + width > from) {
        paint(child, tree.children.at(child), depth + 1, start);
      }
      start -= negated;
    }
  }
};

// Most stacks go one way, from varying lines; a few are longer than any spine.
Profile skewed_profile(std::mt19937& random, int samples) {
  std::string text;
  for (int sample = 0; sample < samples; ++sample) {
    text += "main";
    const auto depth = sample % 500 == 0 ? 600 : random() % 12;
    for (size_t level = 0; level < depth; ++level) {
      const auto function = random() % 6 == 0 ? random() % 7 : level % 5;
      const bool inlined = function == 2 || (function == 3 && random() % 50 != 0);
      text += fmt::format("{}f{}@a.c:{}", inlined ? '+' : ';', function, random() % 2);
    }
    text += fmt::format(" {}\n", depth == 600 ? 500 : random() % 9);
  }
  return from_stacks(text);
}

}  // namespace

TEST_CASE("a flame graph is the part of the whole tree that its pixels show") {
  const int samples = GENERATE(3, 300, 9000);
  std::mt19937 random(samples);
  const Profile profile = skewed_profile(random, samples);
  for (const char* options : {"", "hide=f1", "collapse_recursion=t", "show_from=f2&noinlines=t"}) {
    for (const FlameRequest& request :
         {FlameRequest{.pixels = 20'000}, FlameRequest{.pixels = 50, .inverted = true},
          FlameRequest{.pixels = 100, .from = 0.4, .to = 0.7}}) {
      const Flame drawn = must(build_flame(query_of(profile, options), request));
      std::string text;
      for (const FlameBox& box : drawn.boxes) {
        text += box_line(box.depth == 0 ? "all" : drawn.selection.nodes()[box.node].name, box);
      }
      const PlainTree tree = plain_tree(drawn.selection, request.inverted);
      const auto whole = static_cast<double>(tree.value);
      const double pixel =
          whole * (request.to - request.from) / static_cast<double>(request.pixels);
      PlainPainter painter{whole * request.from, whole * request.to, std::max(pixel, 1.0)};
      painter.paint("all", tree, 0, 0);
      INFO(options << " at " << request.pixels);
      REQUIRE((text == painter.text));
    }
  }
}

}  // namespace profscope
