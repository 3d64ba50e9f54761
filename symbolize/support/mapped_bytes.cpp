#include "symbolize/support/mapped_bytes.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "profile/base/text.h"
#include "profile/host/files.h"

namespace profscope {
namespace {

Error outcome_of_errno() {
  if (errno == ENOENT || errno == ENOTDIR) return {"not found"};
  return {to_lower(std::generic_category().message(errno))};
}

}  // namespace

Result<MappedBytes> MappedBytes::open(const std::string& path) {
  if (path.find('\0') != std::string::npos) return Error{"not found"};
  // The path comes from a profile, and merely opening a device or a pipe can have effects.
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return outcome_of_errno();
  if (!S_ISREG(status.st_mode)) return Error{"not a regular file"};
  // The files of /proc claim to be empty too.
  if (status.st_size == 0) return Error{"empty"};

  const FileDescriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file || ::fstat(file.get(), &status) != 0) return outcome_of_errno();
  const auto size = static_cast<size_t>(status.st_size);
  void* data =
      ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, file.get(), 0);
  if (data == MAP_FAILED) return outcome_of_errno();
  return MappedBytes(static_cast<char*>(data), size);
}

MappedBytes::MappedBytes(MappedBytes&& other) noexcept
    : data_(std::exchange(other.data_, nullptr)), size_(other.size_) {}

MappedBytes::~MappedBytes() {
  if (data_ != nullptr) ::munmap(data_, size_);
}

std::string to_hex(std::string_view bytes) {
  std::string hex;
  for (const char byte : bytes) hex += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return hex;
}

}  // namespace profscope
