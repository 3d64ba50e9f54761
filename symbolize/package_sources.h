// Where Go, Cargo and Bazel keep the sources of what a program depends on.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "symbolize/source_index.h"

namespace profscope {

class PackageSources {
 public:
  // Reads GOROOT, GOMODCACHE, GOPATH, CARGO_HOME, HOME and PATH.
  PackageSources();

  // The places where this machine may have a file that was at `path` on another.
  std::vector<std::string> places(std::string_view path, std::span<const SourceRoot> roots) const;

 private:
  void add_go_module_places(std::string_view path, std::span<const SourceRoot> roots,
                            std::vector<std::string>& places) const;
  void add_go_library_places(std::string_view path, std::vector<std::string>& places) const;
  void add_cargo_places(std::string_view path, std::span<const SourceRoot> roots,
                        std::vector<std::string>& places) const;

  std::string go_root_;
  std::string go_module_cache_;
  std::string cargo_home_;
};

// Whether the path is clearly a dependency's or the system's, so that a file of the project that
// merely has the same name is not it.
bool is_dependency_path(std::string_view path);

}  // namespace profscope
