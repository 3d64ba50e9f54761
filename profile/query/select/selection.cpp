#include "profile/query/select/selection.h"

#include <algorithm>
#include <memory>
#include <string>

#include "profile/base/text.h"
#include "profile/model/edit.h"
#include "profile/query/select/frame_filter.h"
#include "profile/query/select/label_filter.h"
#include "profile/query/select/pseudo_frames.h"
#include "profile/query/select/sides.h"
#include "profile/query/select/weight.h"

namespace profscope {
namespace {

struct SideSums {
  int64_t sums[2] = {0, 0};  // by is_base
  Weight magnitudes[2];

  void add(const Sides::Placed& sample, int64_t divisor) {
    sums[sample.is_base ? 1 : 0] += sample.value;
    magnitudes[sample.is_base ? 1 : 0] +=
        {sample.value < 0 ? -sample.value : sample.value, divisor};
  }
  void add(const SideSums& other) {
    for (const size_t side : {0, 1}) {
      sums[side] += other.sums[side];
      magnitudes[side] += other.magnitudes[side];
    }
  }

  int64_t net() const { return sums[0] + sums[1]; }
  // pprof takes percentages of the base, if there is one.
  int64_t reference() const {
    Weight all = magnitudes[0];
    return magnitudes[1].sum > 0 ? magnitudes[1].value() : (all += magnitudes[1]).value();
  }
};

struct PartSums {
  SideSums kept;
  SideSums dropped;
};

struct SampleFilters {
  const Sides& sides;
  const Table<LabelSetId, uint8_t>& label_stays;
  const LabelFrames& label_frames;
  const FrameFilter& frames;
};

PartSums select_part(const Selection& selection, const SampleFilters& filters, SelectedPart& part) {
  const SampleChunk& chunk = *part.chunk;
  const size_t width = selection.profile.sample_types.size();
  const size_t extra_frames = filters.label_frames.count();
  if (extra_frames > 0) {
    // Reserved in full, since the samples point into it.
    part.extended_stacks.reserve(chunk.stacks->items.size() + chunk.size() * extra_frames);
  }
  part.samples =
      SelectedSamples({chunk.stacks.get(), chunk.values.data(), selection.type_index, width});
  PartSums sums;
  for (uint32_t row = 0; row < chunk.size(); ++row) {
    const std::optional<Sides::Placed> placed = filters.sides.place(chunk, row);
    if (!placed) continue;
    const int64_t divisor = selection.mean ? chunk.values[row * width] : 0;
    std::span<const LocationId> stack = chunk.stack(row);
    bool stays = placed->in_range && filters.label_stays[chunk.labels[row]] != 0;
    if (stays && extra_frames > 0) {
      filters.label_frames.extend(stack, chunk.labels[row], part.extended_stacks);
      stack = std::span(part.extended_stacks).last(stack.size() + extra_frames);
    }
    stays = stays && filters.frames.apply(stack);
    (stays ? sums.kept : sums.dropped).add(*placed, divisor);
    if (!stays) continue;
    part.samples.add({stack.data(), static_cast<uint32_t>(stack.size()), row & INT32_MAX,
                      placed->is_base, placed->value});
  }
  return sums;
}

SelectionTotals total_up(std::span<const PartSums> parts, bool relative) {
  SideSums whole;
  SideSums filtered;
  for (const PartSums& part : parts) {
    whole.add(part.dropped);
    filtered.add(part.kept);
  }
  whole.add(filtered);
  return {.reference = (relative ? filtered : whole).reference(),
          .whole = whole.net(),
          .filtered = filtered.net(),
          .before = -filtered.sums[1],
          .after = filtered.sums[0]};
}

// Drops each immediate repeat of a short cycle: a b a b c becomes a b c. Flat and cumulative
// values stay as they were, since the leaf and the set of nodes do.
size_t collapse_cycles(Frame* frames, size_t count) {
  constexpr size_t kLongestCycle = 8;
  const auto same_node = [](Frame a, Frame b) { return a.node() == b.node(); };
  size_t kept = 0;
  for (size_t next = 0; next < count; ++next) {
    frames[kept++] = frames[next];
    for (size_t cycle = 1; cycle <= std::min(kLongestCycle, kept / 2); ++cycle) {
      Frame* repeat = frames + kept - cycle;
      if (!std::equal(repeat, repeat + cycle, repeat - cycle, same_node)) continue;
      std::copy(repeat, repeat + cycle, repeat - cycle);  // the outer calls say what was inlined
      kept -= cycle;
      break;
    }
  }
  return kept;
}

}  // namespace

std::span<const Frame> Selection::frames(const SelectedSample& sample,
                                         std::vector<Frame>& scratch) const {
  // Writing two frames, whatever was inlined, spares a mispredicted branch and lets the cache
  // misses of several locations overlap.
  size_t room = size_t{2} * sample.depth;
  if (scratch.size() < room) scratch.resize(2 * room);
  const FramePair* const pairs = std::to_address(node_table.pairs.begin());
  Frame* out = scratch.data();
  size_t count = 0;
  for (const LocationId location : sample.stack()) {
    const FramePair pair = pairs[index_of(location)];
    if (pair.count() == FramePair::kMore) [[unlikely]] {
      const std::span<const Frame> added = node_table.frames[location];
      if (room += added.size(); scratch.size() < room) scratch.resize(2 * room);
      out = scratch.data();
      for (const Frame frame : added) out[count++] = frame;
      continue;
    }
    out[count] = pair.first();
    out[count + 1] = pair.second();
    count += pair.count();
  }
  return {scratch.data(), collapse_recursion ? collapse_cycles(scratch.data(), count) : count};
}

Result<size_t> find_sample_type(const Profile& profile, std::string_view sample_index) {
  const std::vector<SampleType>& types = profile.sample_types;
  if (types.empty()) return fail("the profile has no sample types");
  if (const std::optional<int64_t> index = parse_int(sample_index)) {
    if (*index >= 0 && *index < std::ssize(types)) return static_cast<size_t>(*index);
    return fail("sample_index {} is outside the range [0..{}]", *index, types.size() - 1);
  }
  const std::string_view name = sample_index.empty() ? profile.default_sample_type : sample_index;
  std::string_view legacy_name = name;  // old heap profiles call inuse_space "space"
  if (!sample_index.empty()) consume_prefix(legacy_name, "inuse_");
  std::vector<std::string> names;
  for (const SampleType& type : types) {
    if (!name.empty() && (type.type == name || type.type == legacy_name)) return names.size();
    names.push_back(type.type);
  }
  if (sample_index.empty()) return types.size() - 1;
  return fail("sample_index {} must be one of: [{}]", quote(sample_index), join(names, " "));
}

Result<Selection> select_samples(const Query& query, const SelectionNeeds& needs) {
  Options options = query.options;
  if (options.granularity.empty()) options.granularity = needs.granularity;
  if (options.divide_by == 0) return fail("divide_by must not be 0");

  Selection selection;
  TRY_ASSIGN(selection.type_index, find_sample_type(query.profile, options.sample_index));
  selection.mean = options.mean;
  selection.collapse_recursion = options.collapse_recursion;
  Profile& profile = selection.profile = query.profile;
  if (needs.time_label || mentions_time_label(profile, options)) restore_time_label(profile);

  TRY_ASSIGN(const auto label_stays, select_label_sets(profile, query));
  TRY_ASSIGN(selection.shown_labels, narrow_label_sets(profile, query));
  TRY_ASSIGN(const Sides sides, Sides::create(selection, options, needs.every_census));
  const LabelFrames label_frames(profile, query);
  TRY_ASSIGN(const FrameFilter frame_filter, FrameFilter::create(selection, query));

  // The nodes are one more task beside the parts, which touch no table.
  selection.parts.resize(profile.chunks.size());
  std::vector<PartSums> sums(selection.parts.size());
  query.environment.executor->for_each(selection.parts.size() + 1, [&](size_t task, size_t) {
    if (query.environment.cancelled()) return;
    if (task > 0) {
      SelectedPart& part = selection.parts[task - 1];
      part.chunk = profile.chunks[task - 1].get();
      sums[task - 1] =
          select_part(selection, {sides, label_stays, label_frames, frame_filter}, part);
    } else if (needs.nodes) {
      selection.node_table = build_nodes(profile, options, needs.objects, frame_filter.hidden());
    }
  });
  if (query.environment.cancelled()) return cancelled_error();
  selection.totals = total_up(sums, options.relative_percentages);
  selection.hidden = frame_filter.hidden();
  return selection;
}

}  // namespace profscope
