// The bytes of a source, decompressed as they are read.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profile/base/limits.h"
#include "profile/base/result.h"

namespace profscope {

class ByteSource {
 public:
  virtual ~ByteSource() = default;
  // Reads up to `size` bytes; 0 at the end.
  virtual Result<size_t> read(char* buffer, size_t size) = 0;
  // All of its bytes, read or not, if it can give them without a copy. They live as long as it
  // does.
  virtual std::optional<std::string_view> whole() { return std::nullopt; }
};

// `bytes` must outlive the source.
std::unique_ptr<ByteSource> memory_source(std::string_view bytes);

// Undoes gzip, zstd and lz4, told by content, and turns text with a byte order mark into UTF-8
// without one. A failure looks like the end of the input: read_profile checks status() afterwards,
// so readers need not.
class Input {
 public:
  Input(std::unique_ptr<ByteSource> source, const Limits& limits);

  // All that is buffered: at least `size` bytes, or fewer only at the end. The buffer grows as
  // data arrives, never on the word of `size`. The view is valid until the next peek.
  std::string_view peek(size_t size) {
    if (end_ - begin_ < size) fill(size);
    return {buffer_.get() + begin_, end_ - begin_};
  }
  std::string_view peek_all() { return peek(SIZE_MAX); }
  // Like peek_all, but it ends the input, and avoids the copy where the source can.
  std::string_view take_all();
  // Passes over bytes that were peeked.
  void skip(size_t size) {
    begin_ += size;
    offset_ += size;
  }
  bool at_end() { return peek(1).empty(); }

  uint64_t offset() const { return offset_; }
  const Status& status() const { return status_; }
  // Whether the failure is only that compressed data stopped short.
  bool is_cut_off() const { return cut_off_; }

 private:
  void fill(size_t size);
  void make_room();
  void unwrap();

  std::unique_ptr<ByteSource> source_;
  int64_t max_size_;
  std::unique_ptr<char[]> buffer_;
  size_t capacity_ = 0;
  size_t begin_ = 0;
  size_t end_ = 0;
  uint64_t offset_ = 0;
  bool exhausted_ = false;
  bool cut_off_ = false;
  Status status_;
};

}  // namespace profscope
