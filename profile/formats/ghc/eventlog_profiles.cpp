#include "profile/formats/ghc/eventlog_profiles.h"

#include <array>

#include "profile/formats/ghc/names.h"
#include "profile/formats/ghc/stream.h"
#include "profile/model/event_names.h"

namespace profscope {
namespace {

// A depth, and that many numbers: leaf first, without the root MAIN.
std::string_view take_cost_centres(EventFields& fields) {
  return fields.take(fields.word<uint8_t>() * sizeof(uint32_t));
}

}  // namespace

Status EventlogProfiles::read(const LogEvent& event, EventFields& fields) {
  switch (event.tag) {
    case EventTag::kHeapProfileBegin:
      heap_type();
      break;
    case EventTag::kCostCentre: {
      const auto number = fields.word<uint32_t>();
      const std::string_view label = fields.text();
      const std::string_view module = fields.text();
      cost_centres_[number] = {qualified_name(module, label), std::string(fields.text())};
      break;
    }
    case EventTag::kInfoTable:
      read_info_table(fields, info_tables_);
      break;
    case EventTag::kCensusBegin:
      begin_census(event.time);
      break;
    case EventTag::kBiographyCensusBegin: {
      // A biography is known, and logged, only at exit; so the event says when it was taken.
      fields.take(sizeof(uint64_t));
      const auto taken = fields.word<uint64_t>();
      if (taken > static_cast<uint64_t>(event.time)) return fail("a census is from the future");
      begin_census(static_cast<int64_t>(taken));
      break;
    }
    case EventTag::kCensusCostCentres:
    case EventTag::kCensusString:
      return read_census_row(fields, event.tag == EventTag::kCensusCostCentres);
    case EventTag::kCensusEnd:
      end_census();
      break;
    case EventTag::kTimeProfileBegin: {
      constexpr uint64_t kMaxTickInterval = 3'600'000'000'000;
      const auto interval = fields.word<uint64_t>();
      if (interval > kMaxTickInterval) return fail("the tick interval {} ns is too long", interval);
      tick_interval_ = static_cast<int64_t>(interval);
      break;
    }
    case EventTag::kTick:
      read_tick(event.time, fields);
      break;
    default:
      break;
  }
  return {};
}

size_t EventlogProfiles::heap_type() {
  if (!heap_type_)
    heap_type_ = builder_.add_sample_type({std::string(kGhcHeapType), "bytes", true});
  return *heap_type_;
}

const SampleType* EventlogProfiles::best_type() const {
  const bool has_heap = !builder_.profile().censuses.empty();
  const std::optional<size_t> best = has_heap ? heap_type_ : time_type_;
  return best ? &builder_.profile().sample_types[*best] : nullptr;
}

void EventlogProfiles::begin_census(int64_t time) {
  end_census();
  census_time_ = time;
}

Status EventlogProfiles::read_census_row(EventFields& fields, bool is_stack) {
  fields.take(1);  // the number of the heap profile, of which there is one
  const auto bytes = fields.word<uint64_t>();
  if (bytes > kMaxHeapBytes) return fail("the size {} is too large for a heap", bytes);
  const std::string_view band = is_stack ? take_cost_centres(fields) : fields.text();
  if (is_in_census()) census_.push_back({static_cast<int64_t>(bytes), is_stack, std::string(band)});
  return {};
}

void EventlogProfiles::end_census() {
  if (!census_time_) return;
  const size_t type = heap_type();
  const int64_t time = builder_.add_census(*census_time_);
  for (const CensusRow& row : census_) {
    if (row.is_stack) {
      const auto frames = frames_of(row.band);
      const LabelSetId labels =
          frames.size() > 1 ? band_label(builder_, band_name(row.band)) : LabelSetId::kEmpty;
      add_sample(type, row.bytes, frames, labels, time);
    } else {
      const BandStack& band = bands_.get(row.band, [&](std::string_view name) {
        return parse_band(builder_, name, {.info_tables = &info_tables_});
      });
      add_sample(type, row.bytes, band.frames, band.labels, time);
    }
  }
  census_.clear();
  census_time_.reset();
}

void EventlogProfiles::read_tick(int64_t time, EventFields& fields) {
  const Label capability = builder_.number_label("capability", fields.word<uint32_t>());
  fields.take(sizeof(uint64_t));  // the tick's number
  const std::string_view cost_centres = take_cost_centres(fields);
  if (!time_type_) time_type_ = builder_.add_sample_type({"time", "nanoseconds"});
  frames_of(cost_centres);
  if (!cost_centres.empty()) stack_.push_back(builder_.frame("MAIN"));
  add_sample(*time_type_, tick_interval_, stack_, builder_.labels({&capability, 1}), time);
}

EventlogProfiles::CostCentre& EventlogProfiles::cost_centre(uint32_t number) {
  CostCentre& found = cost_centres_[number];
  if (found.name.empty()) found.name = fmt::format("(cost centre {})", number);
  return found;
}

std::span<const LocationId> EventlogProfiles::frames_of(std::string_view cost_centres) {
  stack_.clear();
  for (EventFields numbers(cost_centres); !numbers.rest().empty();) {
    CostCentre& centre = cost_centre(numbers.word<uint32_t>());
    if (centre.frame == kNone<LocationId>) {
      centre.frame = frame_at_span(builder_, centre.name, centre.span);
    }
    stack_.push_back(centre.frame);
  }
  if (stack_.empty()) stack_.push_back(builder_.frame("MAIN"));
  return stack_;
}

std::string EventlogProfiles::band_name(std::string_view cost_centres) {
  std::string name;
  for (EventFields numbers(cost_centres); !numbers.rest().empty();) {
    if (!name.empty()) name += '/';
    name += cost_centre(numbers.word<uint32_t>()).name;
  }
  return name;
}

void EventlogProfiles::add_sample(size_t type, int64_t value, std::span<const LocationId> stack,
                                  LabelSetId labels, int64_t time) {
  std::array<int64_t, 3> values{};  // span time, and these two in either order
  values.at(type) = value;
  builder_.add_sample(stack, {values.data(), type + 1}, labels, time);
}

void EventlogProfiles::forget_ids() {
  bands_ = {};
  for (auto& [number, centre] : cost_centres_) centre.frame = kNone<LocationId>;
}

}  // namespace profscope
