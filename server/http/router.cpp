#include "server/http/router.h"

#include <atomic>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "profile/api/views.h"
#include "profile/base/text.h"
#include "server/http/routes.h"

namespace profscope {
namespace {

enum class Access : uint8_t {
  kPublic,   // GET; holds no data
  kRead,     // GET
  kChange,   // POST
  kUpload,   // POST, with a large body
  kSetting,  // a change by any method, as in pprof
};

struct RouteRow {
  std::string_view path;
  Access access;
  Route* route;
};

constexpr RouteRow kRoutes[] = {
    {"/", Access::kPublic, first_screen_route},
    {"/ui", Access::kPublic, first_screen_route},
    {"/ui/", Access::kPublic, first_screen_route},
    {"/ui/flamegraph2", Access::kPublic, old_flamegraph_route},
    {"/ui/flamegraphold", Access::kPublic, old_flamegraph_route},
    {"/ui/download", Access::kRead, download_route},
    {"/ui/saveconfig", Access::kSetting, save_config_route},
    {"/ui/deleteconfig", Access::kSetting, delete_config_route},
    {"/api/v1/workspace", Access::kRead, workspace_route},
    {"/api/v1/symbols", Access::kRead, symbols_route},
    {"/api/v1/page", Access::kRead, page_route},
    {"/api/v1/page_sources", Access::kRead, page_sources_route},
    {"/api/v1/configs", Access::kRead, configs_route},
    {"/api/v1/rename_config", Access::kChange, rename_config_route},
    {"/api/v1/open", Access::kChange, open_route},
    {"/api/v1/upload", Access::kUpload, upload_route},
    {"/api/v1/recapture", Access::kChange, recapture_route},
    {"/api/v1/split", Access::kChange, split_route},
    {"/api/v1/close", Access::kChange, close_route},
    {"/api/v1/source_folder", Access::kChange, source_folder_route},
    {"/api/v1/debug_file", Access::kUpload, debug_file_route},
    {"/api/v1/store", Access::kRead, store_route},
    {"/api/v1/store_types", Access::kChange, store_types_route},
    {"/api/v1/store_labels", Access::kChange, store_labels_route},
    {"/api/v1/store_totals", Access::kChange, store_totals_route},
    {"/api/v1/store_open", Access::kChange, store_open_route},
};

std::optional<RouteRow> find_route(std::string_view path) {
  for (const RouteRow& row : kRoutes) {
    if (row.path == path) return row;
  }
  const std::string_view folder = path.substr(0, path.rfind('/') + 1);
  const std::string_view name = path.substr(folder.size());
  if (folder == "/api/v1/" && has_view(name)) return RouteRow{path, Access::kRead, view_route};
  // Only web/registry.ts knows the pages' views. The page says so if there is none of this name.
  if (folder == "/ui/") return RouteRow{path, Access::kPublic, shell_route};
  if (folder == "/static/") return RouteRow{path, Access::kPublic, asset_route};
  return std::nullopt;
}

Response wrong_method(const Request& request, std::string_view allowed) {
  Response response = error_response(405, fmt::format("{} takes {}", request.path, allowed));
  response.headers.emplace_back("Allow", allowed);
  return response;
}

// Browsers log every 400 as an error, but a half-typed regular expression is none.
Response with_error_status(const Request& request, Response response) {
  if (response.status == 400 && request.header("x-error-status") == "200") response.status = 200;
  return response;
}

Answer with_error_status(const Request& request, Answer answer) {
  if (auto* response = std::get_if<Response>(&answer)) {
    return with_error_status(request, std::move(*response));
  }
  if (auto* job = std::get_if<Job>(&answer)) {
    job->run = [&request, run = std::move(job->run)](const std::atomic<bool>& client_left) {
      return with_error_status(request, run(client_left));
    };
  }
  return answer;
}

}  // namespace

Router::Router(Workspace& workspace, Guard guard)
    : workspace_(workspace), guard_(std::move(guard)) {}

std::variant<BodyLimit, Response> Router::admit(const Request& head) {
  if (const Status host = guard_.check_host(head); !host) {
    return error_response(403, host.error().message);
  }
  const std::optional<RouteRow> row = find_route(head.path);
  if (!row) return error_response(404, fmt::format("there is nothing at {}", quote(head.path)));

  const bool changes = row->access != Access::kPublic && row->access != Access::kRead;
  if (!changes && !head.is_read_only()) return wrong_method(head, "GET, HEAD");
  if (changes && row->access != Access::kSetting && head.method != "POST") {
    return wrong_method(head, "POST");
  }
  if (row->access != Access::kPublic) {
    const Status allowed = changes ? guard_.check_change(head) : guard_.check_read(head);
    if (!allowed) return error_response(403, allowed.error().message);
  }
  const Flags& flags = workspace_.invocation().flags;
  if (row->access == Access::kUpload) return BodyLimit{flags.max_upload_size, "max_upload_size"};
  return BodyLimit{flags.max_request_size, "max_request_size"};
}

Answer Router::answer(Request& request) {
  comparisons_.drop_if_stale();
  Result<Parameters> parameters = Parameters::parse(request.query);
  if (!parameters) return error_response(400, parameters.error().message);
  const std::string_view path = request.path;
  const std::optional<RouteRow> row = find_route(path);
  if (!row) return error_response(404, "no such route");  // admit() has said so already
  const RouteCall call{.request = request,
                       .name = path.substr(path.rfind('/') + 1),
                       .parameters = *std::move(parameters),
                       .workspace = workspace_,
                       .comparisons = comparisons_,
                       .can_change = guard_.allows_changes()};
  if (call.is_for_another_server() && row->route != workspace_route) {
    return with_error_status(request, error_response(400, "profscope has been restarted"));
  }
  return with_error_status(request, row->route(call));
}

}  // namespace profscope
