#include "server/workspace/status.h"

#include <algorithm>
#include <string_view>

#include "profile/base/json_writer.h"

namespace profscope {
namespace {

std::string_view state_name(const ProfileStatus& profile) {
  if (profile.version > 0) return "ready";
  return profile.error.empty() ? "loading" : "failed";
}

int64_t epoch_milliseconds(WallClock::time_point time) {
  return std::chrono::duration_cast<std::chrono::milliseconds>(time.time_since_epoch()).count();
}

void write_live_status(JsonWriter& json, const LiveStatus& source) {
  constexpr std::string_view kStates[] = {"waiting", "live", "not_answering", "ended"};
  json.field("state", kStates[static_cast<size_t>(source.state)]);
  json.field("since", epoch_milliseconds(source.since));
  json.field("cause", source.cause);
  if (source.restarted) json.field("restarted", epoch_milliseconds(*source.restarted));
}

}  // namespace

size_t count_summed_snapshots(const LoadedProfile& loaded) {
  const Profile& profile = *loaded.profile;
  // A legacy heap profile with no allocation totals has just "objects" and "space".
  const bool is_heap = std::ranges::any_of(profile.sample_types, [](const SampleType& type) {
    return type.type.starts_with("inuse_") || type.type == "space";
  });
  const bool is_sum = loaded.source_count > 1 && profile.censuses.empty() && !profile.has_trials();
  return is_heap && is_sum ? loaded.source_count : 0;
}

std::string workspace_json(std::span<const ProfileStatus> profiles, std::string_view server,
                           int64_t revision, bool can_change) {
  JsonWriter json;
  json.object([&] {
    json.field("server", server);
    json.field("revision", revision);
    json.field("can_change", can_change);
    json.array("profiles", [&] {
      for (const ProfileStatus& profile : profiles) {
        json.object([&] {
          json.field("id", profile.id);
          json.field("name", profile.name);
          json.field("state", state_name(profile));
          json.field("activity", profile.activity);
          json.field("progress", profile.progress);
          json.field("error", profile.error);
          json.field("version", profile.version);
          json.field("opened", epoch_milliseconds(profile.opened));
          json.field("live", profile.live);
          if (profile.source)
            json.object("source", [&] { write_live_status(json, *profile.source); });
          json.field("can_recapture", profile.can_recapture);
          json.field("has_bundled_code", profile.has_bundled_code);
          json.field("summed_snapshots", profile.summed_snapshots);
        });
      }
    });
  });
  return json.take();
}

}  // namespace profscope
