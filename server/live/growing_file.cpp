#include "server/live/growing_file.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace profscope {
namespace {

constexpr size_t kLargestPiece = size_t{1} << 20;
constexpr size_t kComparedBytes = 4096;

}  // namespace

Result<GrowingFile::Piece> GrowingFile::read() {
  TRY(open_if_replaced());
  if (!file_) return Piece();
  buffer_.resize(kComparedBytes + kLargestPiece);
  const bool is_regular = S_ISREG(status_.st_mode) && path_ != "-";
  TRY_ASSIGN(const std::string_view bytes, is_regular ? read_regular() : read_pipe());
  return Piece{bytes, !bytes.empty() && std::exchange(has_break_, false)};
}

void GrowingFile::wait(std::chrono::milliseconds longest) const {
  // A regular file, and a FIFO that its writer has left, are always ready.
  const bool can_wake = !S_ISREG(status_.st_mode) && !has_no_writer_;
  pollfd readable{can_wake ? file_.get() : -1, POLLIN, 0};
  poll(&readable, 1, static_cast<int>(longest.count()));
}

double GrowingFile::progress() const {
  if (status_.st_size == 0) return -1;
  return std::min(static_cast<double>(offset_) / static_cast<double>(status_.st_size), 1.0);
}

Status GrowingFile::open_if_replaced() {
  if (file_) {
    // A file that was only removed may still be written to.
    struct stat now {};
    if (path_ == "-" || stat(path_.c_str(), &now) != 0) return {};
    if (now.st_ino == status_.st_ino && now.st_dev == status_.st_dev) return {};
  }
  FileDescriptor opened(path_ == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                     : open(path_.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  if (!opened && errno == ENOENT) return {};
  if (!opened || fstat(opened.get(), &status_) != 0) return system_failure("cannot open", errno);
  // So that the profiled program seldom waits for us. The usual size will do if this fails.
  if (S_ISFIFO(status_.st_mode)) fcntl(opened.get(), F_SETPIPE_SZ, kLargestPiece);
  file_ = std::move(opened);
  has_no_writer_ = false;
  start_over();
  return {};
}

void GrowingFile::start_over() {
  has_break_ = true;
  offset_ = 0;
  first_bytes_.clear();
  last_bytes_.clear();
}

Result<std::string_view> GrowingFile::read_pipe() {
  pollfd readable{file_.get(), POLLIN, 0};
  const ssize_t count =
      poll(&readable, 1, 0) > 0 ? ::read(file_.get(), buffer_.data(), kLargestPiece) : -1;
  if (count < 0 && readable.revents != 0 && errno != EAGAIN && errno != EINTR) {
    return system_failure("cannot read", errno);
  }
  has_no_writer_ = count == 0;
  has_break_ |= has_no_writer_;
  return std::string_view(buffer_.data(), std::max<ssize_t>(count, 0));
}

Result<std::string_view> GrowingFile::read_at(size_t offset, size_t size) {
  const ssize_t count = pread(file_.get(), buffer_.data(), size, static_cast<off_t>(offset));
  if (count < 0) return system_failure("cannot read", errno);
  return std::string_view(buffer_.data(), count);
}

Result<std::string_view> GrowingFile::read_regular() {
  TRY_ASSIGN(const std::string_view first, read_at(0, first_bytes_.size()));
  if (offset_ > 0 && first.find_first_not_of('\0') == std::string_view::npos) {
    // Emptied. A writer that still has the file open goes on where it was, after a hole.
    std::ranges::fill(first_bytes_, '\0');
    std::ranges::fill(last_bytes_, '\0');
    if (first.size() < first_bytes_.size()) return std::string_view();
  }
  if (first != first_bytes_) start_over();

  const size_t overlap = last_bytes_.size();
  TRY_ASSIGN(const std::string_view read, read_at(offset_ - overlap, overlap + kLargestPiece));
  if (!read.starts_with(last_bytes_)) {
    start_over();
    return read_regular();
  }
  const std::string_view added = read.substr(overlap);
  first_bytes_ += added.substr(0, kComparedBytes - first_bytes_.size());
  last_bytes_ = read.substr(read.size() - std::min(read.size(), kComparedBytes));
  offset_ += added.size();
  return added;
}

}  // namespace profscope
