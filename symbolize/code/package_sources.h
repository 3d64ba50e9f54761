// Where Go, Rust and Bazel keep the sources of what a program depends on.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "symbolize/code/source_index.h"

namespace profscope {

class PackageSources {
 public:
  // Reads GOROOT, GOMODCACHE, GOPATH, CARGO_HOME, RUSTUP_HOME, HOME and PATH.
  PackageSources();

  // The places where this machine may have a file that was at `path` on another.
  std::vector<std::string> places(std::string_view path, std::span<const SourceRoot> roots) const;

 private:
  void add_go_module_places(std::string_view path, std::span<const SourceRoot> roots,
                            std::vector<std::string>& places) const;
  void add_go_library_places(std::string_view path, std::vector<std::string>& places) const;
  void add_rust_library_places(std::string_view path, std::vector<std::string>& places) const;
  void add_cargo_places(std::string_view path, std::span<const SourceRoot> roots,
                        std::vector<std::string>& places) const;

  std::string go_root_;
  std::string go_module_cache_;
  std::string cargo_home_;
  std::string rustup_home_;
};

// JFR records a class but not its file, so "shop/Cart.java" is a guess at the language.
std::vector<std::string> paths_in_other_jvm_languages(std::string_view path);

// How many of the path's last parts a local file must share to be that file. A dependency's
// src/lib.rs is not the project's, so for one the match must take in a folder that tells.
size_t parts_that_must_match(std::string_view path);

}  // namespace profscope
