// Valgrind's massif: snapshots of the heap's size. Some have a tree, which leads from the
// allocation functions to their callers:
//   n1: 4000 (heap allocation functions) malloc/new/new[], --alloc-fns, etc.
//    n0: 4000 0x109291: main (app.c:10)
#include <algorithm>
#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "profile/base/text.h"
#include "profile/formats/checks.h"
#include "profile/formats/native_frames.h"
#include "profile/formats/readers.h"
#include "profile/formats/skipped_records.h"
#include "profile/formats/text/lines.h"
#include "profile/formats/text/scanner.h"
#include "profile/formats/text/text_cache.h"

namespace profscope {
namespace {

class MassifReader {
 public:
  MassifReader(Input& input, const ReadOptions& options)
      : lines_(input, options.limits), budget_(options.limits), skipped_(options) {
    builder_.add_sample_type({"heap", "bytes", true});
  }

  Result<Profile> read() && {
    Profile& profile = builder_.profile();
    TRY(read_lines(lines_, profile, [&](std::string_view line) { return add_line(line); }));
    if (!snapshots_.empty() && !snapshots_.back().is_whole) {
      snapshots_.pop_back();
      profile.notes.emplace_back("the file is cut off; its last snapshot is left out");
    }
    for (const Snapshot& snapshot : snapshots_) {
      if (snapshot.is_whole) continue;
      skipped_.add(fail("line {}: this snapshot lacks a part, and is left out", snapshot.line));
    }
    std::erase_if(snapshots_, [](const Snapshot& snapshot) { return !snapshot.is_whole; });
    TRY(skipped_.report(lines_.line_number(), profile));
    if (snapshots_.empty()) return fail("it has no whole snapshot");
    add_readings();
    add_censuses();
    return std::move(builder_).finish();
  }

 private:
  static constexpr int64_t kMissing = -1;

  struct Snapshot {
    int64_t line = 0;
    int64_t time = kMissing;
    int64_t heap = kMissing;
    int64_t overhead = 0;
    int64_t stacks = 0;
    bool expects_tree = false;
    bool is_whole = false;
    std::vector<std::pair<StackId, int64_t>> samples{};
  };
  // A node of the tree that has children yet to come.
  struct Branch {
    int64_t children;
    int64_t bytes;  // those that no child has claimed
  };

  Status add_line(std::string_view line) {
    if (is_blank_or_comment(line)) return {};
    const size_t indent = line.find_first_not_of(' ');
    line = trim(line);
    if (consume_prefix(line, "desc:")) return {};
    if (consume_prefix(line, "time_unit:")) return set_time_unit(trim(line));
    if (consume_prefix(line, "cmd:")) {
      if (!snapshots_.empty()) return fail("a second profile begins; name each as a source");
      frames_.set_command(line);
    } else if (line.starts_with("snapshot=")) {
      snapshots_.push_back({.line = lines_.line_number()});
      branches_.clear();
      stack_.clear();
    } else if (snapshots_.empty() || !set_field(line, snapshots_.back())) {
      return add_node(line, indent);
    }
    return {};
  }

  Status set_time_unit(std::string_view unit) {
    if (unit != "ms" && unit != "i" && unit != "B") return unexpected_line("ms, i or B", unit);
    time_scale_ = unit == "ms" ? 1'000'000 : 1;
    if (unit == "ms") return {};
    builder_.profile().notes.push_back(fmt::format(
        "time is in {}, each shown as a nanosecond; massif's --time-unit=ms records real time",
        unit == "i" ? "instructions" : "bytes allocated and freed"));
    return {};
  }

  bool set_field(std::string_view line, Snapshot& snapshot) const {
    if (snapshot.is_whole || snapshot.expects_tree) return false;
    if (consume_prefix(line, "heap_tree=")) {
      if (snapshot.time == kMissing || snapshot.heap == kMissing) return false;
      snapshot.is_whole = line == "empty";
      snapshot.expects_tree = line == "detailed" || line == "peak";
      return snapshot.is_whole || snapshot.expects_tree;
    }
    const int64_t scale = line.starts_with("time=") ? time_scale_ : 1;
    int64_t* const field = consume_prefix(line, "time=")               ? &snapshot.time
                           : consume_prefix(line, "mem_heap_B=")       ? &snapshot.heap
                           : consume_prefix(line, "mem_heap_extra_B=") ? &snapshot.overhead
                           : consume_prefix(line, "mem_stacks_B=")     ? &snapshot.stacks
                                                                       : nullptr;
    const std::optional<int64_t> value = parse_int(line);
    if (field == nullptr || !value || *value < 0 || *value > INT64_MAX / 4 / scale) return false;
    *field = *value * scale;
    return true;
  }

  // The counts of children give the tree its shape, so it survives the loss of its indentation.
  // Where that is there, it shows a line that was lost.
  Status add_node(std::string_view line, size_t indent) {
    Scanner scan(line);
    Branch node{};
    if (snapshots_.empty() || !snapshots_.back().expects_tree || !scan.literal("n") ||
        !scan.number(node.children) || !scan.literal(":") || !scan.number(node.bytes) ||
        node.children < 0 || node.bytes < 0 || scan.at_end()) {
      return skipped_.add_line(lines_, unexpected_line("a part of a snapshot", line));
    }
    Snapshot& snapshot = snapshots_.back();
    const bool is_root = branches_.empty();
    if (is_root) root_indent_ = indent;
    if ((is_root ? node.bytes != snapshot.heap : node.bytes > branches_.back().bytes) ||
        (indent != root_indent_ && indent != root_indent_ + branches_.size())) {
      snapshot.expects_tree = false;
      return skipped_.add_line(lines_, fail("it does not fit in its snapshot's tree"));
    }
    if (!is_root) {
      --branches_.back().children;
      branches_.back().bytes -= node.bytes;
      stack_.push_back(
          locations_.get(scan.rest(), [&](std::string_view text) { return frame(text); }));
    }
    for (branches_.push_back(node); branches_.back().children == 0; stack_.pop_back()) {
      if (branches_.back().bytes > 0) {
        TRY(budget_.spend(stack_.size()));
        snapshot.samples.emplace_back(builder_.stack(stack_), branches_.back().bytes);
      }
      branches_.pop_back();
      if (branches_.empty()) break;
    }
    snapshot.is_whole = branches_.empty();
    snapshot.expects_tree = !snapshot.is_whole;
    return {};
  }

  // "0x109291: main (app.c:10)" or "0x48F97B9: ??? (in /usr/lib/libstdc++.so.6)".
  LocationId frame(std::string_view text) {
    if (text.starts_with("in ") && contains(text, "threshold")) {
      return builder_.frame("(below threshold)");
    }
    Scanner scan(text);
    if (uint64_t address = 0; scan.hex(address) && scan.literal(":")) text = scan.rest();
    MappingId binary = kNone<MappingId>;
    std::string_view file;
    int64_t number = 0;
    if (const size_t bracket = find_last_group(text); bracket != std::string_view::npos) {
      std::string_view place = text.substr(bracket + 1, text.size() - bracket - 2);
      if (consume_prefix(place, "in ") || consume_prefix(place, "within ")) {
        binary = frames_.binary(builder_.string(place));
        text = trim(text.substr(0, bracket));
      } else if (take_line_number(place, number)) {
        file = place;
        text = trim(text.substr(0, bracket));
      }
    }
    const StringId name = builder_.string(text);
    const Line line{frames_.function(name, builder_.string(file), binary), number};
    return builder_.location(binary, 0, {&line, 1});
  }

  void add_readings() {
    const StringId bytes = builder_.string("bytes");
    const bool has_stacks = std::ranges::max(snapshots_, {}, &Snapshot::stacks).stacks > 0;
    for (const Snapshot& snapshot : snapshots_) {
      const auto add = [&](std::string_view name, int64_t value) {
        builder_.add_reading({snapshot.time, value, builder_.string(name), bytes});
      };
      add("heap size", snapshot.heap + snapshot.overhead);
      add("live bytes", snapshot.heap);
      if (has_stacks) add("stacks", snapshot.stacks);
    }
  }

  // A snapshot with no tree would be a hole in every band, so it is a census only if none has one.
  void add_censuses() {
    const auto has_tree = [](const Snapshot& snapshot) { return !snapshot.samples.empty(); };
    const bool has_trees = std::ranges::any_of(snapshots_, has_tree);
    int64_t largest = 0;
    int64_t largest_census = 0;
    for (Snapshot& snapshot : snapshots_) {
      largest = std::max(largest, snapshot.heap);
      if (snapshot.heap > 0 && !has_tree(snapshot)) {
        if (has_trees) continue;
        snapshot.samples.emplace_back(builder_.stack(std::array{builder_.frame("(no stacks)")}),
                                      snapshot.heap);
      }
      largest_census = std::max(largest_census, snapshot.heap);
      const int64_t time = builder_.add_census(snapshot.time);
      for (const auto& [stack, bytes] : snapshot.samples) {
        builder_.add_sample({.stack = stack, .time = time}, std::array{bytes});
      }
    }
    // Massif itself finds the peak only to within 1%.
    if (largest - largest_census > largest / 100) {
      builder_.profile().notes.push_back(fmt::format(
          "the largest snapshot, of {} bytes, has no stacks; massif's --detailed-freq=1 records "
          "them for all",
          largest));
    }
  }

  LineReader lines_;
  StackBudget budget_;
  SkippedRecords skipped_;
  ProfileBuilder builder_;
  NativeFrames frames_{builder_};
  TextCache<LocationId> locations_;
  int64_t time_scale_ = 1;
  std::vector<Snapshot> snapshots_;
  size_t root_indent_ = 0;
  std::vector<Branch> branches_;
  std::vector<LocationId> stack_;  // the frames of the branches, but for the root
};

}  // namespace

bool is_massif(std::string_view head) {
  return contains(head, "\ntime_unit:") &&
         (head.starts_with("desc:") || contains(head, "\nsnapshot="));
}

Result<Profile> read_massif(Input& input, const ReadOptions& options) {
  return MassifReader(input, options).read();
}

}  // namespace profscope
