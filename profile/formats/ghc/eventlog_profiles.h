#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "profile/formats/ghc/bands.h"
#include "profile/formats/ghc/eventlog_decoder.h"
#include "profile/formats/text/text_cache.h"
#include "profile/model/builder.h"

namespace profscope {

// The heap censuses and cost-centre ticks of an eventlog. GHC logs them from one buffer, so the
// file's order is their order in time.
class EventlogProfiles {
 public:
  explicit EventlogProfiles(ProfileBuilder& builder) : builder_(builder) {}

  // Ignores the events that are not its own.
  Status read(const LogEvent& event, EventFields& fields);
  // Before GHC 8.10 no event ends a census, but the next census or the end of the log does.
  void end_census();
  bool is_in_census() const { return census_time_.has_value(); }
  // Call when the builder's IDs have changed.
  void forget_ids();

  // The sample type to show first, or null if there is neither kind of data.
  const SampleType* best_type() const;

 private:
  struct CostCentre {
    std::string name;
    std::string span;
    LocationId frame = kNone<LocationId>;
  };
  struct CensusRow {
    int64_t bytes = 0;
    bool is_stack = false;
    std::string band;  // a name, or the cost centres as they were logged
  };

  void begin_census(int64_t time);
  Status read_census_row(EventFields& fields, bool is_stack);
  void read_tick(int64_t time, EventFields& fields);
  CostCentre& cost_centre(uint32_t number);
  std::span<const LocationId> frames_of(std::string_view cost_centres);
  std::string band_name(std::string_view cost_centres);
  void add_sample(size_t type, int64_t value, std::span<const LocationId> stack, LabelSetId labels,
                  int64_t time);
  size_t heap_type();

  ProfileBuilder& builder_;
  std::unordered_map<uint32_t, CostCentre> cost_centres_;
  InfoTables info_tables_;
  TextCache<BandStack> bands_;
  std::optional<size_t> heap_type_;
  std::optional<size_t> time_type_;
  int64_t tick_interval_ = 1'000'000;  // GHC's default
  std::optional<int64_t> census_time_;
  std::vector<CensusRow> census_;
  std::vector<LocationId> stack_;
};

}  // namespace profscope
