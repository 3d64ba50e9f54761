#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "profile/base/result.h"

namespace profscope {

// A regular file in memory. Only the pages that are looked at are read.
class MappedBytes {
 public:
  // The error is an outcome to print beside the path, such as "not found".
  static Result<MappedBytes> open(const std::string& path);
  MappedBytes(MappedBytes&& other) noexcept;
  ~MappedBytes();

  std::string_view bytes() const { return {data_, size_}; }
  // For libelf, which wants to be able to write. The file itself never changes.
  char* data() { return data_; }

 private:
  MappedBytes(char* data, size_t size) : data_(data), size_(size) {}

  char* data_;
  size_t size_;
};

std::string to_hex(std::string_view bytes);

}  // namespace profscope
