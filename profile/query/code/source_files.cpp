#include "profile/query/code/source_files.h"

#include <algorithm>

#include "profile/base/text.h"

namespace profscope {
namespace {

// The current number of the last line, up to `base_line`, that was kept; 0 if there is none.
int64_t last_kept_line(const SourceDiff& diff, int64_t base_line) {
  const int64_t kept = std::min<int64_t>(base_line, INT32_MAX) -
                       std::ssize(lines_between(diff.removed, 1, base_line));
  // An added line comes first if fewer kept lines than that are above it.
  const auto later = std::partition_point(diff.added.begin(), diff.added.end(), [&](auto& added) {
    return added <= kept + (&added - diff.added.data());
  });
  return kept + (later - diff.added.begin());
}

}  // namespace

const SourceText& SourceFiles::load(std::string_view path, LocationId user) {
  const auto [entry, is_new] = files_.try_emplace(path);
  if (is_new && provider_ != nullptr && !path.empty()) {
    const MappingId mapping = profile_.locations[user].mapping;
    entry->second = provider_->source(path, MappedFile::of(profile_, mapping).build_id);
  }
  return entry->second;
}

std::span<const SourceLine> lines_between(std::span<const SourceLine> lines, int64_t first,
                                          int64_t last) {
  const SourceLine* const end = lines.data() + lines.size();
  const SourceLine* const from = std::partition_point(
      lines.data(), end, [&](const SourceLine& line) { return line.number < first; });
  const SourceLine* const to =
      std::partition_point(from, end, [&](const SourceLine& line) { return line.number <= last; });
  return {from, static_cast<size_t>(to - from)};
}

const std::string* text_of_line(std::span<const SourceLine> lines, int64_t number) {
  const std::span<const SourceLine> found = lines_between(lines, number, number);
  return found.empty() ? nullptr : &found.front().text;
}

bool holds_no_code(std::string_view line) {
  line = trim(line);
  const bool is_block = line.starts_with("/*") && line.find("*/") >= line.size() - 2;
  return line.empty() || is_block || line.starts_with("//") || line.starts_with("# ") ||
         line.starts_with("-- ");
}

std::optional<int64_t> current_line(const SourceDiff& diff, int64_t base_line) {
  if (text_of_line(diff.removed, base_line) != nullptr) return std::nullopt;
  return last_kept_line(diff, base_line);
}

int64_t place_of_removed(const SourceDiff& diff, int64_t base_line) {
  return last_kept_line(diff, base_line) + 1;
}

bool was_added(const SourceDiff& diff, int64_t line) {
  return std::binary_search(diff.added.begin(), diff.added.end(), line);
}

}  // namespace profscope
