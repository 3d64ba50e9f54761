// V8's call frames, as functions: in their original sources where a source map is found, and with
// names that keep them apart.
#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string>

#include "profile/formats/json/document.h"
#include "profile/formats/v8/source_map.h"
#include "profile/model/builder.h"

namespace profscope {

enum class V8FrameId : uint32_t {};

// A line or column as a file gives it, counted from `first`.
int32_t v8_position(const json::Value* number, int64_t first);

class V8Functions {
 public:
  V8Functions(ProfileBuilder& builder, const ReadOptions& options)
      : builder_(builder), options_(options) {}

  // `first` is the number that the file gives a script's first line and column.
  V8FrameId add(const json::Value& call_frame, int64_t first);
  // Whether it is V8's "(root)", which is no function.
  bool is_root(V8FrameId id) const { return strings_[frames_[id].written.name] == "(root)"; }

  // Call it once, after the last add() and before location().
  void finish();

  // The line of a position in the function. If that is not known, the line of its declaration.
  LocationId location(V8FrameId id, ScriptPosition position = {});

 private:
  struct Declaration {
    StringId name{};  // empty if anonymous
    StringId file{};
    ScriptPosition position;
    bool operator==(const Declaration&) const = default;
  };
  struct Frame {
    Declaration written;
    Declaration original;
    const SourceMap* map = nullptr;  // if `original` came from one
    int32_t source = -1;             // in that map
    FunctionId function{};
  };

  void apply_source_map(std::string_view script_url, std::span<const V8FrameId> ids);
  void add_functions();
  int32_t original_line(const Frame& frame, ScriptPosition position) const;

  ProfileBuilder& builder_;
  const ReadOptions& options_;
  StringTable strings_;
  Table<V8FrameId, Frame> frames_;
  HashIndex<V8FrameId> index_;
  std::deque<SourceMap> maps_;
};

}  // namespace profscope
