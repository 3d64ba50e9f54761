#include "profile/formats/input.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "profile/formats/compression.h"
#include "profile/formats/utf16.h"

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size)
#define ASAN_UNPOISON_MEMORY_REGION(start, size)
#endif

namespace profscope {
namespace {

class MemorySource final : public ByteSource {
 public:
  explicit MemorySource(std::string_view bytes) : whole_(bytes), bytes_(bytes) {}

  std::optional<std::string_view> whole() override { return whole_; }

  Result<size_t> read(char* buffer, size_t size) override {
    const size_t count = bytes_.copy(buffer, size);
    bytes_.remove_prefix(count);
    return count;
  }

 private:
  std::string_view whole_;
  std::string_view bytes_;
};

Error over_input_size(int64_t limit) {
  return over_limit("the decompressed size", "max_input_size", limit);
}

// Gives back the bytes that were read to tell the encoding, and then the rest. It has a limit of
// its own, since a decoder may take in any amount of padding and give out nothing.
class ReplayedSource final : public ByteSource {
 public:
  ReplayedSource(std::string_view head, std::unique_ptr<ByteSource> rest, Status failure,
                 int64_t max_size)
      : head_(head),
        unread_(head_),
        rest_(std::move(rest)),
        failure_(std::move(failure)),
        max_size_(max_size) {}

  Result<size_t> read(char* buffer, size_t size) override {
    TRY_ASSIGN(const size_t count, unread_.read(buffer, size));
    if (count > 0) return count;
    TRY(failure_);
    if (std::cmp_greater(size_, max_size_)) return over_input_size(max_size_);
    TRY_ASSIGN(const size_t more, rest_->read(buffer, size));
    size_ += more;
    return more;
  }

 private:
  std::string head_;
  MemorySource unread_;
  std::unique_ptr<ByteSource> rest_;
  Status failure_;
  int64_t max_size_;
  uint64_t size_ = 0;
};

}  // namespace

std::unique_ptr<ByteSource> memory_source(std::string_view bytes) {
  return std::make_unique<MemorySource>(bytes);
}

Input::Input(std::unique_ptr<ByteSource> source, const Limits& limits)
    : source_(std::move(source)), max_size_(limits.max_input_size) {
  unwrap();
}

void Input::unwrap() {
  // A .pb.gz that a server gzipped again is real; a file that unpacks to itself is not.
  constexpr int kMostLayers = 4;
  for (int layer = 0; layer < kMostLayers; ++layer) {
    const std::string_view head = peek(4);
    Decoder decoder = find_decompressor(head);
    if (decoder == nullptr) decoder = find_utf16_decoder(head);
    if (decoder == nullptr) break;
    source_ = decoder(std::make_unique<ReplayedSource>(head, std::move(source_),
                                                       std::exchange(status_, {}), max_size_));
    begin_ = end_ = 0;
    exhausted_ = cut_off_ = false;
  }
  if (peek(3).starts_with("\xEF\xBB\xBF")) skip(3);
}

std::string_view Input::take_all() {
  const std::optional<std::string_view> whole = source_->whole();
  const bool is_usable = whole && offset_ == 0 && std::cmp_less_equal(whole->size(), max_size_);
  const std::string_view all = is_usable ? *whole : peek_all();
  offset_ += all.size();
  begin_ = end_;
  exhausted_ = true;
  return all;
}

void Input::fill(size_t size) {
  ASAN_UNPOISON_MEMORY_REGION(buffer_.get(), capacity_);
  while (end_ - begin_ < size && !exhausted_) {
    if (end_ == capacity_) make_room();
    // Little is read at first: the bytes that tell the encoding are copied once more.
    const size_t room = offset_ == 0 && size <= 4 ? 16 : SIZE_MAX;
    const Result<size_t> count =
        source_->read(buffer_.get() + end_, std::min(room, capacity_ - end_));
    if (!count) {
      status_ = count.error();
      cut_off_ = count.error().message == kCutOffMessage;
    } else if (end_ += *count; offset_ + (end_ - begin_) > static_cast<uint64_t>(max_size_)) {
      status_ = over_input_size(max_size_);
    }
    exhausted_ = !status_ || *count == 0;
  }
  // Or the spare room would hide, from the fuzzer, a reader that runs past the data.
  ASAN_POISON_MEMORY_REGION(buffer_.get() + end_, capacity_ - end_);
}

void Input::make_room() {
  constexpr size_t kUsualCapacity = size_t{1} << 18;
  const size_t kept = end_ - begin_;
  if (capacity_ == 0 || kept > capacity_ / 2) {
    // Another worker may read on after this allocation has failed.
    const size_t capacity = std::max(kUsualCapacity, capacity_ * 2);
    auto larger = std::make_unique_for_overwrite<char[]>(capacity);
    std::copy_n(buffer_.get() + begin_, kept, larger.get());
    buffer_ = std::move(larger);
    capacity_ = capacity;
  } else {
    std::memmove(buffer_.get(), buffer_.get() + begin_, kept);
  }
  begin_ = 0;
  end_ = kept;
}

}  // namespace profscope
