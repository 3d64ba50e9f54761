#include "server/http/message.h"

#include <string>
#include <utility>

#include "profile/base/json_writer.h"

namespace profscope {

std::string_view Request::header(std::string_view name) const {
  for (const auto& [key, value] : headers) {
    if (key == name) return value;
  }
  return {};
}

Response content_response(std::string_view type, std::string body) {
  return {.body = std::move(body),
          .headers = {{"Content-Type", std::string(type)},
                      {"Cache-Control", "no-cache"},
                      {"X-Content-Type-Options", "nosniff"},
                      {"Cross-Origin-Resource-Policy", "same-origin"}}};
}

Response json_response(std::string json) {
  return content_response("application/json", std::move(json));
}

Response json_response(Result<std::string> json) {
  return json ? json_response(*std::move(json)) : error_response(400, json.error().message);
}

Response error_response(int status, std::string_view message) {
  JsonWriter json;
  json.object([&] { json.field("error", message); });
  Response response = json_response(json.take());
  response.status = status;
  return response;
}

}  // namespace profscope
