// What the server answers. router.cpp gives each route its path; docs/server.md describes them.
#pragma once

#include <string_view>

#include "profile/base/parameters.h"
#include "server/http/message.h"
#include "server/workspace/comparisons.h"
#include "server/workspace/workspace.h"

namespace profscope {

// Cheap to copy into a job: what it refers to outlives the job.
struct RouteCall {
  Request& request;
  std::string_view name;  // the last part of the path
  Parameters parameters;
  Workspace& workspace;
  Comparisons& comparisons;
  bool can_change;

  // Whether the page that asks knew an earlier run of the program, whose IDs meant other profiles.
  bool is_for_another_server() const {
    const std::string_view known = request.header("x-profscope-server");
    return !known.empty() && known != workspace.server_id();
  }
};

using Route = Answer(const RouteCall& call);

// ui_routes.cpp
Route first_screen_route;
Route old_flamegraph_route;
Route shell_route;
Route asset_route;

// query_routes.cpp
Route view_route;
Route symbols_route;
Route download_route;
Route page_route;
Route page_sources_route;

// workspace_routes.cpp
Route workspace_route;
Route open_route;
Route upload_route;
Route recapture_route;
Route split_route;
Route close_route;
Route source_folder_route;
Route debug_file_route;
Route configs_route;
Route save_config_route;
Route delete_config_route;
Route rename_config_route;

// store_routes.cpp
Route store_route;
Route store_types_route;
Route store_labels_route;
Route store_totals_route;
Route store_open_route;

}  // namespace profscope
