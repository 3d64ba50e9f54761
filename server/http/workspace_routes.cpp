// The routes that list and change what is open, and the named configurations.
#include <atomic>
#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "profile/base/json_writer.h"
#include "profile/base/text.h"
#include "server/fetch/fetch.h"
#include "server/http/routes.h"
#include "server/workspace/configs.h"
#include "server/workspace/pprof_index.h"
#include "server/workspace/requests.h"

namespace profscope {
namespace {

// Under the 30 s after which many proxies give up.
constexpr std::chrono::seconds kLongPollTime{25};

using JsonTask = Result<std::string> (*)(const RouteCall& call, const std::atomic<bool>& cancel);

Job json_job(const RouteCall& call, JsonTask task, bool is_slow = false) {
  return {[=](const std::atomic<bool>& cancel) { return json_response(task(call, cancel)); },
          is_slow};
}

Result<std::string> empty_json(const Status& status) {
  TRY(status);
  return std::string("{}");
}

Result<std::string> id_json(const Result<std::string>& id) {
  TRY(id);
  JsonWriter json;
  json.object([&] { json.field("id", *id); });
  return json.take();
}

Result<std::string> open_url(const RouteCall& call, const std::atomic<bool>& cancel) {
  const std::string_view given = trim(call.parameters.text("url"));
  const std::optional<std::string> url = source_url(given);
  if (!url) return fail("{} is not an HTTP address", quote(without_credentials(given)));
  LoadRequest request = later_request(call.workspace.invocation(), {*url});
  const std::optional<std::string> index = pprof_index_url(*url);
  if (!index) return id_json(call.workspace.open(std::move(request)));

  TRY_ASSIGN(const std::string html, fetch_url(*index, request.flags, {.cancel = &cancel}));
  const std::vector<ProfileChoice> choices = pprof_index_choices(*index, html);
  if (choices.empty()) return fail("{} lists no profiles", without_credentials(*index));
  JsonWriter json;
  json.object([&] {
    json.array("choices", [&] {
      for (const ProfileChoice& choice : choices) {
        json.object([&] {
          json.field("name", choice.name);
          json.field("url", choice.url);
        });
      }
    });
  });
  return json.take();
}

Result<std::string> list_configs(const RouteCall&, const std::atomic<bool>&) {
  TRY_ASSIGN(const std::vector<NamedConfig> configs, read_configs());
  JsonWriter json;
  json.object([&] {
    json.array("configs", [&] {
      for (const NamedConfig& config : configs) {
        json.object([&] {
          json.field("name", config.name);
          json.field("query", config.query);
        });
      }
    });
  });
  return json.take();
}

Result<std::string> store_config(const RouteCall& call, const std::atomic<bool>&) {
  Parameters saved = call.parameters;
  std::erase_if(saved.entries, [](const auto& entry) {
    return entry.first == "config" || entry.first == "profile" || entry.first == "baseline";
  });
  const Result<SharedVersion> version = call.workspace.find(call.parameters.text("profile"));
  const Options& base =
      version && *version ? (*version)->options : call.workspace.invocation().options;
  return empty_json(save_config(call.parameters.text("config"), base, saved));
}

}  // namespace

Answer workspace_route(const RouteCall& call) {
  const Result<int64_t> after = call.parameters.integer("after", 0, 0, INT64_MAX);
  if (!after) return error_response(400, after.error().message);
  // The revision is read first: a client may hear of a change twice, but never miss one.
  const int64_t revision = call.workspace.revision();
  const bool has_news = *after != revision || call.is_for_another_server();
  if (!has_news && !call.request.has_waited(kLongPollTime)) return NotYet{};
  return json_response(workspace_json(call.workspace.statuses(), call.workspace.server_id(),
                                      revision, call.can_change));
}

Answer open_route(const RouteCall& call) { return json_job(call, open_url, true); }

Answer upload_route(const RouteCall& call) {
  Source source{std::string(base_name(call.parameters.text("name", "upload"))),
                std::make_shared<std::string>(std::move(call.request.body))};
  Workspace& workspace = call.workspace;
  return json_response(
      id_json(workspace.open(later_request(workspace.invocation(), std::move(source)))));
}

Answer recapture_route(const RouteCall& call) {
  return json_response(id_json(call.workspace.recapture(call.parameters.text("profile"))));
}

Answer split_route(const RouteCall& call) {
  const auto ids = call.workspace.split(call.parameters.text("profile"));
  if (!ids) return error_response(400, ids.error().message);
  JsonWriter json;
  json.object([&] { json.column("ids", *ids); });
  return json_response(json.take());
}

Answer close_route(const RouteCall& call) {
  return json_response(empty_json(call.workspace.close(call.parameters.text("profile"))));
}

Answer source_folder_route(const RouteCall& call) {
  const JsonTask add = [](const RouteCall& job, const std::atomic<bool>&) {
    return empty_json(job.workspace.add_source_folder(std::string(trim(job.request.body))));
  };
  return json_job(call, add, true);
}

Answer debug_file_route(const RouteCall& call) {
  const auto version = call.workspace.find(call.parameters.text("profile"));
  if (version && *version == nullptr) return NotYet{};
  const JsonTask add = [](const RouteCall& job, const std::atomic<bool>&) {
    return empty_json(job.workspace.add_debug_file(job.parameters.text("profile"),
                                                   job.parameters.text("name"), job.request.body));
  };
  return json_job(call, add, true);
}

Answer configs_route(const RouteCall& call) { return json_job(call, list_configs); }

Answer save_config_route(const RouteCall& call) { return json_job(call, store_config); }

Answer delete_config_route(const RouteCall& call) {
  return json_job(call, [](const RouteCall& job, const std::atomic<bool>&) {
    return empty_json(delete_config(job.parameters.text("config")));
  });
}

Answer rename_config_route(const RouteCall& call) {
  return json_job(call, [](const RouteCall& job, const std::atomic<bool>&) {
    return empty_json(rename_config(job.parameters.text("config"), job.parameters.text("to")));
  });
}

}  // namespace profscope
