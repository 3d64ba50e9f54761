#include "profile/formats/v8/functions.h"

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

#include "profile/base/text.h"
#include "profile/formats/v8/generated_script.h"

namespace profscope {
namespace {

// Only minified code has such lines.
constexpr int32_t kMinifiedColumn = 200;

// The file's name with so many of its folders.
std::string_view end_of_path(std::string_view path, int folders) {
  size_t slash = path.size();
  for (int part = 0; part <= folders; ++part) {
    slash = path.substr(0, slash).rfind('/');
    if (slash == std::string_view::npos) return path;
  }
  return path.substr(slash + 1);
}

// How many folders it takes to tell the files apart.
int telling_folders(const std::set<std::string_view>& files) {
  constexpr int kMostFolders = 8;
  for (int folders = 0; folders <= kMostFolders; ++folders) {
    std::set<std::string_view> ends;
    for (const std::string_view file : files) ends.insert(end_of_path(file, folders));
    if (ends.size() == files.size()) return folders;
  }
  return INT32_MAX;
}

// Reports group by name, so an anonymous function is named by its place, and so are namesakes on
// one line.
std::string name_with_place(std::string_view name, std::string_view file, ScriptPosition position,
                            bool shares_line) {
  std::string place = fmt::format("{}:{}", file, position.line + 1);
  // In minified code, the name should not depend on which neighbours happened to be sampled.
  if (shares_line || position.column >= kMinifiedColumn) {
    place += fmt::format(":{}", position.column + 1);
  }
  return name.empty() ? fmt::format("(anonymous {})", place) : fmt::format("{} ({})", name, place);
}

}  // namespace

int32_t v8_position(const json::Value* number, int64_t first) {
  if (number == nullptr) return -1;
  // Converters from other profilers write a string, which may be no number.
  if (number->is_string() && !json::as_number(*number)) return -1;
  const int64_t position = json::rounded(json::number(*number)) - first;
  return static_cast<int32_t>(std::clamp<int64_t>(position, -1, INT32_MAX - 1));
}

V8FrameId V8Functions::add(const json::Value& call_frame, int64_t first) {
  const Declaration written{strings_.intern(json::text(call_frame, "functionName")),
                            strings_.intern(path_of_file_url(json::text(call_frame, "url"))),
                            {v8_position(json::find(call_frame, "lineNumber"), first),
                             v8_position(json::find(call_frame, "columnNumber"), first)}};
  return index_.find_or_add(
      hash_fields(written.name, written.file, written.position.line, written.position.column),
      [&](V8FrameId id) { return frames_[id].written == written; },
      [&] {
        return frames_.add({written, written});
      });
}

void V8Functions::finish() {
  if (options_.read_script) {
    std::map<StringId, std::vector<V8FrameId>> scripts;
    for (const V8FrameId id : frames_.ids()) {
      const Declaration& written = frames_[id].written;
      // A script's own top level is at its start, and in a bundle it is of no one source.
      if (written.position > ScriptPosition{0, 0} && written.position.column >= 0) {
        scripts[written.file].push_back(id);
      }
    }
    for (const auto& [url, ids] : scripts) apply_source_map(strings_[url], ids);
  }
  add_functions();
}

void V8Functions::apply_source_map(std::string_view script_url, std::span<const V8FrameId> ids) {
  const std::optional<LocalFile> file = options_.read_script(script_url);
  const std::optional<LocalFile> map_file = file ? find_source_map(*file, options_) : std::nullopt;
  if (!map_file) return;
  const auto give_up = [&](std::string_view cause) {
    builder_.profile().notes.push_back(
        fmt::format("the source map in {} is not used: {}", map_file->path, cause));
  };
  const GeneratedScript script(file->text);
  for (const V8FrameId id : ids) {
    const auto& [name, url, position] = frames_[id].written;
    // V8 makes up functions such as <static_initializer>, which begin anywhere.
    if (strings_[name].starts_with('<') || script.may_begin_function(position)) continue;
    return give_up(fmt::format("{} is not the script that ran, which had a function at {}:{}",
                               base_name(file->path), position.line + 1, position.column + 1));
  }
  Result<SourceMap> parsed = SourceMap::parse(map_file->text, map_file->path, options_.limits);
  if (!parsed) return give_up(parsed.error().message);

  SourceMap& map = maps_.emplace_back(*std::move(parsed));
  for (const V8FrameId id : ids) {
    Frame& frame = frames_[id];
    const SourceMap::Segment* const segment = map.find(frame.written.position);
    if (segment == nullptr) continue;
    SourceMap::Source& source = map.sources[segment->source];
    const std::string name =
        script.original_name(strings_[frame.written.name], frame.written.position, map);
    frame.original = {strings_.intern(name), strings_.intern(source.path), segment->original};
    frame.map = &map;
    frame.source = segment->source;
    if (std::optional<std::string> text = std::exchange(source.text, {})) {
      builder_.profile().embedded_sources.emplace(
          source.path,
          std::make_shared<EmbeddedSource>(EmbeddedSource{map_file->path, *std::move(text)}));
    }
  }
}

void V8Functions::add_functions() {
  // The functions that one name and one line number do not tell apart.
  struct Namesakes {
    std::map<StringId, std::set<int32_t>> columns;  // by file
    std::set<std::string_view> files;
    int folders = 0;
  };
  std::map<std::tuple<StringId, std::string_view, int32_t>, Namesakes> groups;
  const auto group_of = [&](const Declaration& declared) -> Namesakes& {
    return groups[{declared.name, base_name(strings_[declared.file]), declared.position.line}];
  };
  for (const Frame& frame : frames_) {
    Namesakes& group = group_of(frame.original);
    group.columns[frame.original.file].insert(frame.original.position.column);
    group.files.insert(strings_[frame.original.file]);
  }
  for (auto& [key, group] : groups) group.folders = telling_folders(group.files);

  for (Frame& frame : frames_) {
    const Declaration& declared = frame.original;
    Namesakes& group = group_of(declared);
    const bool shares_line = group.columns[declared.file].size() > 1;
    const std::string_view file = strings_[declared.file];
    std::string name(strings_[declared.name]);
    if (!file.empty() && (name.empty() || shares_line)) {
      name =
          name_with_place(name, end_of_path(file, group.folders), declared.position, shares_line);
    }
    frame.function =
        builder_.function(name.empty() ? "(anonymous)" : name, file, declared.position.line + 1);
  }
}

LocationId V8Functions::location(V8FrameId id, ScriptPosition position) {
  const Frame& frame = frames_[id];
  // A line above the declaration is of an inlined function, perhaps in another file.
  const int32_t line = std::max(original_line(frame, position), frame.original.position.line);
  return builder_.location(kNone<MappingId>, 0, std::array{Line{frame.function, line + 1}});
}

// Negative if unknown.
int32_t V8Functions::original_line(const Frame& frame, ScriptPosition position) const {
  // A built-in has no file, but has ticks on its caller's lines.
  if (frame.written.file == StringId::kEmpty) return -1;
  if (frame.map == nullptr) return position.line;
  if (position.column < 0) {
    // With no column, only a line that holds about one statement says where a sample was.
    const std::span<const SourceMap::Segment> segments = frame.map->on_line(position.line);
    if (segments.empty() || segments.back().generated.column >= kMinifiedColumn) return -1;
    position = segments.front().generated;
  }
  const SourceMap::Segment* const segment = frame.map->find(position);
  return segment != nullptr && segment->source == frame.source ? segment->original.line : -1;
}

}  // namespace profscope
