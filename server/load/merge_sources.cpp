#include "server/load/merge_sources.h"

#include <algorithm>
#include <atomic>
#include <iterator>
#include <optional>
#include <string>
#include <utility>

#include "profile/base/text.h"
#include "profile/host/native.h"
#include "profile/model/edit.h"
#include "profile/model/merge.h"
#include "server/load/runs.h"

namespace profscope {
namespace {

template <class Item>
void move_to_end(std::vector<Item>& to, std::vector<Item>& from) {
  to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
}

// The sum of consecutive sources. As in pprof, a profile that stays alone is not compacted.
class SourceRun {
 public:
  void read(ProfileSource& source, bool is_one_of_many, const Flags& flags,
            const LoadObserver& observer) {
    Result<SourceProfile> read = source.read(flags, observer);
    if (!read) return failures_.push_back(read.error().message);
    Profile& profile = read->profile;
    const std::string name = source.name();
    ensure_main_mapping(profile, flags.buildid);
    if (!source.url().empty()) {
      std::vector<MappingOrigin> origins = mark_origins(profile, std::string(source.url()));
      move_to_end(merged_.origins, origins);
    }
    if (is_one_of_many && !profile.tracks.empty()) {  // each event log has its own threads
      set_label(profile, "file", name);
      if (!profile.has_trials()) name_runs(profile, name);
    }
    if (is_one_of_many || !flags.base.empty() || !flags.diff_base.empty()) {
      for (std::string& note : profile.notes) note = fmt::format("{}: {}", name, note);
    }
    if (!source.trial.empty()) {
      if (const Status made = make_trial(profile, source.trial); !made) {
        return failures_.push_back(made.error().message);
      }
    }
    if (!merged_.bundled_code) merged_.bundled_code = std::move(read->bundled_code);
    ++merged_.count;
    add(std::move(profile), name);
  }

  void append(SourceRun&& later) {
    move_to_end(failures_, later.failures_);
    move_to_end(merged_.origins, later.merged_.origins);
    if (!merged_.bundled_code) merged_.bundled_code = later.merged_.bundled_code;
    merged_.count += later.merged_.count;
    if (status_) status_ = later.status_;
    if (status_ && later.merged_.count > 0) add(later.take_profile(), later.first_name_);
  }

  const Status& status() const { return status_; }
  const std::vector<std::string>& failures() const { return failures_; }
  size_t count() const { return merged_.count; }

  MergedSources finish() && {
    merged_.profile = take_profile();
    return std::move(merged_);
  }

 private:
  void add(Profile profile, const std::string& name) {
    if (!alone_ && !merger_) {
      alone_ = std::move(profile);
      first_name_ = name;
      return;
    }
    if (alone_) {
      merger_.emplace();
      merge(*alone_, first_name_);
      alone_.reset();
    }
    if (status_) merge(profile, name);
  }

  void merge(const Profile& profile, const std::string& name) {
    if (const Status added = merger_->add(profile); !added) {
      status_ = fail("{} {}: {}", kCannotMerge, name, added.error().message);
    }
  }

  Profile take_profile() { return alone_ ? *std::move(alone_) : std::move(*merger_).finish(); }

  std::optional<Profile> alone_;
  std::optional<ProfileMerger> merger_;
  std::string first_name_;
  MergedSources merged_;
  std::vector<std::string> failures_;
  Status status_;
};

// One run for each core, so that memory follows the result and the order stays that of the
// command line.
SourceRun read_in_runs(SourceSpan sources, const Flags& flags, const LoadObserver& observer) {
  const size_t total = sources.size();
  const bool many = total > 1;
  const std::string activity = fmt::format("Reading {} profiles", total);
  std::atomic<size_t> finished = 0;
  LoadObserver each = observer;
  if (many) {
    each.progress = [&](const std::string&, double) {
      observer.progress(activity, static_cast<double>(finished) / static_cast<double>(total));
    };
  }
  std::vector<SourceRun> runs(std::min(total, thread_pool().workers()));
  thread_pool().for_each(runs.size(), [&](size_t run, size_t) {
    const size_t end = total * (run + 1) / runs.size();
    for (size_t index = total * run / runs.size(); index < end; ++index) {
      if (observer.cancelled() || !runs[run].status()) return;
      runs[run].read(*sources[index], many, flags, each);
      ++finished;
    }
  });
  for (size_t run = 1; run < runs.size(); ++run) runs[0].append(std::move(runs[run]));
  return std::move(runs[0]);
}

}  // namespace

Result<MergedSources> merge_sources(SourceSpan sources, std::string_view role, const Flags& flags,
                                    const LoadObserver& observer) {
  if (sources.empty()) return fail("no profile {} specified", role);
  SourceRun all = read_in_runs(sources, flags, observer);
  if (observer.cancelled()) return cancelled_error();
  TRY(all.status());

  std::vector<std::string> trouble = all.failures();
  if (!trouble.empty() && sources.size() > 1) {
    trouble.push_back(
        fmt::format("Fetched {} {} profiles out of {}", all.count(), role, sources.size()));
  }
  if (all.count() == 0 || (flags.strict && !trouble.empty())) return Error{join(trouble, "\n")};
  MergedSources merged = std::move(all).finish();
  if (merged.count > 1) TRY(check_sums(merged.profile));
  move_to_end(merged.profile.notes, trouble);
  return merged;
}

}  // namespace profscope
