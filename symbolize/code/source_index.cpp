#include "symbolize/code/source_index.h"

#include <algorithm>
#include <deque>
#include <filesystem>
#include <map>
#include <tuple>

#include "profile/base/text.h"
#include "symbolize/support/paths.h"

namespace profscope {
namespace {

// The current folder may be a home folder, or the root. Beyond this many entries, only files
// whose whole path under the folder is an end of the wanted one are found.
constexpr size_t kMaxIndexedEntries = 100'000;

bool is_worth_indexing(const std::string& folder) {
  const std::string_view name = base_name(folder);
  return !name.starts_with('.') && name != "node_modules" && folder != "/proc" &&
         folder != "/sys" && folder != "/dev";
}

size_t common_suffix_length(const std::vector<std::string_view>& left,
                            const std::vector<std::string_view>& right, bool ignore_case) {
  const auto same = [&](std::string_view a, std::string_view b) {
    return ignore_case ? to_lower(a) == to_lower(b) : a == b;
  };
  const auto differ = std::mismatch(left.rbegin(), left.rend(), right.rbegin(), right.rend(), same);
  return static_cast<size_t>(differ.first - left.rbegin());
}

}  // namespace

// Breadth first, so that what the bound leaves out is the deepest.
void SourceIndex::walk(size_t root) {
  size_t entries = 0;
  for (std::deque<std::string> folders = {""}; !folders.empty(); folders.pop_front()) {
    const std::string& folder = folders.front();
    std::error_code error;
    std::filesystem::directory_iterator at(join_path(roots_[root].folder, folder), error);
    for (; !error && at != std::filesystem::directory_iterator(); at.increment(error)) {
      if (++entries > kMaxIndexedEntries) return;
      const std::string name = at->path().filename().string();
      std::error_code ignored;
      if (at->is_symlink(ignored) || !at->is_directory(ignored)) {
        by_lower_name_.emplace(to_lower(name), Entry{root, join_path(folder, name)});
      } else if (is_worth_indexing(at->path().string())) {
        folders.push_back(join_path(folder, name));
      }
    }
  }
}

SuffixMatches SourceIndex::longest_matches(std::string_view path, bool ignore_case) {
  std::call_once(walked_, [&] {
    for (size_t root = 0; root < roots_.size(); ++root) walk(root);
  });
  const std::vector<std::string_view> wanted = split(path, '/');
  std::tuple<size_t, bool, bool> best{1, false, false};
  std::map<std::string, std::string> by_real_path;
  const auto consider = [&](const SourceRoot& root, std::string_view under) {
    const std::string local = join_path(root.folder, under);
    const size_t length = common_suffix_length(wanted, split(local, '/'), ignore_case);
    // With src/a.c wanted, ./src/a.c is meant rather than ./copy/src/a.c.
    const std::tuple rank(length, root.named, length > 1 && length >= split(under, '/').size());
    std::error_code error;
    if (rank < best || !std::filesystem::is_regular_file(local, error)) return;
    if (rank > best) by_real_path.clear();
    best = rank;
    by_real_path.try_emplace(real_path(local), local);
  };

  // These are found even behind a link, such as Bazel's bazel-out, or past the walk's bound.
  for (size_t start = path.size(); start > 0;) {
    const size_t slash = path.rfind('/', start - 1);
    const std::string_view suffix = path.substr(slash + 1);
    if (suffix.starts_with("../")) break;
    for (const SourceRoot& root : roots_) consider(root, suffix);
    start = slash == std::string_view::npos ? 0 : slash;
  }
  const auto [first, last] = by_lower_name_.equal_range(to_lower(wanted.back()));
  for (auto at = first; at != last; ++at) consider(roots_[at->second.root], at->second.path);

  SuffixMatches matches{.length = std::get<0>(best)};
  for (auto& [real, local] : by_real_path) matches.paths.push_back(std::move(local));
  return matches;
}

}  // namespace profscope
