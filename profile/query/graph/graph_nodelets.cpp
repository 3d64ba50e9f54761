// The small boxes under a vertex that divide its value by label and by size of allocation.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "profile/model/units.h"
#include "profile/query/graph/graph_drawing.h"
#include "profile/query/select/node_keys.h"

namespace profscope {
namespace {

constexpr size_t kMaxNodelets = 4;  // of text under a vertex, and of sizes under each of those

struct SizeRange {
  int64_t low;
  int64_t high;
  Weight weight;
};

// The samples of one vertex that have the same text labels.
struct LabelGroup {
  Weight weight;
  std::map<int64_t, Weight> sizes;
};

// Label sets hold their labels in one order, so equal text labels make equal keys.
using TextLabels = std::vector<std::pair<StringId, StringId>>;
using LabelGroups = std::map<TextLabels, LabelGroup>;

template <class Item>
void sort_heaviest_first(std::vector<Item>& items) {
  std::stable_sort(items.begin(), items.end(), [](const Item& a, const Item& b) {
    return std::abs(a.weight.sum) > std::abs(b.weight.sum);
  });
}

// The heaviest sizes each take in the lighter ones nearest to them.
std::vector<SizeRange> size_ranges(const std::map<int64_t, Weight>& sizes) {
  std::vector<SizeRange> each;
  each.reserve(sizes.size());
  for (const auto& [size, weight] : sizes) each.push_back({size, size, weight});
  sort_heaviest_first(each);
  std::vector<SizeRange> ranges = each;
  ranges.resize(std::min(each.size(), kMaxNodelets));
  for (size_t i = ranges.size(); i < each.size(); ++i) {
    const auto distance = [&](size_t anchor) {
      return std::abs(static_cast<double>(each[anchor].low) - static_cast<double>(each[i].low));
    };
    size_t nearest = 0;
    for (size_t anchor = 1; anchor < ranges.size(); ++anchor) {
      if (distance(anchor) < distance(nearest)) nearest = anchor;
    }
    SizeRange& range = ranges[nearest];
    range.low = std::min(range.low, each[i].low);
    range.high = std::max(range.high, each[i].low);
    range.weight += each[i].weight;
  }
  sort_heaviest_first(ranges);
  return ranges;
}

class NodeletMaker {
 public:
  NodeletMaker(const Profile& profile, int64_t cutoff)
      : profile_(profile),
        cutoff_(std::max<int64_t>(cutoff, 1)),
        size_key_(profile.strings.find("bytes")),
        base_key_(profile.strings.find(kBaseLabelKey)) {}

  bool is_text(const Label& label) const { return !label.is_number() && label.key != base_key_; }
  bool is_size(const Label& label) const { return label.is_number() && label.key == size_key_; }

  void add(LabelGroups& groups, LabelSetId set, const Weight& weight) const {
    TextLabels text;
    for (const Label& label : profile_.label_sets[set]) {
      if (is_text(label)) text.emplace_back(label.key, label.text);
    }
    LabelGroup& group = groups[text];
    group.weight += weight;
    for (const Label& label : profile_.label_sets[set]) {
      if (is_size(label)) group.sizes[label.number] += weight;
    }
  }

  std::vector<Nodelet> make(const LabelGroups& groups) const {
    struct Ranked {
      const LabelGroups::value_type* entry;
      Weight weight;
    };
    std::vector<Nodelet> nodelets;
    std::vector<Ranked> ranked;
    for (const auto& entry : groups) {
      if (entry.first.empty()) {
        append_sizes(nodelets, entry.second);
      } else if (std::abs(entry.second.weight.sum) >= cutoff_) {
        ranked.push_back({&entry, entry.second.weight});
      }
    }
    sort_heaviest_first(ranked);
    ranked.resize(std::min(ranked.size(), kMaxNodelets));
    for (const auto& [entry, weight] : ranked) {
      nodelets.push_back({text_lines(entry->first), weight, false});
      append_sizes(nodelets, entry->second);
    }
    return nodelets;
  }

 private:
  std::vector<std::string> text_lines(const TextLabels& labels) const {
    std::vector<std::string> lines;
    for (const auto& [key, text] : labels) {
      lines.push_back(fmt::format("{}:{}", profile_.text(key), profile_.text(text)));
    }
    std::sort(lines.begin(), lines.end());
    return lines;
  }

  void append_sizes(std::vector<Nodelet>& nodelets, const LabelGroup& group) const {
    const auto bytes = [](int64_t size) {
      return format_value(static_cast<double>(size), "bytes");
    };
    for (const auto& [low, high, weight] : size_ranges(group.sizes)) {
      if (std::abs(weight.sum) < cutoff_) continue;
      nodelets.push_back(
          {{low == high ? bytes(low) : bytes(low) + ".." + bytes(high)}, weight, true});
    }
  }

  const Profile& profile_;
  int64_t cutoff_;
  StringId size_key_;
  StringId base_key_;
};

// Each label set as it is shown; kEmpty if nothing in it makes a nodelet.
Table<LabelSetId, LabelSetId> nodelet_label_sets(const Selection& selection,
                                                 const NodeletMaker& maker) {
  Table<LabelSetId, LabelSetId> sets = selection.shown_labels;
  const auto is_drawn = [&](const Label& label) {
    return maker.is_text(label) || maker.is_size(label);
  };
  for (LabelSetId& set : sets) {
    const std::span<const Label> labels = selection.profile.label_sets[set];
    if (std::none_of(labels.begin(), labels.end(), is_drawn)) set = LabelSetId::kEmpty;
  }
  return sets;
}

}  // namespace

void add_nodelets(Graph& graph, const Sites& sites, std::span<const SiteId> sites_listed,
                  const Table<SiteId, uint8_t>& ends, int64_t cutoff, Executor& executor) {
  const Selection& selection = sites.selection();
  const NodeletMaker maker(selection.profile, cutoff);
  const Table<LabelSetId, LabelSetId> drawn_sets = nodelet_label_sets(selection, maker);
  const auto is_drawn = [](LabelSetId set) { return set != LabelSetId::kEmpty; };
  if (std::none_of(drawn_sets.begin(), drawn_sets.end(), is_drawn)) return;

  Table<SiteId, VertexId> vertex_of(sites.size(), kNone<VertexId>);
  NodeMarks end_nodes(selection.nodes().size());
  bool has_ends = false;
  for (size_t i = 0; i < sites_listed.size(); ++i) {
    vertex_of[sites_listed[i]] = id_at<VertexId>(i);
    if (ends[sites_listed[i]] == 0) continue;
    end_nodes[sites.node(sites_listed[i])] = 1;
    has_ends = true;
  }
  const LocationMarks end_locations = locations_with(end_nodes, selection, executor);

  const auto add_shares = [&](const SelectedPart& part, const SelectedSample& sample,
                              std::vector<Frame>& scratch, PairTotals& totals) {
    const LabelSetId set = drawn_sets[part.labels(sample)];
    if (!is_drawn(set)) return;
    const auto add = [&](SiteId site) {
      if (site == kNone<SiteId> || vertex_of[site] == kNone<VertexId>) return;
      totals.add(index_of(vertex_of[site]), index_of(set));
    };
    add(sites.leaf(sample, scratch));
    if (!has_ends || !has_mark(sample.stack(), end_locations)) return;
    for (const Frame frame : sites.frames(sample, scratch)) {
      if (ends[site_of(frame.node())] != 0) add(site_of(frame.node()));
    }
  };

  Table<VertexId, LabelGroups> groups(sites_listed.size());
  for (const PairTotals::Entry& share :
       total_pairs<std::vector<Frame>>(selection, executor, add_shares)) {
    maker.add(groups[id_at<VertexId>(share.first())], id_at<LabelSetId>(share.second()),
              share.weight);
  }
  for (const VertexId vertex : groups.ids()) {
    graph.vertices[vertex].nodelets = maker.make(groups[vertex]);
  }
}

}  // namespace profscope
