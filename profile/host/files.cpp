#include "profile/host/files.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <utility>

#include "profile/base/text.h"

namespace profscope {
namespace {

// A file that gets its name only when it is whole. Where the file system allows, it has no name
// at all until then, so that not even SIGKILL leaves a part of it behind.
class DraftFile {
 public:
  DraftFile() = default;
  DraftFile(const DraftFile&) = delete;
  ~DraftFile() {
    if (!path_.empty()) unlink(path_.c_str());
  }

  // Returns an errno, or 0 when path() holds `content`.
  int write_beside(const std::filesystem::path& target, std::string_view content) {
    static std::atomic<int> drafts = 0;
    const std::filesystem::path folder = target.has_parent_path() ? target.parent_path() : ".";
    path_ = folder / fmt::format(".profscope-{}-{}", getpid(), drafts++);
#ifdef O_TMPFILE
    if (const FileDescriptor file(open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666));
        file) {
      if (const int error = write_all(file.get(), content)) return error;
      const std::string handle = fmt::format("/proc/self/fd/{}", file.get());
      if (linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, path(), AT_SYMLINK_FOLLOW) == 0) return 0;
    }
#endif
    const FileDescriptor file(open(path(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    return file ? write_all(file.get(), content) : errno;
  }

  const char* path() const { return path_.c_str(); }

 private:
  std::string path_;
};

int write_in_place(const std::string& path, std::string_view content) {
  const FileDescriptor file(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  return file ? write_all(file.get(), content) : errno;
}

// Replaces what a symbolic link leads to, not the link, and keeps the old file's permissions.
int replace_file(const std::string& path, const struct stat* old, std::string_view content) {
  std::error_code error;
  const std::filesystem::path target =
      old != nullptr ? std::filesystem::canonical(path, error) : std::filesystem::path(path);
  if (error) return error.value();
  if (old != nullptr && access(target.c_str(), W_OK) != 0) return errno;
  DraftFile draft;
  if (const int failure = draft.write_beside(target, content)) return failure;
  if (old != nullptr) chmod(draft.path(), old->st_mode & 0777);
  return std::rename(draft.path(), target.c_str()) == 0 ? 0 : errno;
}

}  // namespace

Error system_failure(std::string_view subject, int error_number) {
  const std::string cause = std::generic_category().message(error_number);
  return fail("{}: {}{}", subject, to_lower(cause.substr(0, 1)), cause.substr(1));
}

Result<std::string> read_file(const std::string& path, int64_t max_size) {
  // Without O_NONBLOCK, opening a FIFO would wait for a writer.
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  struct stat status {};
  if (!file || fstat(file.get(), &status) != 0) return system_failure(path, errno);
  if (!S_ISREG(status.st_mode)) return fail("{}: not a regular file", path);
  const auto too_large = [&] { return fail("{}: larger than {} bytes", path, max_size); };
  if (status.st_size > max_size) return too_large();

  // The size is only a hint: files under /proc give 0.
  std::string content(static_cast<size_t>(status.st_size) + 1, '\0');
  size_t size = 0;
  while (const ssize_t count = read(file.get(), content.data() + size, content.size() - size)) {
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return system_failure(path, errno);
    size += count;
    if (static_cast<int64_t>(size) > max_size) return too_large();
    if (size == content.size()) content.resize(size * 2 + 4096);
  }
  content.resize(size);
  return content;
}

int write_all(int descriptor, std::string_view content) {
  while (!content.empty()) {
    const ssize_t count = write(descriptor, content.data(), content.size());
    if (count >= 0) {
      content.remove_prefix(count);
    } else if (errno == EAGAIN) {
      pollfd writable{descriptor, POLLOUT, 0};
      poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return errno;
    }
  }
  return 0;
}

Status write_file_atomically(const std::string& path, std::string_view content) {
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  // These name an open file, which its opener would lose sight of if it were replaced.
  const bool is_descriptor = path.starts_with("/dev/std") || path.starts_with("/dev/fd/");
  const int error = exists && (!S_ISREG(old.st_mode) || is_descriptor)
                        ? write_in_place(path, content)
                        : replace_file(path, exists ? &old : nullptr, content);
  if (error != 0) return system_failure("cannot write " + path, error);
  return {};
}

Result<std::string> write_numbered_file(std::string_view prefix, std::string_view suffix,
                                        std::string_view content) {
  for (int number = 1;; ++number) {
    const std::string path = fmt::format("{}{:03}{}", prefix, number, suffix);
    // The empty file claims the name against other processes.
    const FileDescriptor claim(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (!claim && errno == EEXIST) continue;
    if (!claim) return system_failure("cannot write " + path, errno);
    const Status written = write_file_atomically(path, content);
    if (written) return path;
    unlink(path.c_str());
    return written.error();
  }
}

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string temporary_root() {
  const std::string folder = environment_variable("TMPDIR");
  return folder.empty() ? "/tmp" : folder;
}

FileDescriptor::FileDescriptor(FileDescriptor&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)) {}

FileDescriptor& FileDescriptor::operator=(FileDescriptor&& other) noexcept {
  const FileDescriptor old(std::exchange(descriptor_, std::exchange(other.descriptor_, -1)));
  return *this;
}

FileDescriptor::~FileDescriptor() {
  if (descriptor_ >= 0) close(descriptor_);
}

Result<TemporaryFolder> TemporaryFolder::create() {
  std::string path = temporary_root() + "/profscope-XXXXXX";
  if (mkdtemp(path.data()) == nullptr) return system_failure("cannot create " + path, errno);
  return TemporaryFolder(std::move(path));
}

TemporaryFolder::TemporaryFolder(std::string path) : path_(std::move(path)) {}

TemporaryFolder::TemporaryFolder(TemporaryFolder&& other) noexcept
    : path_(std::exchange(other.path_, {})) {}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  if (!path_.empty()) std::filesystem::remove_all(path_, ignored);
}

}  // namespace profscope
