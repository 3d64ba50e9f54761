// The routes that read one profile, or a comparison of two.
#include <atomic>
#include <string>
#include <utility>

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

Result<Response> run_reply(ProfileReply reply, const RouteCall& call, SharedVersion version,
                           const SharedVersion& baseline, const std::atomic<bool>& client_left) {
  if (baseline) {
    TRY_ASSIGN(version, call.comparisons.compare(version, baseline));
  }
  Query query{*version->loaded.profile, call.workspace.invocation().options, native_environment()};
  query.environment.code = version->code.get();
  query.environment.cache = version->cache.get();
  query.environment.cancel = &client_left;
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

Result<Response> reply_page(const RouteCall& call, const LoadedProfile& loaded, Query& query) {
  Flags flags = call.workspace.invocation().flags;
  TRY_ASSIGN(const bool no_source, call.parameters.flag("no_source"));
  flags.no_source = flags.no_source || no_source;
  TRY_ASSIGN(SavedPage page, export_page(loaded, query, flags, call.parameters.text("fragment")));
  return attachment("text/html; charset=utf-8", "profile.html", std::move(page.html));
}

Result<Response> reply_page_sources(const RouteCall& call, const LoadedProfile&, Query& query) {
  CodeExcerpts excerpts;
  if (!call.workspace.invocation().flags.no_source) {
    TRY_ASSIGN(excerpts, collect_excerpts(query));
  }
  JsonWriter json;
  json.object([&] { json.column("files", excerpts.files); });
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
