#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "profile/base/result.h"

namespace profscope {

// Errors name the path. Only a regular file of at most `max_size` bytes is read.
Result<std::string> read_file(const std::string& path, int64_t max_size = INT64_MAX);

// The old file stays until the new one is whole. A device or a pipe is written directly.
Status write_file_atomically(const std::string& path, std::string_view content);

// Writes PREFIX001SUFFIX, or the first such name that is free, and returns its path.
Result<std::string> write_numbered_file(std::string_view prefix, std::string_view suffix,
                                        std::string_view content);

// Writes all of `content` and returns 0, or else returns the errno.
int write_all(int descriptor, std::string_view content);

// "SUBJECT: no such file or directory", from an errno.
Error system_failure(std::string_view subject, int error_number);

// TMPDIR, or /tmp.
std::string temporary_root();

// The variable's value, or "" if it is not set.
std::string environment_variable(const char* name);

// Owns a file descriptor.
class FileDescriptor {
 public:
  explicit FileDescriptor(int descriptor = -1) : descriptor_(descriptor) {}
  FileDescriptor(FileDescriptor&& other) noexcept;
  FileDescriptor& operator=(FileDescriptor&& other) noexcept;
  ~FileDescriptor();

  int get() const { return descriptor_; }
  explicit operator bool() const { return descriptor_ >= 0; }

 private:
  int descriptor_;
};

// A new private folder, removed with its content on destruction.
class TemporaryFolder {
 public:
  static Result<TemporaryFolder> create();
  TemporaryFolder(TemporaryFolder&& other) noexcept;
  ~TemporaryFolder();

  const std::string& path() const { return path_; }

 private:
  explicit TemporaryFolder(std::string path);
  std::string path_;
};

}  // namespace profscope
