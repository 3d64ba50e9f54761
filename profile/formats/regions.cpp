// Replays a recording of the GDB extension: regions become frames, and hits become samples.
#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "profile/formats/checks.h"
#include "profile/formats/readers.h"
#include "profile/formats/regions_recording.h"
#include "profile/model/builder.h"
#include "profile/model/drop_frames.h"
#include "profile/model/units.h"

namespace profscope {
namespace {

class RegionReplay {
 public:
  RegionReplay(const RegionRecording& recording, const Limits& limits, ProfileBuilder& builder)
      : recording_(recording), limits_(limits), budget_(limits), builder_(builder) {}

  Status run() {
    measure_stop_cost();
    choose_sample_types();
    for (const Recording::Event& event : recording_.events) {
      if (const Status status = replay(event); !status) {
        return fail("line {}: {}", event.line, status.error().message);
      }
    }
    for (auto& [id, lane] : lanes_) {
      while (!lane.open.empty()) {
        TRY(close(lane, lane.open.size() - 1, builder_.string("still open")));
      }
    }
    TRY(add_sampled_stacks());
    for (const StringId name : recording_.regions) {
      if (seen_.insert(name).second) comment(fmt::format("no hits: {}", text(name)));
    }
    return {};
  }

 private:
  using Recording = RegionRecording;
  using Values = Recording::Values;
  using Path = std::vector<const Recording::Enter*>;  // outermost first
  static constexpr size_t kWall = 0;
  // Past this depth a region that recurs through others is listed once, or paths would take
  // quadratic space.
  static constexpr size_t kDeepPath = 64;

  struct OpenHit {
    const Recording::Enter* enter = nullptr;
    std::shared_ptr<const Path> path;
    int64_t began = 0;
    int64_t piece_began = 0;  // a hit is cut in two where a region around it ends
    Values self;
  };
  struct Lane {
    int64_t tid = 0;
    TrackId track{};
    // Inside a hit this advances only by measured wall time, so that GDB's stops take no room.
    int64_t clock = 0;
    int64_t last_spend = -1;  // the ID of the innermost hit when time was last spent
    std::vector<OpenHit> open;
  };
  // A stretch in which a thread was inside a region, on perf's clock and on the timeline's.
  struct Window {
    int64_t from = 0;
    int64_t to = 0;
    int64_t start = 0;
    int64_t wall = 0;
    std::shared_ptr<const Path> path;
  };

  std::string_view text(StringId id) { return builder_.profile().text(id); }
  void comment(std::string line) { builder_.profile().comments.push_back(std::move(line)); }

  void measure_stop_cost() {
    stop_cost_.assign(recording_.counters.size(), 0);
    if (recording_.probes.empty()) return;
    for (size_t counter = 0; counter < stop_cost_.size(); ++counter) {
      Values costs;
      for (const Values& probe : recording_.probes) costs.push_back(probe[counter]);
      std::sort(costs.begin(), costs.end());
      stop_cost_[counter] = std::max<int64_t>(0, costs[(costs.size() - 1) / 2]);
    }
    comment(fmt::format("taken out for each breakpoint stop: {} (the median of {} measured)",
                        format_value(static_cast<double>(stop_cost_[kWall]), "ns"),
                        recording_.probes.size()));
  }

  void choose_sample_types() {
    Profile& profile = builder_.profile();
    profile.sample_types.push_back({"hits", "count"});
    std::string incomplete;
    for (size_t index = 0; index < recording_.counters.size(); ++index) {
      const Recording::Counter& counter = recording_.counters[index];
      if (counter.read == 0) continue;
      if (counter.missed != 0) incomplete += (incomplete.empty() ? "" : ", ") + counter.type.type;
      if (!counter.is_known()) continue;
      kept_counters_.push_back(index);
      profile.sample_types.push_back(counter.type);
    }
    if (!incomplete.empty()) comment("could not be read for some hits: " + incomplete);
    if (!recording_.stacks.empty()) profile.sample_types.push_back({"sampled", "nanoseconds"});
    profile.default_sample_type = recording_.counters[kWall].is_known() ? "wall" : "hits";
  }

  Status replay(const Recording::Event& event) {
    if (const auto* thread = std::get_if<Recording::Thread>(&event.what)) {
      const std::string name = fmt::format("{} {}", text(thread->name), thread->tid);
      Lane lane;
      lane.tid = thread->tid;
      lane.track = builder_.add_track({builder_.string(name), Track::Kind::kThread,
                                       builder_.string(std::to_string(thread->tid))});
      if (lanes_.emplace(event.lane, std::move(lane)).second) return {};
      return fail("lane {} is declared twice", event.lane);
    }
    const auto found = lanes_.find(event.lane);
    if (found == lanes_.end()) return fail("lane {} is not declared", event.lane);
    Lane& lane = found->second;
    if (const auto* entered = std::get_if<Recording::Enter>(&event.what)) {
      return enter(lane, *entered);
    }
    if (const auto* spent = std::get_if<Recording::Spend>(&event.what)) return spend(lane, *spent);
    const auto& leave = std::get<Recording::Leave>(event.what);
    for (size_t depth = lane.open.size(); depth-- > 0;) {
      if (lane.open[depth].enter->hit == leave.hit) return close(lane, depth, leave.mark);
    }
    return fail("hit {} is not open", leave.hit);
  }

  Status enter(Lane& lane, const Recording::Enter& entered) {
    if (std::cmp_greater_equal(lane.open.size(), limits_.max_stack_depth)) {
      return over_limit("the nesting of regions", "max_stack_depth", limits_.max_stack_depth);
    }
    if (seen_.empty()) origin_ = entered.at;
    seen_.insert(entered.name);
    if (lane.open.empty()) lane.clock = std::max(lane.clock, entered.at - origin_);
    lane.open.push_back({&entered, nullptr, lane.clock, lane.clock, Values(stop_cost_.size())});
    return set_path(lane, lane.open.size() - 1);
  }

  // Each path ends up as the stack of a sample, so it is paid for here.
  Status set_path(Lane& lane, size_t depth) {
    OpenHit& hit = lane.open[depth];
    Path path = depth == 0 ? Path() : *lane.open[depth - 1].path;
    const auto is_same = [&](const Recording::Enter* other) {
      return other->name == hit.enter->name;
    };
    if (!path.empty() && is_same(path.back())) path.pop_back();
    if (path.size() >= kDeepPath) std::erase_if(path, is_same);
    path.push_back(hit.enter);
    hit.path = std::make_shared<const Path>(std::move(path));
    return budget_.spend(hit.path->size());
  }

  Status spend(Lane& lane, const Recording::Spend& spent) {
    if (lane.open.empty()) return fail("time is spent outside any region");
    OpenHit& hit = lane.open.back();
    const auto net = [&](size_t counter) {
      const int64_t cost = stop_cost_[counter] * spent.stops;
      return cost == 0 ? spent.values[counter] : std::max<int64_t>(0, spent.values[counter] - cost);
    };
    for (size_t counter = 0; counter < hit.self.size(); ++counter) {
      // The thread that has the hit accounts for what all threads share.
      const bool is_shared = counter == kWall || recording_.counters[counter].type.type == "rss";
      if (hit.enter->count != 0 || !is_shared) hit.self[counter] += net(counter);
    }
    windows_[lane.tid].push_back({spent.from, spent.to, lane.clock, net(kWall), hit.path});
    lane.clock += net(kWall);
    lane.last_spend = hit.enter->hit;
    return {};
  }

  Status close(Lane& lane, size_t depth, StringId mark) {
    for (size_t inner = lane.open.size() - 1; inner > depth; --inner) {
      add_piece(lane, lane.open[inner], 0, {});
    }
    OpenHit& hit = lane.open[depth];
    const int64_t count = hit.enter->count;
    std::vector<Label> labels;
    if (mark != StringId::kEmpty) labels.push_back(builder_.text_label("mark", text(mark)));
    // IDs grow, so this says whether the hit or one within it ever ran.
    if (count != 0 && lane.last_spend >= hit.enter->hit) {
      const int64_t each = (lane.clock - hit.began) / count;
      labels.push_back(builder_.number_label("hit_wall", each, "nanoseconds"));
    }
    add_piece(lane, hit, count, std::move(labels));
    lane.open.erase(lane.open.begin() + static_cast<ptrdiff_t>(depth));
    for (size_t inner = depth; inner < lane.open.size(); ++inner) TRY(set_path(lane, inner));
    return {};
  }

  void add_piece(const Lane& lane, OpenHit& hit, int64_t count, std::vector<Label> labels) {
    labels.push_back(builder_.number_label("tid", lane.tid));
    const LabelSetId label_set = builder_.labels(labels);
    std::vector<LocationId> stack;
    for (auto region = hit.path->rbegin(); region != hit.path->rend(); ++region) {
      stack.push_back((*region)->frame);
    }
    Values values = {count};
    for (const size_t counter : kept_counters_)
      values.push_back(std::exchange(hit.self[counter], 0));
    builder_.add_sample(stack, values, label_set, hit.piece_began);

    if (lane.last_spend >= hit.enter->hit) {
      builder_.add_interval({hit.piece_began, lane.clock, lane.track, hit.enter->name, label_set});
    } else if (count != 0) {
      builder_.add_marker({lane.clock, lane.track, hit.enter->name});
    }
    hit.piece_began = lane.clock;
    int64_t& duration = builder_.profile().duration_nanos;
    duration = std::max(duration, lane.clock);
  }

  Status add_sampled_stacks() {
    const auto ends_before = [](const Window& window, int64_t time) { return window.to < time; };
    for (auto& [tid, windows] : windows_) {
      std::sort(windows.begin(), windows.end(),
                [](const Window& a, const Window& b) { return a.to < b.to; });
    }
    Values values(builder_.profile().sample_types.size());
    for (const Recording::Stack& sampled : recording_.stacks) {
      const std::vector<Window>& windows = windows_[sampled.tid];
      const auto window =
          std::lower_bound(windows.begin(), windows.end(), sampled.time, ends_before);
      if (window == windows.end() || sampled.time < window->from) continue;
      values.back() = sampled.period;
      const Label tid = builder_.number_label("tid", sampled.tid);
      const int64_t time = window->start + std::min(sampled.time - window->from, window->wall);
      const std::vector<LocationId> stack = graft(*window->path, sampled.functions);
      TRY(budget_.spend(stack.size()));
      builder_.add_sample(stack, values, builder_.labels({&tid, 1}), time);
    }
    return {};
  }

  // The sampled stack from the outermost region down, leaf first. Each region stands in for the
  // function that holds it. A tail call, or unwinding by frame pointers, can leave that function
  // out of the stack; the region then goes below its caller.
  std::vector<LocationId> graft(const Path& path, const std::vector<StringId>& functions) {
    std::vector<LocationId> stack;
    auto next = functions.begin();
    const auto advance_to = [&](auto end) {
      if (stack.empty()) next = end;  // these are outside every region
      for (; next != end; ++next) stack.push_back(builder_.frame(text(*next)));
    };
    const auto find = [&](StringId function) {
      return std::find_if(next, functions.end(),
                          [&](StringId name) { return bare(name) == bare(function); });
    };
    const auto was_last = [&](StringId function) {
      return next != functions.begin() && bare(*std::prev(next)) == bare(function);
    };
    for (const Recording::Enter* region : path) {
      if (!was_last(region->function)) {
        if (const auto holder = find(region->function); holder != functions.end()) {
          advance_to(holder);
          ++next;
        } else if (const auto caller = find(region->caller);
                   caller != functions.end() && !was_last(region->caller)) {
          advance_to(std::next(caller));
        }
      }
      stack.push_back(region->frame);
    }
    advance_to(functions.end());
    std::reverse(stack.begin(), stack.end());
    return stack;
  }

  // GDB names a function with its arguments, and perf with suffixes such as ".isra.0".
  std::string_view bare(StringId function) {
    const std::string_view name = name_without_arguments(text(function));
    return name.substr(0, name.find('.'));
  }

  const Recording& recording_;
  const Limits& limits_;
  StackBudget budget_;
  ProfileBuilder& builder_;
  Values stop_cost_;
  std::vector<size_t> kept_counters_;
  std::map<int64_t, Lane> lanes_;
  std::map<int64_t, std::vector<Window>> windows_;  // by thread
  std::set<StringId> seen_;
  int64_t origin_ = 0;
};

}  // namespace

bool is_regions(std::string_view head) { return head.starts_with(R"({"profscope_regions":)"); }

Result<Profile> read_regions(Input& input, const ReadOptions& options) {
  ProfileBuilder builder;
  TRY_ASSIGN(const RegionRecording recording,
             parse_region_recording(input, options.limits, builder));
  TRY(RegionReplay(recording, options.limits, builder).run());
  return std::move(builder).finish();
}

}  // namespace profscope
