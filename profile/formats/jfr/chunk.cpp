#include "profile/formats/jfr/chunk.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace profscope::jfr {
namespace {

constexpr size_t kHeaderSize = 68;
constexpr uint64_t kMetadataId = 0;
constexpr uint64_t kCheckpointId = 1;

struct Record {
  uint64_t type_id;
  std::string_view body;
  size_t offset;
};

// Calls `Status visit(record)` on each event. An event begins with its size, and then its type.
template <class Visit>
Status for_each_record(const ChunkHeader& header, Visit visit) {
  for (size_t at = 0; at < header.events.size();) {
    const std::string_view rest = header.events.substr(at);
    const uint64_t size = Bytes(rest).varint();
    Bytes in(rest.substr(0, size));
    in.varint();
    const uint64_t type_id = in.varint();
    if (!in.is_whole() || size > rest.size()) {
      return fail("byte {}: an event's size of {} is impossible", header.offset + at, size);
    }
    TRY(visit(Record{type_id, in.rest(), header.offset + at}));
    at += size;
  }
  return {};
}

// A checkpoint holds constants. This is what comes before them.
struct Checkpoint {
  int64_t ticks = 0;
  bool ends_flush = false;  // all that the events before it refer to has been written

  explicit Checkpoint(Bytes& in) : ticks(static_cast<int64_t>(in.varint())) {
    constexpr uint8_t kRepeatsHeader = 2;
    in.varint();  // the duration
    in.varint();  // the way to the checkpoint before
    ends_flush = (in.byte() & kRepeatsHeader) != 0;
  }
};

void shorten_to_last_flush(ChunkHeader& header) {
  size_t size = 0;
  const Status up_to_the_cut = for_each_record(header, [&](const Record& record) {
    Bytes in(record.body);
    if (const Checkpoint checkpoint(in); record.type_id == kCheckpointId && checkpoint.ends_flush) {
      size = record.body.end() - header.events.begin();
      header.duration_nanos = std::max<int64_t>(header.nanos_since_start(checkpoint.ticks), 0);
    }
    return Status();
  });
  header.events = header.events.substr(0, size);
}

}  // namespace

int64_t bounded(double number) {
  return std::llround(std::fmin(std::fmax(number, -0x1p60), 0x1p60));
}

int64_t ChunkHeader::nanos_of(double ticks) const { return bounded(ticks * nanos_per_tick); }

int64_t ChunkHeader::nanos_since_start(int64_t ticks) const {
  const auto elapsed = static_cast<int64_t>(static_cast<uint64_t>(ticks) - start_ticks);
  return nanos_of(static_cast<double>(elapsed));
}

Result<Chunks> find_chunks(std::string_view file) {
  constexpr uint64_t kHasVarints = 1;
  constexpr uint64_t kLatest = uint64_t{1} << 62;
  Chunks chunks;
  for (size_t at = 0; at < file.size();) {
    const std::string_view rest = file.substr(at);
    Bytes in(rest);
    if (!kMagic.starts_with(rest.substr(0, kMagic.size()))) {
      return fail("byte {}: expected the start of a chunk", at);
    }
    in.take(kMagic.size());
    const uint64_t major = in.big_endian(2);
    const uint64_t minor = in.big_endian(2);
    if (in.is_whole() && major != 2) {
      return fail("byte {}: JFR {}.{} is not read; record with OpenJDK 8u262, 11 or later", at,
                  major, minor);
    }
    const uint64_t size = in.big_endian(8);
    in.take(16);  // where the last checkpoint and the metadata are
    const uint64_t start = in.big_endian(8);
    const uint64_t duration = in.big_endian(8);
    const uint64_t start_ticks = in.big_endian(8);
    const uint64_t ticks_per_second = in.big_endian(8);
    const bool is_being_written = in.byte() != 0;
    const uint64_t flags = in.big_endian(3);
    if (in.is_whole() && (size < kHeaderSize || start > kLatest || duration > kLatest / 4 ||
                          ticks_per_second == 0 || (flags & kHasVarints) == 0)) {
      return fail("byte {}: the header of the chunk is corrupt", at);
    }
    ChunkHeader header{in.rest(),
                       at + kHeaderSize,
                       static_cast<int64_t>(start),
                       static_cast<int64_t>(duration),
                       start_ticks,
                       1e9 / static_cast<double>(std::max<uint64_t>(ticks_per_second, 1))};
    if (!in.is_whole() || size > rest.size() ||
        (is_being_written && !rest.substr(size).starts_with(kMagic))) {
      chunks.cut = fmt::format("the recording is unfinished or cut off, at byte {} in chunk {}",
                               file.size(), chunks.headers.size() + 1);
      shorten_to_last_flush(header);
      if (!header.events.empty()) chunks.headers.push_back(header);
      break;
    }
    header.events = header.events.substr(0, size - kHeaderSize);
    chunks.headers.push_back(header);
    at += size;
  }
  if (chunks.headers.empty()) return fail("{}, before its stacks were written", chunks.cut);
  return chunks;
}

bool Event::is_whole() const {
  Bytes in(body);
  if (type != nullptr) skip_value(in, *type);
  return type != nullptr && in.is_whole();
}

Status Chunk::open() {
  std::optional<Record> metadata;  // each one repeats those before it
  std::vector<Record> checkpoints;
  TRY(for_each_record(header_, [&](const Record& record) {
    if (record.type_id == kMetadataId) metadata = record;
    if (record.type_id == kCheckpointId) checkpoints.push_back(record);
    return Status();
  }));
  if (!metadata) return fail("byte {}: the chunk has no metadata", header_.offset - kHeaderSize);
  Result<Types> types = read_types(Bytes(metadata->body));
  if (!types) return fail("byte {}: {}", metadata->offset, types.error().message);
  types_ = *std::move(types);

  pools_.end = header_.events.data() + header_.events.size();
  std::optional<uint64_t> setting_id;
  for (const auto& [id, type] : types_) {
    if (type.kind == Type::Kind::kString) pools_.strings = &type;
    if (type.name == "jdk.ActiveSetting") setting_id = id;
  }
  for (const Record& checkpoint : checkpoints) {
    const Status found = find_constants(Bytes(checkpoint.body));
    if (!found) return fail("byte {}: {}", checkpoint.offset, found.error().message);
  }
  return for_each_record(header_, [&](const Record& record) {
    if (record.type_id == setting_id) {
      settings_.push_back({type(record.type_id), record.body, record.offset});
    }
    return Status();
  });
}

Status Chunk::find_constants(Bytes in) {
  const Checkpoint passed(in);
  for (uint64_t pools = in.count(); pools > 0 && in.is_whole(); --pools) {
    const uint64_t id = in.varint();
    const auto found = types_.find(id);
    if (found == types_.end()) return fail("a constant pool has the unknown type {}", id);
    Type& type = found->second;
    for (uint64_t left = in.count(); left > 0 && in.is_whole(); --left) {
      const uint64_t key = in.varint();
      type.constants.try_emplace(key, in.rest().data());
      skip_value(in, type);
    }
  }
  if (!in.is_whole() || !in.rest().empty()) return fail("the constant pools are corrupt");
  return {};
}

const Type* Chunk::type(uint64_t id) const {
  const auto found = types_.find(id);
  return found == types_.end() ? nullptr : &found->second;
}

Status Chunk::for_each_event(const std::function<Status(const Event&)>& visit) const {
  return for_each_record(header_, [&](const Record& record) {
    if (record.type_id <= kCheckpointId) return Status();
    return visit({type(record.type_id), record.body, record.offset});
  });
}

}  // namespace profscope::jfr
