// The routes that read one profile, or a comparison of two.
#include <atomic>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "profile/api/views.h"
#include "profile/base/json_writer.h"
#include "profile/host/native.h"
#include "profile/query/code/code_excerpts.h"
#include "server/export/page.h"
#include "server/export/proto.h"
#include "server/http/routes.h"
#include "symbolize/resolve/symbolize.h"

namespace profscope {
namespace {

// The query has the command line's options.
using ProfileReply = Result<Response> (*)(const RouteCall& call, const LoadedProfile& loaded,
                                          Query& query);

Query query_of_version(const ProfileVersion& version, const std::atomic<bool>* cancel) {
  Query query{*version.loaded.profile, version.options, native_environment()};
  query.environment.code = version.code.get();
  query.environment.cache = version.cache.get();
  query.environment.cancel = cancel;
  return query;
}

Result<Response> run_reply(ProfileReply reply, const RouteCall& call, SharedVersion version,
                           const SharedVersion& baseline, const std::atomic<bool>& client_left) {
  if (baseline) {
    TRY_ASSIGN(version, call.comparisons.compare(version, baseline));
  }
  Query query = query_of_version(*version, &client_left);
  return reply(call, version->loaded, query);
}

Answer when_loaded(const RouteCall& call, ProfileReply reply, bool is_slow = false) {
  const std::string_view baseline_id = call.parameters.text("baseline");
  const std::string_view pause = call.parameters.text("pause");
  const Result<SharedVersion> version = call.workspace.find(call.parameters.text("profile"), pause);
  const Result<SharedVersion> baseline =
      baseline_id.empty() ? SharedVersion() : call.workspace.find(baseline_id, pause);
  if (!version) return error_response(400, version.error().message);
  if (!baseline) return error_response(400, "baseline: " + baseline.error().message);
  if (*version == nullptr || (!baseline_id.empty() && *baseline == nullptr)) return NotYet{};

  const auto run = [=](const std::atomic<bool>& client_left) {
    Result<Response> response = run_reply(reply, call, *version, *baseline, client_left);
    return response ? *std::move(response) : error_response(400, response.error().message);
  };
  return Job{run, is_slow};
}

Response attachment(std::string_view type, std::string_view file_name, std::string content) {
  Response response = content_response(type, std::move(content));
  response.headers.emplace_back("Content-Disposition",
                                fmt::format("attachment;filename={}", file_name));
  return response;
}

Result<Response> reply_view(const RouteCall& call, const LoadedProfile&, Query& query) {
  return json_response(answer_view(call.name, query, call.parameters));
}

Result<Response> reply_symbols(const RouteCall&, const LoadedProfile& loaded, Query&) {
  return json_response(symbols_json(*loaded.profile, loaded.symbols));
}

Result<Response> reply_download(const RouteCall& call, const LoadedProfile&, Query& query) {
  TRY_ASSIGN(query.options, with_parameters(query.options, call.parameters));
  TRY_ASSIGN(std::string bytes, encode_selection(query));
  return attachment("application/vnd.google.protobuf+gzip", "profile.pb.gz", std::move(bytes));
}

// The profile that was asked for and, with `all`, every other that is ready.
struct ChosenProfiles {
  std::vector<ProfileToSave> profiles;
  std::vector<SharedVersion> others;  // keeps them alive
};

Result<ChosenProfiles> profiles_to_save(const RouteCall& call, const LoadedProfile& loaded,
                                        const Query& query) {
  ChosenProfiles chosen{{{loaded, query}}, {}};
  TRY_ASSIGN(const bool all, call.parameters.flag("all"));
  if (!all) return chosen;
  const std::vector<ProfileStatus> open = call.workspace.statuses();
  const bool is_comparison = !call.parameters.text("baseline").empty();
  for (const ProfileStatus& status : open) {
    if (!is_comparison && status.id == call.parameters.text("profile", open.front().id)) continue;
    const Result<SharedVersion> other =
        call.workspace.find(status.id, call.parameters.text("pause"));
    if (!other || !*other) continue;
    chosen.others.push_back(*other);
    chosen.profiles.push_back(
        {(*other)->loaded, query_of_version(**other, query.environment.cancel)});
  }
  return chosen;
}

Result<Response> reply_page(const RouteCall& call, const LoadedProfile& loaded, Query& query) {
  Flags flags = call.workspace.invocation().flags;
  TRY_ASSIGN(const bool no_source, call.parameters.flag("no_source"));
  flags.no_source = flags.no_source || no_source;
  TRY_ASSIGN(const ChosenProfiles chosen, profiles_to_save(call, loaded, query));
  TRY_ASSIGN(SavedPage page, export_page(chosen.profiles, flags, call.parameters.text("fragment")));
  return attachment("text/html; charset=utf-8", "profile.html", std::move(page.html));
}

Result<Response> reply_page_sources(const RouteCall& call, const LoadedProfile& loaded,
                                    Query& query) {
  TRY_ASSIGN(const ChosenProfiles chosen, profiles_to_save(call, loaded, query));
  std::set<std::string> files;
  for (const ProfileToSave& each : chosen.profiles) {
    if (call.workspace.invocation().flags.no_source) break;
    TRY_ASSIGN(const CodeExcerpts excerpts, collect_excerpts(each.query));
    files.insert(excerpts.files.begin(), excerpts.files.end());
  }
  JsonWriter json;
  json.object([&] { json.column("files", files); });
  return json_response(json.take());
}

}  // namespace

Answer view_route(const RouteCall& call) { return when_loaded(call, reply_view); }
Answer symbols_route(const RouteCall& call) { return when_loaded(call, reply_symbols); }
Answer download_route(const RouteCall& call) { return when_loaded(call, reply_download, true); }
Answer page_route(const RouteCall& call) { return when_loaded(call, reply_page, true); }
Answer page_sources_route(const RouteCall& call) {
  return when_loaded(call, reply_page_sources, true);
}

}  // namespace profscope
