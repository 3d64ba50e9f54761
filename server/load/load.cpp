#include "server/load/load.h"

#include <algorithm>
#include <span>
#include <utility>

#include "profile/base/text.h"
#include "profile/host/memory.h"
#include "profile/host/native.h"
#include "profile/model/census_window.h"
#include "profile/model/drop_frames.h"
#include "profile/model/subtract.h"
#include "server/fetch/fetch.h"
#include "server/load/fetched_copy.h"
#include "server/load/folders.h"
#include "server/load/merge_sources.h"
#include "server/load/naming.h"
#include "server/load/open_sources.h"
#include "server/load/runs.h"
#include "server/load/snapshots.h"
#include "symbolize/code/embedded_code.h"
#include "symbolize/code/local_code.h"

namespace profscope {
namespace {

Result<Profile> take_away(Profile profile, Profile base, const LoadRequest& request) {
  const bool keeps_sides = !request.flags.diff_base.empty();
  // A query can scale the sums of a side only if that side is just the sources, as recorded.
  const bool queries_normalize = request.normalize && keeps_sides && !profile.is_comparison() &&
                                 !profile.normalized && !base.normalized;
  if (request.normalize && !queries_normalize) TRY(normalize_samples(profile, base));
  if (!keeps_sides) return subtract(std::move(profile), std::move(base));
  return pair_up(std::move(profile), std::move(base),
                 queries_normalize ? EqualSamples::kKeep : EqualSamples::kSum);
}

Result<MergedSources> merge_and_subtract(const OpenSources& opened, const LoadRequest& request,
                                         const LoadObserver& observer) {
  const Flags& flags = request.flags;
  const SourceSpan all = opened.all;
  TRY_ASSIGN(MergedSources merged, merge_sources(opened.sources(), "source", flags, observer));
  if (opened.bases().empty()) {
    TRY(count_operations(all, {&merged.profile, nullptr}, flags));
    return merged;
  }

  TRY_ASSIGN(MergedSources base, merge_sources(opened.bases(), "base", flags, observer));
  TRY(count_operations(all, {&merged.profile, &base.profile}, flags));
  if (!flags.diff_base.empty() && !request.normalize && !all.front()->is_stored()) {
    note_unequal_work(merged, base);
  }
  merged.origins.insert(merged.origins.end(), base.origins.begin(), base.origins.end());
  Result<Profile> difference =
      take_away(std::move(merged.profile), std::move(base.profile), request);
  if (!difference) return fail("cannot subtract the base: {}", difference.error().message);
  merged.profile = *std::move(difference);
  return merged;
}

std::string name_of_sources(SourceSpan sources) {
  const ProfileSource& first = *sources.front();
  const size_t count = sources.size();
  const std::string_view folder = common_folder(sources);
  const bool is_one_query = std::ranges::all_of(sources, [&](const auto& source) {
    return source->is_stored() && source->title() == first.title();
  });
  if (count > 1 && !first.trial.empty() && (is_one_query || !folder.empty())) {
    return is_one_query ? fmt::format("{} ({} runs)", first.title(), count)
                        : fmt::format("{}/ ({} runs)", base_name(folder), count);
  }
  if (count == 1 || is_one_query) return first.title();
  return fmt::format("{} and {} more", first.title(), count - 1);
}

std::string name_of_result(const OpenSources& opened, const LoadRequest& request) {
  std::string name = name_of_sources(opened.sources());
  if (opened.bases().empty()) return name;
  const std::string base = name_of_sources(opened.bases());
  return request.flags.diff_base.empty() ? name + " − " + base : base + " → " + name;
}

// Whether profile.proto can hold all that the sources said.
bool survives_as_proto(const Profile& profile) {
  return profile.censuses.empty() && profile.events.empty() && !profile.has_trials();
}

Result<std::shared_ptr<const Profile>> without_dropped_frames(Profile profile, const Flags& flags) {
  if (!flags.all_frames) TRY(drop_uninteresting_frames(profile, compile_pattern));
  return std::make_shared<const Profile>(std::move(profile));
}

}  // namespace

LoadRequest request_for(const Invocation& invocation) {
  LoadRequest request{.flags = invocation.flags, .normalize = invocation.options.normalize};
  for (const std::string& location : invocation.sources) request.sources.push_back({location});
  return request;
}

Status check_series_request(const LoadRequest& request) {
  const Flags& flags = request.flags;
  const int modes = int{flags.follow} + int{!flags.every.empty()} + int{flags.snapshots};
  if (flags.window_seconds > 0 && !flags.follow) return fail("-window_seconds needs -follow");
  if (modes == 0) return {};
  if (modes > 1) return fail("only one of -follow, -every and -snapshots can be given");
  const std::string_view flag = flags.follow ? "follow" : flags.snapshots ? "snapshots" : "every";
  if (!flags.base.empty() || !flags.diff_base.empty()) {
    return fail("-{} takes no base profile; -base_census compares two censuses", flag);
  }
  if (flags.follow && request.sources.size() != 1) return fail("-follow watches one file");
  for (const Source& source : request.sources) {
    if (flags.follow && source_url(source.location)) {
      return fail("-follow watches a file; -every=10s fetches a URL again and again");
    }
    if (!flags.every.empty() && source.location == "-") {
      return fail("-every cannot read standard input again; -follow reads it as it comes");
    }
  }
  return {};
}

Result<LoadedProfile> load_profile(const LoadRequest& request, const LoadObserver& observer) {
  const Flags& flags = request.flags;
  TRY(check_series_request(request));

  TRY_ASSIGN(const OpenSources opened, open_sources(request, observer));
  const SourceSpan all = opened.all;
  if (flags.runs) {
    name_trials(opened.sources());
    name_trials(opened.bases());
  }
  Result<MergedSources> merged = flags.snapshots ? merge_snapshots(all, flags, observer)
                                                 : merge_and_subtract(opened, request, observer);

  // As in pprof, the copy is the merged profile. Where that would lose something, it is the
  // replies.
  FetchedCopy copy(observer);
  const bool copies_result = request.save_fetched && merged && !merged->origins.empty() &&
                             opened.bases().empty() && survives_as_proto(merged->profile);
  if (request.save_fetched && !copies_result) copy.save_replies(all);
  TRY(merged);

  Profile& profile = merged->profile;
  profile.notes.insert(profile.notes.end(), opened.notes.begin(), opened.notes.end());
  keep_last_censuses(profile, flags.window);
  const std::vector<RemoteMapping> servers = resolve_origins(profile, merged->origins);
  if (!flags.add_comment.empty()) profile.comments.push_back(flags.add_comment);
  if (copies_result) copy.save(profile);
  const size_t lines_before = profile.lines.size();
  Flags naming = flags;
  naming.symbols.is_local_recording =
      std::ranges::none_of(all, [](const auto& source) { return source->path().empty(); });
  TRY_ASSIGN(SymbolSearches searches, name_addresses(profile, servers, naming, observer));
  if (copies_result && profile.lines.size() != lines_before) copy.save(profile);
  if (observer.cancelled()) return cancelled_error();
  // The parts of a store's answer are not sources that could be opened alone.
  const size_t source_count = all.front()->is_stored() ? 1 : merged->count;
  LoadedProfile loaded{nullptr, name_of_result(opened, request), std::move(searches),
                       std::move(merged->bundled_code), source_count};
  if (request.normalize && !flags.diff_base.empty() && !profile.normalized && !flags.runs) {
    TRY_ASSIGN(Profile rounded, normalize_each_sample(profile));
    TRY_ASSIGN(loaded.normalized_by_sample, without_dropped_frames(std::move(rounded), flags));
  }
  TRY_ASSIGN(loaded.profile, without_dropped_frames(std::move(profile), flags));
  return_freed_memory();
  return loaded;
}

Result<std::shared_ptr<CodeProvider>> code_for(const LoadedProfile& loaded, const Flags& flags,
                                               const Options& options) {
  if (loaded.bundled_code) return loaded.bundled_code;
  TRY_ASSIGN(std::shared_ptr<CodeProvider> local,
             local_code({options.source_path, options.trim_path, flags.source_map, flags.symbols,
                         loaded.loaded_at, flags.base_revision},
                        loaded.symbols));
  return with_embedded_sources(loaded.profile->embedded_sources, std::move(local));
}

}  // namespace profscope
