// The text of a script that a bundler or a compiler wrote. V8 places a function at its parameters,
// and a source map has the original name at the function's name, so it takes the text to join them.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profile/formats/read.h"
#include "profile/formats/v8/source_map.h"

namespace profscope {

// The source map that a script's last comment holds or names, or else the file SCRIPT.map.
std::optional<LocalFile> find_source_map(const LocalFile& script, const ReadOptions& options);

class GeneratedScript {
 public:
  explicit GeneratedScript(std::string_view text);

  // Whether V8 could have placed a function there. If not, it ran another version of the script.
  bool may_begin_function(ScriptPosition position) const;

  // What the source called the function that V8 knows by this name and position.
  std::string original_name(std::string_view name, ScriptPosition position,
                            const SourceMap& map) const;

 private:
  std::optional<size_t> offset_of(ScriptPosition position) const;
  ScriptPosition position_of(size_t offset) const;
  std::optional<size_t> find_name(std::string_view name, size_t function) const;

  std::string text_;  // a byte for each column; only ASCII is kept
  std::vector<size_t> line_starts_{0};
};

}  // namespace profscope
