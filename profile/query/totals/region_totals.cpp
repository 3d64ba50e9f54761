#include "profile/query/totals/region_totals.h"

#include <algorithm>
#include <span>
#include <string_view>

#include "profile/query/select/selection.h"

namespace profscope {
namespace {

struct RegionTally {
  RegionTotals totals;
  std::vector<std::pair<int64_t, int64_t>> walls;  // a hit's wall time, and how many had it
  std::map<std::string_view, int64_t> sampled;
  size_t last_sample = 0;
};

RegionSpread spread_of_walls(std::vector<std::pair<int64_t, int64_t>>& walls) {
  std::sort(walls.begin(), walls.end());
  int64_t count = 0;
  for (const auto& [wall, hits] : walls) count += hits;
  const auto at_rank = [&](int64_t rank) {
    auto entry = walls.begin();
    for (; rank >= entry->second; ++entry) rank -= entry->second;
    return entry->first;
  };
  const int64_t below = at_rank((count - 1) / 2);
  return {walls.front().first, below + (at_rank(count / 2) - below) / 2, walls.back().first};
}

RegionTotals finish_tally(RegionTally& tally) {
  RegionTotals& totals = tally.totals;
  if (!tally.walls.empty()) totals.spread = spread_of_walls(tally.walls);
  for (const auto& [function, time] : tally.sampled) totals.sampled.emplace_back(function, time);
  std::stable_sort(totals.sampled.begin(), totals.sampled.end(),
                   [](const auto& a, const auto& b) { return a.second > b.second; });
  return std::move(totals);
}

void tally_hits(RegionTally& tally, const Profile& profile, LabelSetId labels, int64_t hits) {
  tally.totals.hits += hits;
  for (const Label& label : profile.label_sets[labels]) {
    const std::string_view key = profile.text(label.key);
    if (key == "mark") tally.totals.marks[std::string(profile.text(label.text))] += hits;
    if (key == "hit_wall") tally.walls.emplace_back(std::max<int64_t>(0, label.number), hits);
  }
}

}  // namespace

Result<std::vector<RegionTotals>> region_totals(const Query& query) {
  const Result<size_t> hits_type = find_sample_type(query.profile, "hits");
  if (!hits_type) return fail("the profile has no regions; record some with -region or -gdb");
  const Result<size_t> sampled_type = find_sample_type(query.profile, "sampled");
  Query by_function = query;
  by_function.options.granularity = "functions";
  TRY_ASSIGN(const Selection selection, select_samples(by_function, {.run_means = false}));
  if (selection.is_comparison) return fail("-regions does not compare; use -top with -diff_base");

  // Sampled functions are tallied too, and dropped at the end for having no hits.
  const size_t types = query.profile.sample_types.size();
  RegionTally blank;
  blank.totals.self = blank.totals.total = std::vector<int64_t>(types);
  Table<NodeId, RegionTally> tallies(selection.nodes().size(), blank);
  std::vector<Frame> scratch;
  size_t serial = 0;
  std::vector<int64_t> values;
  selection.for_each_sample([&](const SelectedSample& sample) {
    const std::span<const Frame> frames = selection.frames(sample.stack, scratch);
    if (frames.empty()) return;
    sample.chunk->read_values(sample.row, values);
    RegionTally& leaf = tallies[frames.front().node()];
    if (const int64_t hits = values[*hits_type]; hits > 0) {
      tally_hits(leaf, selection.profile, sample.labels, hits);
    }
    for (size_t type = 0; type < types; ++type) leaf.totals.self[type] += values[type];
    ++serial;
    for (const Frame frame : frames) {
      RegionTally& tally = tallies[frame.node()];
      if (std::exchange(tally.last_sample, serial) == serial) continue;
      for (size_t type = 0; type < types; ++type) tally.totals.total[type] += values[type];
      if (sampled_type && values[*sampled_type] != 0) {
        tally.sampled[selection.nodes()[frames.front().node()].name] += values[*sampled_type];
      }
    }
  });

  std::vector<RegionTotals> regions;
  for (const NodeId node : tallies.ids()) {
    if (tallies[node].totals.hits == 0) continue;
    tallies[node].totals.name = selection.nodes()[node].label();
    regions.push_back(finish_tally(tallies[node]));
  }
  const Result<size_t> wall_type = find_sample_type(query.profile, "wall");
  const size_t order = wall_type ? *wall_type : *hits_type;
  std::stable_sort(regions.begin(), regions.end(),
                   [&](const auto& a, const auto& b) { return a.total[order] > b.total[order]; });
  return regions;
}

}  // namespace profscope
