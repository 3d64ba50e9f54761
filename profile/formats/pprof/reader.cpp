// Cuts profile.proto into batches of whole fields and decodes them as they are inflated.
#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>

#include "profile/formats/pprof/assemble.h"
#include "profile/formats/pprof/batch.h"
#include "profile/formats/pprof/wire.h"
#include "profile/formats/readers.h"

namespace profscope {
namespace {

// Small enough to stay in a core's cache between inflating and decoding.
constexpr size_t kBatchSize = size_t{192} << 10;
constexpr size_t kLongestFieldHeader = 20;
constexpr uint64_t kLongestField = INT32_MAX;

struct FieldHeader {
  uint64_t tag = 0;
  bool has_length = false;
  uint64_t size = 0;  // of the whole field; more than there is, if it is cut off
};

// Nothing if no field can begin so.
std::optional<FieldHeader> parse_field_header(std::string_view bytes) {
  const char* at = bytes.data();
  const char* end = at + bytes.size();
  FieldHeader header;
  try {
    const uint64_t key = protozero::decode_varint(&at, end);
    const uint64_t wire_type = key & 7;
    header.tag = key >> 3;
    header.has_length = wire_type == 2;
    if (header.tag == 0 || (wire_type > 2 && wire_type != 5)) return std::nullopt;
    if (wire_type == 0) protozero::skip_varint(&at, end);
    if (wire_type == 1 || wire_type == 5) header.size = wire_type == 1 ? 8 : 4;
    if (header.has_length) header.size = protozero::decode_varint(&at, end);
    if (header.size > kLongestField) return std::nullopt;
    header.size += at - bytes.data();
  } catch (const protozero::end_of_buffer_exception&) {
    header.size = bytes.size() + 1;
  } catch (const protozero::exception&) {
    return std::nullopt;
  }
  return header;
}

// Refuses a string that is certain to be too long before it is read into memory.
Status check_field_size(const FieldHeader& field, uint64_t offset, const Limits& limits) {
  const uint64_t longest = static_cast<uint64_t>(limits.max_string_length) + kLongestFieldHeader;
  if (field.tag != proto::Profile::kString || field.size <= longest) return {};
  return over_limit(fmt::format("byte {}: a string", offset), "max_string_length",
                    limits.max_string_length);
}

// Moves the next run of whole fields from the input to `bytes`.
Status take_fields(Input& input, const Limits& limits, std::string& bytes) {
  std::string_view data = input.peek(kBatchSize + kLongestFieldHeader);
  size_t size = 0;
  while (size < std::min(kBatchSize, data.size())) {
    const std::optional<FieldHeader> field = parse_field_header(data.substr(size));
    if (!field)
      return fail("byte {}: corrupt profile: no field begins here", input.offset() + size);
    if (size + field->size > data.size()) {
      TRY(check_field_size(*field, input.offset() + size, limits));
      data = input.peek(size + field->size);
    }
    if (size + field->size > data.size()) {
      return fail("byte {}: the profile is cut off inside a field", input.offset() + size);
    }
    size += field->size;
  }
  bytes.assign(data.substr(0, size));
  input.skip(size);
  return {};
}

// Workers take turns to inflate a batch, and decode it while another inflates the next. Then they
// take turns again, in the same order, to intern its stacks.
class BatchPipeline {
 public:
  BatchPipeline(Input& input, const Limits& limits)
      : input_(input), limits_(limits), interner_(limits) {}

  void work() {
    BatchScratch scratch;
    try {
      for (std::string bytes; step(bytes, scratch);) {
      }
    } catch (...) {
      end_turn(kAbandoned);  // or the other workers would wait for ever
      throw;
    }
  }

  Result<RawProfile> finish() && {
    TRY(status_);
    return RawProfile{std::move(batches_), std::move(interner_).finish()};
  }

 private:
  static constexpr size_t kAbandoned = SIZE_MAX;

  // False when there is no more to do.
  bool step(std::string& bytes, BatchScratch& scratch) {
    std::unique_lock lock(input_mutex_);
    if (turn_ == kAbandoned || input_.at_end()) return false;
    const size_t number = batches_taken_++;
    const uint64_t offset = input_.offset();
    const Status taken = take_fields(input_, limits_, bytes);
    lock.unlock();
    Result<Batch> batch = taken ? decode_batch(bytes, offset, limits_, scratch) : taken.error();
    if (!wait_for_turn(number)) return false;
    status_ = add_batch(std::move(batch), scratch.stacks);
    end_turn(status_ ? number + 1 : kAbandoned);
    return true;
  }

  Status add_batch(Result<Batch> batch, PackedStacks& stacks) {
    TRY(batch);
    TRY_ASSIGN(batch->samples.stacks, interner_.intern(stacks));
    batches_.push_back(*std::move(batch));
    return {};
  }

  bool wait_for_turn(size_t number) {
    std::unique_lock lock(turn_mutex_);
    turn_ended_.wait(lock, [&] { return turn_ >= number; });
    return turn_ == number;
  }

  void end_turn(size_t next) {
    const std::lock_guard lock(turn_mutex_);
    turn_ = std::max<size_t>(turn_, next);
    turn_ended_.notify_all();
  }

  Input& input_;
  const Limits& limits_;
  std::mutex input_mutex_;
  size_t batches_taken_ = 0;

  std::mutex turn_mutex_;
  std::condition_variable turn_ended_;
  std::atomic<size_t> turn_ = 0;
  // Only the worker whose turn it is touches these.
  StackInterner interner_;
  std::vector<Batch> batches_;
  Status status_;
};

Result<RawProfile> decode_batches(Input& input, const ReadOptions& options) {
  BatchPipeline pipeline(input, options.limits);
  // A small profile is not worth waking a thread for.
  const bool is_small = input.peek(kBatchSize).size() < kBatchSize;
  options.executor->for_each(is_small ? 1 : options.executor->workers(),
                             [&](size_t, size_t) { pipeline.work(); });
  return std::move(pipeline).finish();
}

bool is_profile_field(const FieldHeader& field) {
  using Tags = proto::Profile;
  const bool is_message =
      field.tag <= Tags::kString || field.tag == Tags::kPeriodType || field.tag == Tags::kLabelSet;
  return field.tag <= Tags::kLabelSet &&
         (field.tag == Tags::kComment || field.has_length == is_message);
}

}  // namespace

// The format has no magic number. It is binary, and begins with fields of the schema.
bool is_pprof(std::string_view head) {
  const auto is_binary = [](char c) { return (c >= 0 && c < '\t') || (c > '\r' && c < '\x1B'); };
  if (std::none_of(head.begin(), head.end(), is_binary)) return false;
  constexpr int kFieldsChecked = 3;
  for (int count = 0; count < kFieldsChecked && !head.empty(); ++count) {
    const std::optional<FieldHeader> field = parse_field_header(head);
    const bool is_extension = field && count > 0 && field->tag > proto::Profile::kLabelSet;
    if (!field || !(is_profile_field(*field) || is_extension)) return false;
    head.remove_prefix(std::min<uint64_t>(field->size, head.size()));
  }
  return true;
}

Result<Profile> read_pprof(Input& input, const ReadOptions& options) {
  TRY_ASSIGN(RawProfile raw, decode_batches(input, options));
  try {
    return assemble_profile(std::move(raw), options);
  } catch (const protozero::exception& problem) {
    return fail("corrupt profile: {}", describe(problem));
  } catch (const std::runtime_error& problem) {
    return Error{problem.what()};
  }
}

}  // namespace profscope
