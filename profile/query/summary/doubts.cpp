#include "profile/query/summary/doubts.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>

#include "profile/base/text.h"
#include "profile/model/perf_marks.h"
#include "profile/model/units.h"
#include "profile/query/summary/known_costs.h"

namespace profscope {
namespace {

// With fewer, a share of 10% is not known to within 3 points.
constexpr double kEnoughSamples = 400;
// The shares of the total from which a fault is worth telling.
constexpr double kMostUnnamed = 0.05;
constexpr double kMostCut = 0.02;
constexpr double kMostBroken = 0.2;
// Of its duration, a program that ran for less than this was mostly waiting.
constexpr double kLeastBusy = 0.1;
// No profiler cuts a stack shorter than this.
constexpr size_t kLeastDepthLimit = 32;

struct RecordingCommands {
  std::string_view longer;
  std::string_view waiting;
  std::string_view deeper;
};

const RecordingCommands& commands_for(const Profile& profile) {
  static constexpr RecordingCommands kPerf{"perf record -g -F 4999 -- PROGRAM",
                                           "perf record -g -e sched:sched_switch -- PROGRAM",
                                           "perf record --call-graph dwarf,65528 -- PROGRAM"};
  static constexpr RecordingCommands kGo{"go test -bench=. -benchtime=10s -cpuprofile=cpu.pb.gz",
                                         "go test -bench=. -blockprofile=block.pb.gz",
                                         "perf record -g -- PROGRAM"};
  static constexpr RecordingCommands kOtherGo{"", "", "GODEBUG=profstackdepth=1024 PROGRAM"};
  static constexpr RecordingCommands kNode{"node --cpu-prof --cpu-prof-interval=100 SCRIPT", "",
                                           ""};
  static constexpr RecordingCommands kUnknown;
  if (is_from_perf(profile)) return kPerf;
  for (const Function& function : profile.functions) {
    if (profile.text(function.file).ends_with(".go"))
      return profile.period_type.type == "cpu" ? kGo : kOtherGo;
    if (profile.text(function.file).starts_with("node:")) return kNode;
  }
  return kUnknown;
}

bool is_unnamed(const Node& node) {
  return node.name.empty() || node.name.starts_with("[unknown") || node.name.starts_with("0x") ||
         (node.name.starts_with('[') && contains(node.name, ".so"));
}

bool is_in_kernel(const Profile& profile, LocationId id) {
  const MappingId mapping = profile.locations[id].mapping;
  const std::string_view file =
      mapping == kNone<MappingId> ? "" : profile.text(profile.mappings[mapping].file);
  return file.starts_with("[kernel") || contains(file, "vmlinux") || file.ends_with(".ko");
}

// Shares of the whole recording, before any filter.
struct StackFaults {
  double unnamed = 0;        // the innermost frame has no name
  std::string most_unnamed;  // the label of the heaviest such frame
  double cut = 0;
  double broken = 0;
  size_t depth = 0;          // of the deepest stack
  bool has_callers = false;  // other than by inlining

  size_t bytes() const { return sizeof *this; }
};

struct StackShapes {
  Table<NodeId, uint8_t> is_called;
  std::map<std::pair<size_t, NodeId>, double> deep_roots{};  // by the stack's depth
  std::map<NodeId, double> unnamed_leaves{};
  double stumps = 0;  // they end within two frames of the program's code, short of an entry point
  size_t depth = 0;
  bool has_callers = false;
  std::vector<Frame> scratch{};

  void add(const Selection& selection, StackId stack, bool looks_for_stumps) {
    const std::span<const Frame> frames = selection.frames(stack, scratch);
    if (frames.empty()) return;
    const double value = static_cast<double>(selection.sums->at(stack, Side::kAfter).magnitude) +
                         static_cast<double>(selection.sums->at(stack, Side::kBefore).magnitude);
    depth = std::max(depth, frames.size());
    has_callers |= selection.locations(stack).size() > 1;
    for (const Frame frame : frames.first(frames.size() - 1)) is_called[frame.node()] = 1;
    if (frames.size() >= kLeastDepthLimit)
      deep_roots[{frames.size(), frames.back().node()}] += value;
    if (is_unnamed(selection.nodes()[frames[0].node()])) unnamed_leaves[frames[0].node()] += value;
    if (looks_for_stumps && is_stump(selection, stack, frames)) stumps += value;
  }

  static bool is_stump(const Selection& selection, StackId stack, std::span<const Frame> frames) {
    const std::span<const LocationId> locations = selection.locations(stack);
    const auto in_kernel = [&](LocationId id) { return is_in_kernel(selection.profile, id); };
    const auto outside =
        std::find_if(locations.rbegin(), locations.rend(), in_kernel) - locations.rbegin();
    const auto is_entry = [&](Frame frame) {
      return is_entry_point(selection.nodes()[frame.node()].name);
    };
    return outside > 0 && outside <= 2 && std::none_of(frames.begin(), frames.end(), is_entry);
  }
};

Result<StackFaults> measure_faults(const Query& query) {
  TRY_ASSIGN(const Selection selection, select_samples(query));
  const bool is_perfs = is_from_perf(query.profile);
  const std::vector<StackShapes> parts = selection.for_each_stack(
      query.environment,
      [&] { return StackShapes{Table<NodeId, uint8_t>(selection.nodes().size())}; },
      [&](StackShapes& shapes, StackId stack) { shapes.add(selection, stack, is_perfs); });
  const BySide<int64_t>& magnitudes = selection.totals.magnitudes;
  const double total =
      std::max(static_cast<double>(magnitudes.after) + static_cast<double>(magnitudes.before), 1.0);

  StackFaults faults;
  for (const StackShapes& part : parts) faults.depth = std::max(faults.depth, part.depth);
  std::map<NodeId, double> unnamed;
  for (const StackShapes& part : parts) {
    faults.has_callers |= part.has_callers;
    faults.broken += part.stumps / total;
    for (const auto& [node, value] : part.unnamed_leaves) {
      faults.unnamed += value / total;
      unnamed[node] += value;
    }
    // A cut stack is as deep as any, give or take inlining, and its root has callers elsewhere.
    for (const auto& [key, value] : part.deep_roots) {
      const NodeId root = key.second;
      if (is_unnamed(selection.nodes()[root])) continue;
      const auto calls_root = [&](const StackShapes& other) { return other.is_called[root] != 0; };
      if (key.first >= faults.depth - faults.depth / 8 &&
          std::any_of(parts.begin(), parts.end(), calls_root)) {
        faults.cut += value / total;
      }
    }
  }
  const auto heaviest =
      std::max_element(unnamed.begin(), unnamed.end(),
                       [](const auto& a, const auto& b) { return a.second < b.second; });
  if (heaviest != unnamed.end()) faults.most_unnamed = selection.nodes()[heaviest->first].label();
  return faults;
}

void doubt_stacks(const Profile& profile, const StackFaults& faults, std::vector<Doubt>& doubts) {
  if (faults.unnamed > kMostUnnamed) {
    doubts.push_back({"missing_symbols",
                      fmt::format("{:.0f}% of the total is in code with no name, most in {}",
                                  100 * faults.unnamed, faults.most_unnamed),
                      "Pass the binary or its debug file. This tells which are missing",
                      "profscope -symbols PROFILE"});
  }
  // The reader of perf.data sees why each stack ended, and has said so.
  const auto is_of_stacks = [](const std::string& note) { return contains(note, "call stacks"); };
  if (std::any_of(profile.notes.begin(), profile.notes.end(), is_of_stacks)) return;
  if (faults.broken > 0 && !faults.has_callers) {
    doubts.push_back({"no_stacks", "The samples have no call stacks, so no cost reaches its caller",
                      "Record them", "perf record -g -- PROGRAM"});
  } else if (faults.broken > kMostBroken) {
    doubts.push_back({"broken_stacks",
                      fmt::format("{:.0f}% of the total is in stacks that end after a frame or two",
                                  100 * faults.broken),
                      "Build with -fno-omit-frame-pointer, or unwind by debug information",
                      "perf record --call-graph dwarf -- PROGRAM"});
  }
  if (faults.cut > kMostCut) {
    doubts.push_back({"cut_stacks",
                      fmt::format("{:.0f}% of the total is in stacks that were cut at about {} "
                                  "frames, so the outer callers' totals are too low",
                                  100 * faults.cut, faults.depth),
                      "Record deeper stacks", commands_for(profile).deeper});
  }
}

void doubt_sample_count(const Selection& selection, const BySide<double>& samples,
                        std::vector<Doubt>& doubts) {
  const double fewest =
      selection.is_comparison ? std::min(samples.before, samples.after) : samples.after;
  if (fewest <= 0 || fewest >= kEnoughSamples) return;
  // Two standard deviations of a binomial share.
  const double points = 200 * std::sqrt(0.1 * 0.9 / fewest);
  doubts.push_back(
      {"few_samples",
       fmt::format("Only {:.0f} sample{}{}: a share of 10% may be off by {:.0f} points", fewest,
                   fewest < 1.5 ? "" : "s", selection.is_comparison ? " on one side" : "", points),
       "Record for longer, or more often", commands_for(selection.profile).longer});
}

void doubt_busyness(const Selection& selection, std::vector<Doubt>& doubts) {
  const Profile& profile = selection.profile;
  const std::optional<double> nanos = unit_ratio(selection.type().unit, "nanoseconds");
  if (selection.type().type != "cpu" || !nanos || selection.is_comparison || selection.mean) return;
  if (profile.duration_nanos <= 0) return;
  const double busy = static_cast<double>(selection.totals.whole) * *nanos /
                      std::pow(10.0, selection.type().decimals) /
                      static_cast<double>(profile.duration_nanos);
  if (busy <= 0 || busy >= kLeastBusy) return;
  doubts.push_back(
      {"mostly_waiting",
       fmt::format("The program used a CPU for {:.2g}% of the recording, and the rest is not shown",
                   100 * busy),
       "If it is slow, record where it waits", commands_for(profile).waiting});
}

}  // namespace

Result<std::vector<Doubt>> find_doubts(const Query& query, const Selection& selection,
                                       const BySide<double>& samples) {
  Query unfiltered{query.profile, {}, query.environment};
  unfiltered.options.sample_index = std::to_string(selection.type_index);
  TRY_ASSIGN(const Shared<StackFaults> faults,
             cached<StackFaults>(unfiltered, CacheKey("stack faults", selection.type_index),
                                 measure_faults));
  std::vector<Doubt> doubts;
  doubt_sample_count(selection, samples, doubts);
  if (query.profile.is_comparison() && !query.profile.has_trials() && samples.after > 0) {
    doubts.push_back(
        {"single_run", "With one run a side, the machine's noise cannot be told from a change",
         "Record about ten runs a side", "profscope -summary -runs -diff_base=BEFORE/ AFTER/"});
  }
  doubt_stacks(query.profile, *faults, doubts);
  doubt_busyness(selection, doubts);
  for (const std::string& note : query.profile.notes) doubts.push_back({"note", note});
  return doubts;
}

}  // namespace profscope
