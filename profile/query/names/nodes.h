// Nodes: what a location's lines count as at the chosen granularity.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

#include "profile/base/table.h"
#include "profile/model/profile.h"
#include "profile/query/options/options.h"

namespace profscope {

enum class NodeId : uint32_t {};

// The fields that the granularity merges are empty or 0. The text lives in the selection.
struct Node {
  std::string_view name;
  std::string_view file;    // cleaned and trimmed
  std::string_view object;  // the binary: set where there is no name, or objects were asked for
  uint64_t address = 0;
  int64_t line = 0;
  int64_t column = 0;
  int64_t start_line = 0;                   // set together with `object`
  FunctionId function = kNone<FunctionId>;  // one of the records behind it, if it has any

  // As reports print it: "main.parse", "main.parse parse.go:12", "[libc.so.6]".
  std::string label() const;
  int compare_label(const Node& other) const;  // as label().compare(other.label())
};

class Frame {
 public:
  Frame() = default;
  Frame(NodeId node, bool inlined) : bits_(index_of(node) << 1 | static_cast<uint32_t>(inlined)) {}
  NodeId node() const { return id_at<NodeId>(bits_ >> 1); }
  // Whether it was inlined into its caller.
  bool inlined() const { return (bits_ & 1) != 0; }

  // With another frame of the same node: this stays inlined only if that is too.
  void meet(Frame other) { bits_ &= other.bits_; }

  uint32_t bits() const { return bits_; }
  static Frame of_bits(uint32_t bits) { return {id_at<NodeId>(bits >> 1), (bits & 1) != 0}; }

 private:
  uint32_t bits_;
};

// The frames of a location that has at most two, which is nearly any, in one word.
class FramePair {
 public:
  static constexpr size_t kMore = 3;

  FramePair() = default;
  explicit FramePair(std::span<const Frame> frames) {
    if (frames.empty()) return;
    const uint64_t second = frames.back().bits();
    const bool fits = frames.size() <= 2 && second < 1U << 30;
    bits_ = frames.front().bits() | second << 32 | uint64_t{fits ? frames.size() : kMore} << 62;
  }

  size_t count() const { return bits_ >> 62; }
  Frame first() const { return Frame::of_bits(static_cast<uint32_t>(bits_)); }
  Frame second() const { return Frame::of_bits(static_cast<uint32_t>(bits_ << 2 >> 34)); }

 private:
  uint64_t bits_ = 0;
};

struct NodeTable {
  Table<NodeId, Node> nodes;
  ListTable<LocationId, Frame> frames;  // leaf first; none for a hidden location
  Table<LocationId, FramePair> pairs;   // the same, with one cache miss in place of two
  StringTable files;                    // as the nodes show them
  StringTable strings;                  // the profile's, which hold the nodes' other text

  size_t bytes() const { return nodes.bytes() + frames.bytes() + pairs.bytes(); }
};

// The functions that no program ran, such as label values. Each has this name at any granularity.
using PseudoNames = std::unordered_map<FunctionId, StringId>;

NodeTable build_nodes(const Profile& profile, const Options& options, bool keep_objects,
                      const Table<LocationId, uint8_t>& hidden, const PseudoNames& pseudo_names);

// `path` as pprof shows it under -trim_path and -source_path.
std::string trim_source_path(std::string_view path, const Options& options);

}  // namespace profscope
