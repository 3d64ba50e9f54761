// HTTP messages as plain data, so that only the listener needs Boost.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "profile/base/result.h"

namespace profscope {

using Headers = std::vector<std::pair<std::string, std::string>>;

struct Request {
  std::string method;
  std::string path;
  std::string query;  // still encoded
  Headers headers;    // names in lower case
  std::string body;
  std::chrono::steady_clock::time_point arrival;

  // "" if there is none.
  std::string_view header(std::string_view name) const;
  bool is_read_only() const { return method == "GET" || method == "HEAD"; }
  bool has_waited(std::chrono::milliseconds time) const {
    return std::chrono::steady_clock::now() - arrival >= time;
  }
};

struct Response {
  int status = 200;
  std::string body{};
  Headers headers{};
};

Response content_response(std::string_view type, std::string body);
Response json_response(std::string json);
Response json_response(Result<std::string> json);  // an error is a 400
Response error_response(int status, std::string_view message);

// An answer that takes time, and so is worked out on another thread.
struct Job {
  std::function<Response(const std::atomic<bool>& client_left)> run;
  bool is_slow = false;  // it may take minutes, so it must not hold up queries
};

// No answer yet: ask again after HttpListener::wake(), or in a second.
struct NotYet {};

using Answer = std::variant<Response, Job, NotYet>;

struct BodyLimit {
  int64_t size = 0;
  std::string_view flag;
};

// Called on the I/O thread, so it must not block.
class RequestHandler {
 public:
  virtual ~RequestHandler() = default;
  // Before the body is read: how large it may be, or a refusal.
  virtual std::variant<BodyLimit, Response> admit(const Request& head) = 0;
  // The request outlives the job.
  virtual Answer answer(Request& request) = 0;
};

}  // namespace profscope
