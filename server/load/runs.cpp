#include "server/load/runs.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <system_error>
#include <vector>

#include "profile/base/text.h"
#include "profile/host/files.h"
#include "profile/model/merge.h"
#include "profile/model/units.h"
#include "server/load/benchmark_output.h"

namespace profscope {
namespace {

// The first sample type in that unit or a kindred one, summed for each run. Empty if there is none.
Table<RunId, double> run_totals_in(const Profile& profile, std::string_view unit) {
  for (size_t index = 0; index < profile.sample_types.size(); ++index) {
    const SampleType& type = profile.sample_types[index];
    const std::optional<double> ratio = unit_ratio(type.unit, unit);
    if (!ratio || type.is_gauge) continue;
    const double factor = *ratio / std::pow(10.0, type.decimals);
    Table<RunId, double> totals(profile.runs.size());
    for (const auto& chunk : profile.chunks) {
      for (uint32_t row = 0; row < chunk->size(); ++row) {
        totals[chunk->runs[row]] += static_cast<double>(chunk->values[index][row]) * factor;
      }
    }
    return totals;
  }
  return {};
}

// Time spent waiting for a lock is not the time that the work took.
Table<RunId, double> run_times(const Profile& profile) {
  if (profile.period_type.type == "contentions") return {};
  return run_totals_in(profile, "nanoseconds");
}

// 3.txt for 3.pb.gz, and also for 3.cpu.pb.gz. Empty if there is none.
std::string text_file_beside(const std::string& profile) {
  std::error_code error;
  for (std::filesystem::path stem = profile; stem.has_extension();) {
    std::string path = stem.replace_extension().native() + ".txt";
    if (path != profile && std::filesystem::is_regular_file(path, error)) return path;
  }
  return "";
}

// Under -v, Go also prints names alone, such as that of a parent of sub-benchmarks.
std::string benchmark_names(std::string_view output) {
  std::set<std::string_view> names;
  consume_prefix(output, "\xEF\xBB\xBF");
  for (const std::string_view line : split(output, contains(output, "\n") ? '\n' : '\r')) {
    const std::vector<std::string_view> fields = split_fields(line);
    if (fields.size() > 1 && fields[0].starts_with("Benchmark")) names.insert(fields[0]);
  }
  return join(std::vector<std::string>(names.begin(), names.end()), ", ");
}

struct CountedTrial {
  Run* run = nullptr;
  Side side = Side::kAfter;
  BenchmarkOutput output;
  // The profile's total over what the benchmark says of one operation. 0 if either is unknown.
  double operations_by_total = 0;
};

class OperationCounter {
 public:
  OperationCounter(SourceSpan all, const Flags& flags) : flags_(flags) {
    for (const auto& source : all) {
      if (!source->path().empty()) files_[source->trial] = source->path();
    }
  }

  Status read_side(Profile& profile, Side side) {
    const Table<RunId, double> times = run_times(profile);
    const Table<RunId, double> totals = times.empty() ? run_totals_in(profile, "bytes") : times;
    for (const RunId id : profile.runs.ids()) {
      Run& run = profile.runs[id];
      if (!run.is_trial) continue;
      TRY_ASSIGN(const std::optional<BenchmarkOutput> output, read_output(run));
      if (!output) {
        uncounted_.push_back(run.name);
        continue;
      }
      const double each = times.empty() ? output->bytes : output->nanoseconds;
      counted_.push_back(
          {&run, side, *output, each > 0 && !totals.empty() ? totals[id] / each : 0});
    }
    return {};
  }

  // Unless -benchtime is a count, Go first runs a benchmark in growing rounds. They are in the
  // profile but not among the iterations, and can be half of it.
  Status finish(std::vector<std::string>& notes) {
    if (counted_.empty()) return {};
    if (!uncounted_.empty()) {
      return fail("{} has a count of operations in the .txt file beside it, but {} has none",
                  counted_.front().run->name, uncounted_.front());
    }
    for (const CountedTrial& trial : counted_) trial.run->operations = trial.output.iterations;
    note_benchmarks(notes);
    if (has_fixed_counts()) {
      note_excess(notes);
    } else if (std::ranges::find(counted_, 0, &CountedTrial::operations_by_total) ==
               counted_.end()) {
      for (const CountedTrial& trial : counted_) {
        trial.run->operations = std::max(1.0, trial.operations_by_total);
      }
      notes.emplace_back(
          "The benchmarks chose their own iteration counts, so each run is scaled to its ns/op or "
          "B/op. With a count, as in -benchtime=1000x, values are the profiles' own.");
    } else {
      return fail(
          "the benchmarks chose their own iteration counts, and the profiles also hold the rounds "
          "that found those; give -benchtime a count such as 1000x, or for memory add -benchmem");
    }
    return {};
  }

 private:
  Result<std::optional<BenchmarkOutput>> read_output(const Run& run) {
    if (run.operations > 0) return std::optional(BenchmarkOutput{.iterations = run.operations});
    const auto file = files_.find(run.name);
    const std::string path = file == files_.end() ? "" : text_file_beside(file->second);
    if (path.empty()) return std::optional<BenchmarkOutput>();
    TRY_ASSIGN(const std::string text, read_file(path, flags_.limits.max_input_size));
    Result<std::optional<BenchmarkOutput>> output = parse_benchmark_output(text);
    if (!output) return fail("{}: {}", path, output.error().message);
    const std::string& owner = owners_.try_emplace(path, file->second).first->second;
    if (*output && (*output)->benchmarks > 0 && owner != file->second) {
      return fail("{} is beside both {} and {}; each run needs its own output", path, owner,
                  file->second);
    }
    if (*output && (*output)->benchmarks > 0) {
      benchmarks_.try_emplace(benchmark_names(text), path);
    }
    return output;
  }

  // One count for all runs, or one for each side. A lone run cannot show that its own is fixed.
  bool has_fixed_counts() const {
    std::map<Side, std::multiset<double>> sides;
    std::set<double> all;
    for (const CountedTrial& trial : counted_) {
      if (trial.output.benchmarks == 0) continue;
      sides[trial.side].insert(trial.output.iterations);
      all.insert(trial.output.iterations);
    }
    return all.size() <= 1 || std::ranges::all_of(sides, [](const auto& side) {
             const std::multiset<double>& counts = side.second;
             return counts.size() > 1 && *counts.begin() == *counts.rbegin();
           });
  }

  void note_benchmarks(std::vector<std::string>& notes) const {
    if (benchmarks_.empty()) return;
    const auto& [names, path] = *benchmarks_.begin();
    if (benchmarks_.size() > 1) {
      const auto& [other_names, other_path] = *benchmarks_.rbegin();
      notes.push_back(
          fmt::format("The runs are of different benchmarks, so their operations differ: {} has "
                      "{}, but {} has {}.",
                      path, quote(names), other_path, quote(other_names)));
    } else if (std::ranges::any_of(counted_,
                                   [](const auto& trial) { return trial.output.benchmarks > 1; })) {
      notes.push_back(
          fmt::format("{} has several benchmarks, {}, so an operation is one iteration of each.",
                      path, quote(names)));
    }
  }

  void note_excess(std::vector<std::string>& notes) const {
    double ratio = 0;
    for (const CountedTrial& trial : counted_) {
      ratio += trial.operations_by_total / trial.output.iterations;
    }
    ratio /= static_cast<double>(counted_.size());
    if (ratio < 1.5) return;
    notes.push_back(fmt::format(
        "The profiles hold {:.1f} times what the benchmarks report for an operation: they include "
        "setup, tests or other threads. -focus can leave those out.",
        ratio));
  }

  const Flags& flags_;
  std::map<std::string_view, std::string> files_;  // by the name of the trial
  std::map<std::string, std::string> owners_;      // the profile of each text file
  std::map<std::string, std::string> benchmarks_;  // the first text file with each list of names
  std::vector<CountedTrial> counted_;
  std::vector<std::string> uncounted_;
};

// The mean length of a side's recordings, if the program was busy for most of it; otherwise 0.
double busy_duration(const MergedSources& side) {
  const Profile& profile = side.profile;
  double busy = 0;
  for (const double total : run_times(profile)) busy += total;
  const auto duration = static_cast<double>(profile.duration_nanos);
  const bool is_go_benchmark = profile.strings.find("testing.(*B).runN") != kNone<StringId>;
  return busy > 0 && (is_go_benchmark || busy >= duration / 2)
             ? duration / static_cast<double>(side.count)
             : 0;
}

}  // namespace

void name_trials(SourceSpan side) {
  std::map<std::string, int> uses;
  for (const auto& source : side) {
    const std::string name = source->name();
    const int use = ++uses[name];
    source->trial = use == 1 ? name : fmt::format("{} ({})", name, use);
  }
}

Status make_trial(Profile& profile, const std::string& name) {
  if (profile.has_trials()) return {};
  if (profile.is_comparison()) return fail("{}: it is a comparison, not one run", name);
  for (Run& run : profile.runs) run = {.name = name, .is_trial = true};
  if (profile.runs.size() == 1) return {};
  TRY_ASSIGN(profile, compact(profile));  // makes the equal runs one
  return {};
}

Status count_operations(SourceSpan all, BySide<Profile*> sides, const Flags& flags) {
  if (!flags.runs) return {};
  OperationCounter counter(all, flags);
  for (const Side side : kSides) {
    if (sides[side] == nullptr) continue;
    const bool has_own = side == Side::kBefore && flags.base_operations > 0;
    const int64_t given = has_own ? flags.base_operations : flags.operations;
    for (Run& run : sides[side]->runs) {
      if (run.is_trial && given > 0) run.operations = static_cast<double>(given);
    }
    TRY(counter.read_side(*sides[side], side));
  }
  return counter.finish(sides.after->notes);
}

void note_unequal_work(MergedSources& after, const MergedSources& before) {
  std::vector<std::string>& notes = after.profile.notes;
  if (after.count != before.count && !after.profile.has_trials()) {
    notes.push_back(fmt::format(
        "The sides are sums of different numbers of files: {} before and {} after. -runs compares "
        "their means.",
        before.count, after.count));
  }
  const auto is_counted = [](const Run& run) { return run.operations > 0; };
  const double duration = busy_duration(before);
  if (duration > 0 && std::abs(busy_duration(after) / duration - 1) <= 0.1 &&
      std::ranges::none_of(after.profile.runs, is_counted)) {
    notes.push_back(fmt::format(
        "Both sides were busy for about {}, and nothing says how much work they did. If they ran "
        "for a fixed time, slower code does not show: give -runs with the benchmark's output "
        "beside each profile, or -operations.",
        format_value(duration, "nanoseconds")));
  }
}

}  // namespace profscope
