// Finds a file under some folders by the longest matching end of its path.
#pragma once

#include <cstddef>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace profscope {

struct SourceRoot {
  std::string folder;  // absolute
  bool named = false;  // by the user: it wins over the others where the match is as long
};

struct SuffixMatches {
  std::vector<std::string> paths;  // more than one is a tie
  size_t length = 0;               // in parts of the path
};

// The folders are walked once, when they are first needed. Safe to use from several threads.
class SourceIndex {
 public:
  explicit SourceIndex(std::vector<SourceRoot> roots) : roots_(std::move(roots)) {}

  const std::vector<SourceRoot>& roots() const { return roots_; }
  // `path` has forward slashes.
  SuffixMatches longest_matches(std::string_view path, bool ignore_case);

 private:
  struct Entry {
    size_t root;
    std::string path;  // under it
  };

  void walk(size_t root);

  std::vector<SourceRoot> roots_;
  std::once_flag walked_;
  std::unordered_multimap<std::string, Entry> by_lower_name_;
};

}  // namespace profscope
