// The pages and their assets. Every URL in them is relative, so they work under a sub-path.
#include <string>

#include "profile/base/hash.h"
#include "profile/base/text.h"
#include "server/assets.h"
#include "server/export/document.h"
#include "server/http/routes.h"

namespace profscope {
namespace {

constexpr std::string_view kServedPolicy =
    "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; worker-src 'self' blob:; "
    "style-src 'self'; img-src 'self' blob: data:; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'self'";

Response redirect_with_query(std::string_view path, const RouteCall& call) {
  const std::string query = call.parameters.encode();
  const std::string location = std::string(path) + (query.empty() ? "" : "?" + query);
  return {.status = 307, .headers = {{"Location", location}}};
}

}  // namespace

Answer first_screen_route(const RouteCall& call) {
  const Result<SharedVersion> version = call.workspace.find(call.parameters.text("profile"));
  const bool is_series = version && *version && !(*version)->loaded.profile->censuses.empty();
  const std::string_view view = is_series ? "heap" : "flamegraph";
  const std::string_view folder = call.request.path == "/ui/" ? "" : "ui/";
  return redirect_with_query(fmt::format("{}{}", folder, view), call);
}

Answer old_flamegraph_route(const RouteCall& call) {
  return redirect_with_query("flamegraph", call);
}

Answer shell_route(const RouteCall&) {
  Response response = content_response(
      "text/html; charset=utf-8",
      html_document("profscope",
                    "<link rel=\"stylesheet\" href=\"../static/app.css\">\n"
                    "<script type=\"module\" src=\"../static/app.js\"></script>\n"));
  response.headers.emplace_back("Content-Security-Policy", kServedPolicy);
  response.headers.emplace_back("Referrer-Policy", "same-origin");
  return response;
}

Answer asset_route(const RouteCall& call) {
  const Asset* asset = find_asset(fmt::format("web/{}", call.name));
  if (asset == nullptr) return error_response(404, "there is no asset " + quote(call.name));
  const std::string tag = fmt::format("\"{:x}\"", hash_text(asset->content));
  if (call.request.header("if-none-match") == tag) {
    return Response{.status = 304, .headers = {{"ETag", tag}}};
  }
  Response response = content_response(
      call.name.ends_with(".css") ? "text/css; charset=utf-8" : "text/javascript; charset=utf-8",
      std::string(asset->content));
  response.headers.emplace_back("ETag", tag);
  return response;
}

}  // namespace profscope
