// The routes of the picker, which browses a Pyroscope or a Parca.
#include <atomic>
#include <string>
#include <vector>

#include "profile/base/json_writer.h"
#include "profile/base/text.h"
#include "server/fetch/fetch.h"
#include "server/http/routes.h"
#include "server/stores/browse.h"
#include "server/workspace/requests.h"

namespace profscope {
namespace {

constexpr int64_t kLeastChartSteps = 60;

// What comes between a URL and one more parameter.
char parameter_separator(std::string_view url) { return contains(url, "?") ? '&' : '?'; }

// The page knows the command line's store only without its credentials, so they are put back.
std::string store_url_of(const RouteCall& call) {
  const std::string given = store_to_browse(call.workspace.invocation());
  const std::string_view url = trim(call.parameters.text("url"));
  std::string_view rest = url;
  // Only parameters may follow. Before the question mark, "&@HOST" would name another server.
  const bool is_given = !given.empty() && consume_prefix(rest, without_credentials(given)) &&
                        rest.starts_with(parameter_separator(given));
  return is_given ? given + std::string(rest) : std::string(url);
}

using StoreQuestion = Status (*)(const RouteCall&, Store&, const StoreUrl&, JsonWriter&);

Job store_job(const RouteCall& call, StoreQuestion ask) {
  const auto answer = [=](const std::atomic<bool>& cancel) -> Result<std::string> {
    const std::string text = store_url_of(call);
    TRY_ASSIGN(const StoreUrl url, StoreUrl::parse(text));
    const Flags flags = later_request(call.workspace.invocation(), {text}).flags;
    const LoadObserver observer{.cancel = &cancel};
    Store store(url, flags, observer);
    JsonWriter json;
    Status status;
    json.object([&] { status = ask(call, store, url, json); });
    TRY(status);
    return json.take();
  };
  return {[=](const std::atomic<bool>& cancel) { return json_response(answer(cancel)); }, true};
}

Status write_types(const RouteCall&, Store& store, const StoreUrl& url, JsonWriter& json) {
  TRY_ASSIGN(const std::vector<StoredType> types, store.types(url.window));
  json.field("address", url.address);
  json.column("types", types, [](const StoredType& type) { return type.id; });
  return {};
}

Status write_labels(const RouteCall& call, Store& store, const StoreUrl& url, JsonWriter& json) {
  TRY_ASSIGN(const StoredType type, find_type(store, url));
  TRY_ASSIGN(const std::vector<std::string> names,
             store.labels({type.id, url.selector.matchers}, url.window,
                          std::string(call.parameters.text("label"))));
  json.column("names", names);
  return {};
}

Status write_totals(const RouteCall&, Store& store, const StoreUrl& url, JsonWriter& json) {
  TRY_ASSIGN(const StoredType type, find_type(store, url));
  const Selector selector{type.id, url.selector.matchers};
  TRY_ASSIGN(const StoredTotals totals, store.totals(selector, url.window, kLeastChartSteps));
  if (totals.points.empty()) return explain_no_data(store, selector, url.window);
  std::vector<double> values(totals.window.length() / totals.step);
  for (const StoredTotal& point : totals.points) {
    values[(point.time - totals.window.from) / totals.step] += point.value;
  }
  json.field("from", totals.window.from);
  json.field("step", totals.step);
  json.field("unit", type.unit);
  json.column("values", values);
  return {};
}

}  // namespace

Answer store_route(const RouteCall& call) {
  JsonWriter json;
  json.object([&] {
    json.field("url", without_credentials(store_to_browse(call.workspace.invocation())));
  });
  return json_response(json.take());
}

Answer store_types_route(const RouteCall& call) { return store_job(call, write_types); }
Answer store_labels_route(const RouteCall& call) { return store_job(call, write_labels); }
Answer store_totals_route(const RouteCall& call) { return store_job(call, write_totals); }

Answer store_open_route(const RouteCall& call) {
  const std::string url = store_url_of(call);
  if (const Result<StoreUrl> parsed = StoreUrl::parse(url); !parsed) {
    return error_response(400, parsed.error().message);
  }
  LoadRequest request = later_request(call.workspace.invocation(), {url});
  // The base is only another window, so that it cannot lead the credentials to another server.
  if (const std::string_view from = call.parameters.text("base_from"); !from.empty()) {
    const Parameters window{
        {{"from", std::string(from)}, {"until", std::string(call.parameters.text("base_until"))}}};
    request.flags.diff_base = {url + parameter_separator(url) + window.encode()};
  }
  JsonWriter json;
  json.object([&] { json.field("id", call.workspace.open(std::move(request))); });
  return json_response(json.take());
}

}  // namespace profscope
