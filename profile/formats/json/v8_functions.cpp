#include "profile/formats/json/v8_functions.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <tuple>

#include "profile/base/text.h"

namespace profscope {
namespace {

// Only minified code has such lines.
constexpr int64_t kMinifiedColumn = 200;

// -1 if it has none. Converters from other profilers write it as a string.
int64_t v8_position(const json::Value& frame, std::string_view key) {
  const json::Value* const value = json::find(frame, key);
  if (value == nullptr || !value->is_string()) return json::rounded(json::number(frame, key, -1));
  return std::clamp<int64_t>(parse_int(json::text(frame, key)).value_or(-1), -1, INT32_MAX);
}

// Any other URL stays as it is.
std::string path_of_file_url(std::string_view url) {
  if (!consume_prefix(url, "file://")) return std::string(url);
  if (url.starts_with("localhost/")) consume_prefix(url, "localhost");
  url = url.substr(0, url.find_first_of("?#"));
  if (url.size() > 3 && url[0] == '/' && url[2] == ':') url.remove_prefix(1);  // "/C:/app.js"
  std::string path;
  for (size_t at = 0; at < url.size(); ++at) {
    const bool is_escape = url[at] == '%' && at + 2 < url.size();
    const auto byte = is_escape ? parse_uint(url.substr(at + 1, 2), 16) : std::nullopt;
    path += byte ? static_cast<char>(*byte) : url[at];
    if (byte) at += 2;
  }
  return path;
}

// Reports group by name, so an anonymous function is named by its place, and so are namesakes on
// one line.
std::string v8_function_name(const V8Frame& frame, bool shares_line) {
  const bool is_anonymous = frame.name.empty();
  if (!is_anonymous && (!shares_line || frame.file.empty())) return std::string(frame.name);
  if (frame.file.empty()) return "(anonymous)";
  std::string place = fmt::format("{}:{}", base_name(frame.file), frame.line);
  // In minified code, the name should not depend on which neighbours happened to be sampled.
  if (shares_line || frame.column > kMinifiedColumn) place += fmt::format(":{}", frame.column);
  return is_anonymous ? fmt::format("(anonymous {})", place)
                      : fmt::format("{} ({})", frame.name, place);
}

}  // namespace

V8Frame read_v8_frame(const json::Value& frame, int64_t first) {
  const auto from_one = [&](std::string_view key) {
    return std::max<int64_t>(0, v8_position(frame, key) + 1 - first);
  };
  return {json::text(frame, "functionName"), path_of_file_url(json::text(frame, "url")),
          from_one("lineNumber"), from_one("columnNumber")};
}

std::vector<FunctionId> add_v8_functions(std::span<const V8Frame> frames, ProfileBuilder& builder) {
  std::map<std::tuple<int64_t, std::string_view, std::string_view>, std::set<int64_t>> columns;
  for (const V8Frame& frame : frames) {
    columns[{frame.line, frame.name, frame.file}].insert(frame.column);
  }
  std::vector<FunctionId> functions;
  functions.reserve(frames.size());
  for (const V8Frame& frame : frames) {
    const bool shares_line = columns[{frame.line, frame.name, frame.file}].size() > 1;
    functions.push_back(
        builder.function(v8_function_name(frame, shares_line), frame.file, frame.line));
  }
  return functions;
}

}  // namespace profscope
