#include "profile/query/names/nodes.h"

#include <fmt/core.h>

#include <utility>
#include <vector>

#include "profile/base/hash.h"
#include "profile/base/text.h"
#include "profile/query/options/granularity.h"

namespace profscope {
namespace {

struct NodeKey {
  StringId name{};
  StringId file{};
  StringId object{};
  uint64_t address = 0;
  int64_t line = 0;
  int64_t column = 0;
  int64_t start_line = 0;
  bool operator==(const NodeKey&) const = default;
};

class NodeBuilder {
 public:
  NodeBuilder(const Profile& profile, const Options& options, bool keep_objects,
              const PseudoNames& pseudo_names)
      : profile_(profile),
        options_(options),
        kept_(Granularity::of(options, "functions")),
        keep_objects_(keep_objects),
        pseudo_names_(pseudo_names),
        shown_files_(profile.strings.size(), kNone<StringId>),
        named_nodes_(profile.strings.size(), kNone<NodeId>),
        function_nodes_(profile.functions.size(), kNone<NodeId>) {
    table_.strings = profile.strings;
    table_.nodes.reserve(profile.functions.size());
  }

  NodeTable build(const Table<LocationId, uint8_t>& hidden) && {
    ListTable<LocationId, Frame>& frames = table_.frames;
    frames.items.reserve(profile_.lines.size());
    frames.offsets.resize(profile_.locations.size() + 1);
    table_.pairs.resize(profile_.locations.size());
    const Line* const lines = profile_.lines.data();
    size_t index = 0;
    for (const Location& location : profile_.locations) {
      const auto id = id_at<LocationId>(index++);
      if (hidden[id] == 0) add_frames(location, {lines + location.first_line, location.line_count});
      frames.offsets[index] = static_cast<uint32_t>(frames.items.size());
      table_.pairs[id] = FramePair(frames[id]);
    }
    return std::move(table_);
  }

 private:
  void add_frames(const Location& location, std::span<const Line> lines) {
    if (lines.empty()) {
      const NodeKey key{.object = object_of(location), .address = address_of(location)};
      table_.frames.items.emplace_back(intern(key, kNone<FunctionId>), false);
    } else if (!kept_.inlines) {
      lines = lines.last(1);
    }
    for (const Line& line : lines) {
      const NodeId known = function_nodes_[line.function];
      table_.frames.items.emplace_back(known != kNone<NodeId> ? known : node_of(location, line),
                                       &line != &lines.back());
    }
  }

  NodeId node_of(const Location& location, const Line& line) {
    if (const auto pseudo = pseudo_names_.find(line.function); pseudo != pseudo_names_.end()) {
      return intern({.name = pseudo->second}, line.function);
    }
    const Function& function = profile_.functions[line.function];
    NodeKey key{.name = kept_.function ? function.name : StringId::kEmpty,
                .file = kept_.file ? shown_file(function.file) : StringId::kEmpty,
                .address = address_of(location),
                .line = kept_.line ? line.line : 0,
                .column = kept_.column ? line.column : 0};
    const bool by_object = keep_objects_ || key.name == StringId::kEmpty;
    if (by_object) {
      key.object = object_of(location);
      key.start_line = function.start_line;
    }
    const NodeId node = intern(key, line.function);
    // Most lines then skip the hash table: their function alone decides.
    if (!by_object && !kept_.line) function_nodes_[line.function] = node;
    return node;
  }

  NodeId intern(const NodeKey& key, FunctionId function) {
    const auto add = [&] {
      return table_.nodes.add({profile_.text(key.name), table_.files[key.file],
                               profile_.text(key.object), key.address, key.line, key.column,
                               key.start_line, function});
    };
    if (key == NodeKey{.name = key.name}) {
      NodeId& known = named_nodes_[key.name];
      return known != kNone<NodeId> ? known : known = add();
    }
    const uint64_t hash = hash_fields(key.name, key.file, key.object, key.address, key.line,
                                      key.column, key.start_line);
    const auto add_key = [&] {
      keyed_nodes_.emplace_back(key, add());
      return static_cast<uint32_t>(keyed_nodes_.size() - 1);
    };
    const auto has_key = [&](uint32_t row) { return keyed_nodes_[row].first == key; };
    return keyed_nodes_[index_.find_or_add(hash, has_key, add_key)].second;
  }

  uint64_t address_of(const Location& location) const {
    return kept_.address ? location.address : 0;
  }

  StringId object_of(const Location& location) const {
    return location.mapping == kNone<MappingId> ? StringId::kEmpty
                                                : profile_.mappings[location.mapping].file;
  }

  StringId shown_file(StringId file) {
    if (shown_files_[file] == kNone<StringId>) {
      const std::string trimmed = trim_source_path(profile_.text(file), options_);
      shown_files_[file] = table_.files.intern(trimmed.empty() ? trimmed : clean_path(trimmed));
    }
    return shown_files_[file];
  }

  const Profile& profile_;
  const Options& options_;
  Granularity kept_;
  bool keep_objects_;
  const PseudoNames& pseudo_names_;
  Table<StringId, StringId> shown_files_;
  Table<StringId, NodeId> named_nodes_;  // those with nothing but a name
  Table<FunctionId, NodeId> function_nodes_;
  std::vector<std::pair<NodeKey, NodeId>> keyed_nodes_;
  HashIndex<uint32_t> index_;
  NodeTable table_;
};

// Empty entries stay, since they take part in trimming, as in pprof.
std::vector<std::string_view> folders_of(std::string_view list) {
  return list.empty() ? std::vector<std::string_view>() : split(list, ':');
}

}  // namespace

std::string Node::label() const {
  std::string text = address == 0 ? "" : fmt::format("{:016x}", address);
  const auto append = [&](std::string_view part) {
    if (!text.empty()) text += ' ';
    text += part;
  };
  if (!name.empty()) append(name);
  if (line != 0) {
    append(fmt::format("{}:{}", file, line));
    if (column != 0) text += fmt::format(":{}", column);
  } else if (!file.empty()) {
    append(file);
  } else if (name.empty()) {
    append(object.empty() ? "<unknown>" : fmt::format("[{}]", base_name(object)));
  }
  return text;
}

int Node::compare_label(const Node& other) const {
  const auto is_just_a_name = [](const Node& node) {
    return node.address == 0 && node.line == 0 && node.file.empty() && !node.name.empty();
  };
  return is_just_a_name(*this) && is_just_a_name(other) ? name.compare(other.name)
                                                        : label().compare(other.label());
}

NodeTable build_nodes(const Profile& profile, const Options& options, bool keep_objects,
                      const Table<LocationId, uint8_t>& hidden, const PseudoNames& pseudo_names) {
  return NodeBuilder(profile, options, keep_objects, pseudo_names).build(hidden);
}

std::string trim_source_path(std::string_view path, const Options& options) {
  if (options.trim_path.empty()) {
    // A source folder is taken to be a checkout of the folder with its name in the path.
    for (const std::string_view folder : folders_of(options.source_path)) {
      const std::string step = fmt::format("/{}/", folder.empty() ? "." : base_name(folder));
      if (const size_t at = path.find(step); at != std::string_view::npos) {
        return std::string(path.substr(at + step.size()));
      }
    }
  }
  std::vector<std::string_view> prefixes = folders_of(options.trim_path);
  prefixes.insert(prefixes.end(), {"/proc/self/cwd/.", "/proc/self/cwd"});
  for (std::string_view prefix : prefixes) {
    consume_suffix(prefix, "/");
    std::string_view rest = path;
    if (consume_prefix(rest, prefix) && consume_prefix(rest, "/")) return std::string(rest);
  }
  return std::string(path);
}

}  // namespace profscope
