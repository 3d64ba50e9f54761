// For the tools that name native code themselves, as Valgrind and heaptrack do.
#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>

#include "profile/model/builder.h"

namespace profscope {

class NativeFrames {
 public:
  explicit NativeFrames(ProfileBuilder& builder) : builder_(builder) {}

  // Keeps the command line as a comment. If it comes first, its program is the main binary.
  void set_command(std::string_view command);
  // kNone for an unknown one.
  MappingId binary(StringId path);
  // Code with no name is named after its binary, as in "[libc.so.6]".
  FunctionId function(StringId name, StringId file, MappingId binary);

 private:
  // Valgrind writes "???" for what it does not know.
  bool is_known(StringId text);

  ProfileBuilder& builder_;
  std::unordered_map<StringId, MappingId> binaries_;
};

}  // namespace profscope
