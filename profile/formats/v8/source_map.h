// A JavaScript source map: where each piece of a generated script came from.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profile/formats/json/document.h"

namespace profscope {

// Both count from 0, and columns count UTF-16 code units. Negative if unknown.
struct ScriptPosition {
  int32_t line = -1;
  int32_t column = -1;
  auto operator<=>(const ScriptPosition&) const = default;  // NOLINT(modernize-use-nullptr)
};

class SourceMap {
 public:
  struct Source {
    std::string path;
    std::optional<std::string> text;
  };
  // It lasts until the next one on its line.
  struct Segment {
    ScriptPosition generated;
    ScriptPosition original;
    int32_t source = -1;  // negative for code that has none
    int32_t name = -1;
  };

  // The paths of sources are resolved against `path`, which is the map's own.
  static Result<SourceMap> parse(std::string_view text, std::string_view path, Limits limits);

  // Null if the position has no source.
  const Segment* find(ScriptPosition generated) const;
  std::span<const Segment> on_line(int32_t line) const;

  std::vector<Source> sources;
  std::vector<std::string> names;

 private:
  void add_section(const json::Value& map, std::string_view path, ScriptPosition offset);

  std::vector<Segment> segments_;  // in the generated order
};

// A file:// URL as a path. Any other URL stays as it is.
std::string path_of_file_url(std::string_view url);
// The path or URL that `reference` means in the file `base`.
std::string resolve_script_url(std::string_view reference, std::string_view base);

}  // namespace profscope
