#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "profile/formats/ghc/scheduler.h"
#include "profile/formats/ghc/span_samples.h"
#include "profile/formats/read.h"
#include "profile/model/builder.h"
#include "profile/model/census_window.h"

namespace profscope {

// Pairs the user events that start and stop a span. Spans nest within a thread, but may also
// overlap, or stop on another thread.
class SpanTracker {
 public:
  explicit SpanTracker(const ReadOptions& options)
      : start_prefix_(options.span_start), stop_prefix_(options.span_stop) {}

  // In order of time.
  void read(ProfileBuilder& builder, const Scheduler& scheduler, uint16_t capability,
            const Marker& event);
  void forget_thread(uint32_t thread);
  // Ends the spans that are still open. Only in a log that is over are they worth a note.
  void close(ProfileBuilder& builder, const Scheduler& scheduler, int64_t time, bool is_over);
  // Call before the builder's IDs change.
  void flush(ProfileBuilder& builder) { samples_.flush(builder); }
  void translate(Importer& copy);

  bool has_compiler_phases() const { return has_compiler_phases_; }

 private:
  // A thread's number; or, where the log does not say which thread ran, a capability's.
  using Owner = int64_t;

  // What a message's text means.
  struct Edge {
    bool is_start = false;
    StringId key{};  // what a start and its stop have in common: "Simplifier [Main]"
    StringId name{};
    StringId module{};
    std::optional<int64_t> sort_index;
    LocationId frame{};
  };
  struct OpenSpan {
    Edge edge;
    int64_t start = 0;
    LabelSetId labels{};
    uint64_t crossed_lanes = 0;  // bits: lanes with a span that ended inside it but began before
  };
  struct Nest {
    std::vector<OpenSpan> open;  // outermost first
    int64_t since = 0;           // the last change to `open`
    std::vector<TrackId> lanes;
    std::optional<LabelSetId> plain_labels;  // of its spans with no module or sort index
    std::optional<Marker> unpaired;          // the last edge, unless it was seen as both kinds
  };
  struct Unmatched {
    int64_t count = 0;
    std::vector<std::string> examples;
    void add(std::string_view name);
    std::string note(std::string_view what) const;
  };

  std::optional<Edge> parse(ProfileBuilder& builder, std::string_view text);
  const Edge* edge_of(ProfileBuilder& builder, StringId text);
  void start(ProfileBuilder& builder, Owner owner, const Edge& edge, int64_t time);
  static LabelSetId labels_of(ProfileBuilder& builder, Owner owner, const Edge& edge);
  std::optional<std::pair<Owner, size_t>> find_open(Owner owner, const Edge& edge);
  void stop(ProfileBuilder& builder, const Scheduler& scheduler, Owner owner, size_t depth,
            StringId name, int64_t time);
  void count_time(ProfileBuilder& builder, Nest& nest, int64_t time);
  std::span<const LocationId> stack_of(ProfileBuilder& builder, std::span<const OpenSpan> open);
  void count_time_outside(ProfileBuilder& builder, int64_t time);

  std::string start_prefix_;
  std::string stop_prefix_;
  std::unordered_map<StringId, Edge> edges_;
  std::map<Owner, Nest> nests_;
  std::map<std::pair<StringId, Owner>, int> open_counts_;  // by key
  int64_t outside_since_ = 0;
  SpanSamples samples_;
  std::vector<LocationId> stack_;
  Unmatched stray_stops_;
  size_t frame_allowance_ = size_t{1} << 24;   // frames of deep stacks
  size_t search_allowance_ = size_t{1} << 26;  // steps from a STOP out to its START
  bool has_short_stacks_ = false;
  bool has_lost_stops_ = false;
  bool has_compiler_phases_ = false;
};

}  // namespace profscope
