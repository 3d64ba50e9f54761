// The new bytes of a file, a FIFO or standard input.
#pragma once

#include <sys/stat.h>

#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "profile/base/result.h"
#include "profile/host/files.h"

namespace profscope {

class GrowingFile {
 public:
  struct Piece {
    std::string_view bytes;      // empty if nothing is new; valid until the next read
    bool follows_break = false;  // the file was rewritten or replaced, or a FIFO has a new writer
  };

  // "-" is standard input. Another path need not exist yet.
  explicit GrowingFile(std::string path) : path_(std::move(path)) {}

  // Never blocks.
  Result<Piece> read();
  // Returns sooner if a pipe has more.
  void wait(std::chrono::milliseconds longest) const;

  bool exists() const { return static_cast<bool>(file_); }
  // Of a pipe or a FIFO: whether the last read found that nobody has it open for writing.
  bool has_no_writer() const { return has_no_writer_; }
  // Only standard input ends.
  bool has_ended() const { return path_ == "-" && has_no_writer_; }
  // How much of a regular file has been read, or -1.
  double progress() const;

 private:
  Status open_if_replaced();
  Result<std::string_view> read_pipe();
  Result<std::string_view> read_regular();
  Result<std::string_view> read_at(size_t offset, size_t size);
  void start_over();

  std::string path_;
  FileDescriptor file_;
  struct stat status_ {};
  bool has_no_writer_ = false;
  bool has_break_ = false;
  std::string buffer_;

  // A file may be truncated and grow past `offset_` between two reads, so its size proves nothing.
  // It is the same file for as long as the first and the last bytes that were read are there.
  size_t offset_ = 0;
  std::string first_bytes_;
  std::string last_bytes_;
};

}  // namespace profscope
