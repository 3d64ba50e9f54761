#include "profile/query/graph/graph_nodelets.h"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <utility>

#include "profile/model/base_label.h"
#include "profile/model/units.h"

namespace profscope {
namespace {

constexpr size_t kMaxNodelets = 4;  // of text under a vertex, and of sizes under each of those

struct Tally {
  Weight weight;
  int64_t flat = 0;  // the part of it in which the vertex is the leaf

  void add(const Tally& other) {
    weight += other.weight;
    flat += other.flat;
  }
};

// The samples of one vertex that have the same text labels.
struct LabelGroup {
  Tally tally;
  std::map<int64_t, Tally> sizes;
};

// Label sets hold their labels in one order, so equal text labels make equal keys.
using TextLabels = std::vector<std::pair<StringId, StringId>>;
using LabelGroups = std::map<TextLabels, LabelGroup>;

struct Candidate {
  std::vector<std::string> lines;
  Tally tally;
  int64_t low = 0;  // of sizes
  int64_t high = 0;
  const LabelGroup* group = nullptr;  // of text
};

// Ties go as in pprof, since they decide which sizes share a box.
void sort_heaviest_first(std::vector<Candidate>& items) {
  const auto key = [](const Candidate& item) {
    return std::make_tuple(-std::abs(item.tally.weight.sum), -std::abs(item.tally.flat),
                           std::cref(item.lines));
  };
  std::stable_sort(items.begin(), items.end(),
                   [&](const Candidate& a, const Candidate& b) { return key(a) < key(b); });
}

std::string size_text(int64_t size) { return format_value(static_cast<double>(size), "bytes"); }

// The heaviest sizes each take in the lighter ones nearest to them.
std::vector<Candidate> size_ranges(const std::map<int64_t, Tally>& sizes) {
  std::vector<Candidate> each;
  each.reserve(sizes.size());
  for (const auto& [size, tally] : sizes) each.push_back({{size_text(size)}, tally, size, size});
  sort_heaviest_first(each);

  const auto anchors = static_cast<ptrdiff_t>(std::min(each.size(), kMaxNodelets));
  std::vector<Candidate> ranges(each.begin(), each.begin() + anchors);
  for (size_t i = ranges.size(); i < each.size(); ++i) {
    const auto distance = [&](size_t anchor) {
      return std::abs(static_cast<double>(each[anchor].low) - static_cast<double>(each[i].low));
    };
    size_t nearest = 0;
    for (size_t anchor = 1; anchor < ranges.size(); ++anchor) {
      if (distance(anchor) < distance(nearest)) nearest = anchor;
    }
    Candidate& range = ranges[nearest];
    range.low = std::min(range.low, each[i].low);
    range.high = std::max(range.high, each[i].low);
    range.tally.add(each[i].tally);
  }
  for (Candidate& range : ranges) {
    if (range.low != range.high)
      range.lines = {size_text(range.low) + ".." + size_text(range.high)};
  }
  sort_heaviest_first(ranges);
  return ranges;
}

void add_to_groups(LabelGroups& groups, std::span<const Label> labels, const Tally& tally) {
  TextLabels text;
  for (const Label& label : labels) {
    if (!label.is_number()) text.emplace_back(label.key, label.text);
  }
  LabelGroup& group = groups[text];
  group.tally.add(tally);
  for (const Label& label : labels) {
    if (label.is_number()) group.sizes[label.number].add(tally);
  }
}

std::vector<Nodelet> make_nodelets(const Profile& profile, const LabelGroups& groups,
                                   int64_t cutoff) {
  std::vector<Nodelet> nodelets;
  const auto is_heavy = [&](const Tally& tally) { return std::abs(tally.weight.sum) >= cutoff; };
  const auto append_sizes = [&](const LabelGroup& group) {
    for (const Candidate& range : size_ranges(group.sizes)) {
      if (is_heavy(range.tally)) nodelets.push_back({range.lines, range.tally.weight, true});
    }
  };
  std::vector<Candidate> ranked;
  for (const auto& [labels, group] : groups) {
    if (labels.empty()) append_sizes(group);
    if (labels.empty() || !is_heavy(group.tally)) continue;
    std::vector<std::string> lines;
    for (const auto& [key, text] : labels) {
      lines.push_back(fmt::format("{}:{}", profile.text(key), profile.text(text)));
    }
    std::sort(lines.begin(), lines.end());
    ranked.push_back({.lines = std::move(lines), .tally = group.tally, .group = &group});
  }
  sort_heaviest_first(ranked);
  ranked.resize(std::min(ranked.size(), kMaxNodelets));
  for (const Candidate& text : ranked) {
    nodelets.push_back({text.lines, text.tally.weight, false});
    append_sizes(*text.group);
  }
  return nodelets;
}

}  // namespace

Nodelets::Nodelets(const Selection& selection, const CallPaths& paths,
                   const Environment& environment)
    : selection_(selection), paths_(paths) {
  const Profile& profile = selection.profile;
  const StringId size_key = profile.strings.find("bytes");
  const StringId base_key = profile.strings.find(kBaseLabelKey);  // pprof never draws it
  Table<LabelSetId, LabelSetId> drawn;
  std::vector<Label> labels;
  for (const LabelSetId shown : selection.shown_labels) {
    labels.clear();
    for (const Label& label : profile.label_sets[shown]) {
      if (label.is_number() ? label.key == size_key : label.key != base_key)
        labels.push_back(label);
    }
    drawn.add(drawn_sets_.intern(labels));
  }
  if (drawn_sets_.size() > 1) sum_shares(drawn, environment);
}

void Nodelets::sum_shares(const Table<LabelSetId, LabelSetId>& drawn,
                          const Environment& environment) {
  const size_t sets = drawn_sets_.size();
  const uint64_t cell_count = uint64_t{paths_.ids().count} * sets;
  if (cell_count > selection_.profile.sample_count()) {
    // The samples are fewer than their sums would be.
    selection_.for_each_sample([&](const SelectedSample& sample) {
      shares_.push_back({paths_.of_stacks()[sample.stack], drawn[sample.labels]});
      shares_.back().weights[sample.side] = selection_.weight(sample);
    });
    return;
  }
  const auto cell_of = [sets, paths = std::to_address(paths_.of_stacks().begin()),
                        drawn = std::to_address(drawn.begin())](StackId stack, LabelSetId labels) {
    return id_at<uint32_t>(index_of(paths[index_of(stack)]) * sets +
                           index_of(drawn[index_of(labels)]));
  };
  const auto sum = [&](size_t type) {
    return sum_samples<uint32_t>(
        selection_.profile, selection_.samples, type, static_cast<size_t>(cell_count), cell_of,
        [](int64_t value) { return value; }, environment);
  };
  const auto values = sum(selection_.type_index);
  const auto divisors = selection_.mean ? sum(0) : decltype(values)();
  for (uint32_t cell = 0; cell < cell_count; ++cell) {
    SideWeights weights;
    for (const Side side : kSides) {
      weights[side] = {values[side].empty() ? 0 : values[side][cell],
                       divisors[side].empty() ? 0 : divisors[side][cell]};
    }
    if (weights.after == Weight() && weights.before == Weight()) continue;
    shares_.push_back({id_at<PathId>(cell / sets), id_at<LabelSetId>(cell % sets), weights});
  }
}

void Nodelets::add_to(Graph& graph, const SiteMarks& ends, int64_t cutoff) const {
  if (shares_.empty()) return;
  Table<SiteId, VertexId> vertex_of(ends.size(), kNone<VertexId>);
  for (const VertexId id : graph.vertices.ids()) vertex_of[site_of(graph.vertices[id])] = id;
  // The vertices that each path counts for: twice the ID, plus one for the leaf.
  ListTable<PathId, uint32_t> targets;
  for (const PathId path : paths_.ids()) {
    const std::span<const Call> calls = paths_.calls(path);
    for (const Call call : calls) {
      const bool is_leaf = paths_.keeps_leaf(path) && call.site() == calls.front().site();
      const VertexId vertex = vertex_of[call.site()];
      if (vertex == kNone<VertexId> || !(is_leaf || ends[call.site()] != 0)) continue;
      targets.items.push_back(2 * index_of(vertex) + (is_leaf ? 1 : 0));
    }
    targets.close_row();
  }
  PairTotals totals;
  for (const Share& share : shares_) {
    if (targets[share.path].empty() || share.labels == LabelSetId::kEmpty) continue;
    totals.begin_stack(share.weights);
    for (const uint32_t target : targets[share.path]) totals.add(target, index_of(share.labels));
  }

  Table<VertexId, LabelGroups> groups(graph.vertices.size());
  for (const PairTotals::Entry& entry : std::move(totals).entries()) {
    const Weight weight = selection_.net(entry.weights);
    add_to_groups(groups[id_at<VertexId>(entry.first() / 2)],
                  drawn_sets_[id_at<LabelSetId>(entry.second())],
                  {weight, entry.first() % 2 == 1 ? weight.sum : 0});
  }
  for (const VertexId vertex : groups.ids()) {
    graph.vertices[vertex].nodelets =
        make_nodelets(selection_.profile, groups[vertex], std::max<int64_t>(cutoff, 1));
  }
}

}  // namespace profscope
