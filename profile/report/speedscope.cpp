// -speedscope: a "sampled" profile for each thread, in time order.
#include <algorithm>
#include <cstdlib>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "profile/base/json_writer.h"
#include "profile/model/units.h"
#include "profile/query/names/threads.h"
#include "profile/query/options/durations.h"
#include "profile/query/select/selection.h"
#include "profile/report/reports.h"

namespace profscope {
namespace {

class SpeedscopeWriter {
 public:
  SpeedscopeWriter(const Selection& selection, const Threads& threads)
      : selection_(selection), threads_(threads), frames_(selection.nodes().size(), kNoFrame) {
    for (const std::string_view unit :
         {"nanoseconds", "microseconds", "milliseconds", "seconds", "bytes"}) {
      if (unit_ratio(selection.type().unit, unit) == 1) unit_ = unit;
    }
  }

  std::string write() {
    json_.object([&] {
      json_.field("$schema", "https://www.speedscope.app/file-format-schema.json");
      json_.field("exporter", "profscope");
      json_.field("name", selection_.type().type);
      json_.field("activeProfileIndex", 0);
      json_.array("profiles", [&] {
        for (Run& run : group_samples()) json_.object([&] { write_run(run); });
      });
      json_.object("shared", [&] {
        json_.array("frames", [&] {
          for (const NodeId node : used_nodes_) write_frame(selection_.nodes()[node]);
        });
      });
    });
    return json_.take() + '\n';
  }

 private:
  static constexpr size_t kNoFrame = SIZE_MAX;

  struct Sample {
    int64_t time;
    int64_t weight;
    StackId stack;
  };

  struct Run {
    std::string name;
    int64_t total = 0;
    std::vector<Sample> samples;
  };

  // The heaviest first. speedscope refuses negative weights, so those make profiles of their own.
  std::vector<Run> group_samples() const {
    std::map<std::pair<ThreadId, bool>, Run> groups;
    SignedValues values(selection_.normalization);
    selection_.for_each_sample([&](const SelectedSample& sample) {
      const int64_t value = values.next(sample.side, sample.value);
      if (value == 0) return;
      Run& run = groups[{threads_.of(sample.labels, sample.run), value < 0}];
      add_saturating(run.total, std::abs(value));
      run.samples.push_back({sample.time, std::abs(value), sample.stack});
    });
    std::vector<Run> runs;
    for (auto& [key, run] : groups) {
      const Thread& thread = threads_.threads[key.first];
      const bool is_unmarked_base = key.second && thread.run.empty();
      run.name = with_run(thread.name, is_unmarked_base ? "negative" : thread.run);
      runs.push_back(std::move(run));
    }
    if (runs.empty())
      runs.emplace_back().name = "no samples";  // it opens no file without a profile
    std::stable_sort(runs.begin(), runs.end(),
                     [](const Run& a, const Run& b) { return a.total > b.total; });
    return runs;
  }

  void write_run(Run& run) {
    std::stable_sort(run.samples.begin(), run.samples.end(),
                     [](const auto& a, const auto& b) { return a.time < b.time; });
    const int decimals = selection_.type().decimals;
    json_.field("type", "sampled");
    json_.field("name", run.name);
    json_.field("unit", unit_);
    json_.field("startValue", 0);
    json_.key("endValue").raw(format_fixed(run.total, decimals));
    json_.array("samples", [&] {
      for (const auto& timed : run.samples) json_.array([&] { write_stack(timed.stack); });
    });
    json_.array("weights", [&] {
      for (const auto& timed : run.samples) {
        json_.raw(format_fixed(timed.weight, decimals));
      }
    });
  }

  void write_stack(StackId stack) {
    const std::span<const Frame> frames = selection_.frames(stack, scratch_);
    for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame) {
      size_t& index = frames_[frame->node()];
      if (index == kNoFrame) {
        index = used_nodes_.size();
        used_nodes_.push_back(frame->node());
      }
      json_.value(index);
    }
  }

  void write_frame(const Node& node) {
    const Profile& profile = selection_.profile;
    const Function function =
        node.function == kNone<FunctionId> ? Function{} : profile.functions[node.function];
    const int64_t line = node.line != 0 ? node.line : function.start_line;
    json_.object([&] {
      json_.field("name", node.label());
      if (function.file != StringId::kEmpty) json_.field("file", profile.text(function.file));
      if (line != 0) json_.field("line", line);
    });
  }

  const Selection& selection_;
  const Threads& threads_;
  std::string_view unit_ = "none";
  JsonWriter json_;
  Table<NodeId, size_t> frames_;
  std::vector<NodeId> used_nodes_;
  std::vector<Frame> scratch_;
};

}  // namespace

Result<Report> speedscope_report(const Query& query, std::string_view /*argument*/) {
  TRY_ASSIGN(const Selection selection, select_samples(query));
  TRY_ASSIGN(const Threads threads, Threads::find(selection.profile, query.options.thread_label));
  return Report{SpeedscopeWriter(selection, threads).write()};
}

}  // namespace profscope
