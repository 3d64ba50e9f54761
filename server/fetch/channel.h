// All that a protocol needs of a connection.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "profile/base/result.h"

namespace profscope {

class Channel {
 public:
  virtual ~Channel() = default;

  virtual Status send(std::string_view bytes) = 0;
  // Appends what has arrived and returns how much that is: 0 at the end.
  virtual Result<size_t> receive(std::string& buffer) = 0;
};

}  // namespace profscope
