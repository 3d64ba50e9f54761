// Reading function names: Go, C++, Rust, Java, Python, JavaScript and Haskell.
#pragma once

#include <string>
#include <string_view>

#include "profile/model/profile.h"
#include "profile/query/names/nodes.h"

namespace profscope {

// Short enough for a box, and still telling: no import path, template arguments or parameters.
std::string short_name(std::string_view name);

// A node's label, with its function's name and its file's shortened.
std::string short_label(const Node& node);

// The package, namespace, crate or module, for colouring; failing that, the file's folder.
std::string_view package_of(std::string_view name, std::string_view file);

// Whether a frame belongs to a standard library, a runtime or third-party code. `object` is the
// binary that it is in.
bool is_library_code(std::string_view name, std::string_view file, std::string_view object);

// Those two for a node, whatever the granularity left of its names.
struct CodeOrigin {
  std::string_view package;
  bool is_library = false;
};
CodeOrigin code_origin(const Profile& profile, const Node& node);

}  // namespace profscope
