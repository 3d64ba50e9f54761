// The framing of an eventlog, as GHC's rts/EventLogFormat.h and user's guide describe it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "profile/base/result.h"
#include "profile/formats/ghc/bands.h"

namespace profscope {

// The events that are read. Others are skipped by the sizes in the header.
enum class EventTag : uint16_t {
  kRunThread = 1,
  kStopThread = 2,
  kMigrateThread = 4,
  kGcStart = 9,
  kGcEnd = 10,
  kBlockMarker = 18,
  kUserMessage = 19,
  kRtsIdentifier = 29,
  kProgramArguments = 30,
  kSparkCounters = 34,
  kWallClockTime = 43,
  kThreadLabel = 44,
  kHeapSize = 50,
  kHeapLive = 51,
  kGcStats = 53,
  kUserMarker = 58,
  kHeapProfileBegin = 160,
  kCostCentre = 161,
  kCensusBegin = 162,
  kCensusCostCentres = 163,
  kCensusString = 164,
  kCensusEnd = 165,
  kBiographyCensusBegin = 166,
  kTick = 167,
  kTimeProfileBegin = 168,
  kInfoTable = 169,
};

inline constexpr uint16_t kNoCapability = 0xFFFF;

// Reads big-endian fields. Past the end it gives zeros and remembers that it did.
class EventFields {
 public:
  explicit EventFields(std::string_view bytes) : bytes_(bytes) {}

  template <class Word>
  Word word() {
    Word value = 0;
    for (const char byte : take(sizeof(Word))) {
      value = static_cast<Word>(uint64_t{value} << 8 | static_cast<uint8_t>(byte));
    }
    return value;
  }
  std::string_view take(size_t size) {
    if (size > bytes_.size()) {
      is_short_ = true;
      return bytes_ = {};
    }
    const std::string_view taken(bytes_.data(), size);
    bytes_.remove_prefix(size);
    return taken;
  }
  // Up to a NUL, or else the end.
  std::string_view text();

  std::string_view rest() const { return bytes_; }
  bool is_short() const { return is_short_; }

 private:
  std::string_view bytes_;
  bool is_short_ = false;
};

struct LogEvent {
  EventTag tag{};
  uint16_t capability = kNoCapability;
  int64_t time = 0;
  std::string_view payload;
};

class EventlogDecoder {
 public:
  // Takes the next event off the front of `bytes`. False when more bytes are needed, at the end
  // of the log, and at a failure: check status().
  bool next(std::string_view& bytes, LogEvent& event);

  const Status& status() const { return status_; }
  bool has_header() const { return place_ >= Place::kEvents; }
  bool has_ended() const { return place_ == Place::kEnded; }
  bool declares(EventTag tag) const { return size_of(static_cast<uint16_t>(tag)) != kUndeclared; }
  // The offset of the last record that was read or tried.
  uint64_t record_offset() const { return record_offset_; }

 private:
  enum class Place { kStart, kEventTypes, kEvents, kEnded };
  static constexpr int32_t kUndeclared = -2;
  static constexpr int32_t kVariableSize = -1;

  int32_t size_of(uint16_t tag) const { return tag < sizes_.size() ? sizes_[tag] : kUndeclared; }
  bool read_header_record(std::string_view& bytes);
  bool read_event_type(EventFields& fields);
  bool reject(std::string_view cause);
  void advance(std::string_view& bytes, const EventFields& fields);

  Place place_ = Place::kStart;
  std::vector<int32_t> sizes_;
  uint64_t offset_ = 0;
  uint64_t record_offset_ = 0;
  uint64_t block_end_ = 0;
  uint16_t block_capability_ = kNoCapability;
  Status status_;
};

void read_info_table(EventFields& fields, InfoTables& tables);
// Those of a whole eventlog, as far as it can be read.
InfoTables find_info_tables(std::string_view eventlog);

}  // namespace profscope
