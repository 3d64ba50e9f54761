#include "symbolize/code/source_finder.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "profile/base/text.h"
#include "profile/query/names/nodes.h"
#include "symbolize/support/mapped_bytes.h"
#include "symbolize/support/paths.h"

namespace profscope {
namespace {

// SQLite's amalgamation, about the largest that anyone profiles, is 9 MB.
constexpr size_t kMaxSourceSize = size_t{16} << 20;
constexpr size_t kMaxSourcePathLength = 4096;

Result<std::vector<SourceLine>> read_source_lines(const std::string& path) {
  TRY_ASSIGN(const MappedBytes file, MappedBytes::open(path));
  std::string_view text = file.bytes();
  if (text.size() > kMaxSourceSize) return fail("larger than {} MB", kMaxSourceSize >> 20);
  if (text.find('\0') != std::string_view::npos) return Error{"not text"};
  return split_source_lines(text);
}

std::string with_forward_slashes(std::string_view path) {
  std::string text(path);
  std::replace(text.begin(), text.end(), '\\', '/');
  return text;
}

bool has_drive_letter(std::string_view path) { return path.size() > 2 && path[1] == ':'; }

// `folder` and each one above it.
std::vector<std::string> folder_and_parents(const std::string& folder) {
  std::vector<std::string> folders = {real_path(folder)};
  while (folders.back() != folder_of(folders.back())) folders.push_back(folder_of(folders.back()));
  return folders;
}

std::vector<SourceRoot> source_roots(std::string_view source_path) {
  std::vector<SourceRoot> roots;
  const auto add = [&](const std::string& folder, bool named) {
    const auto same = [&](const SourceRoot& root) { return root.folder == folder; };
    if (std::none_of(roots.begin(), roots.end(), same)) roots.push_back({folder, named});
  };
  for (const std::string& folder : split_path_list(source_path)) add(real_path(folder), true);
  add(real_path("."), false);
  for (const std::string& folder : folder_and_parents(".")) {
    for (const char* mark : {".git", ".hg", ".jj", ".svn", "MODULE.bazel", "WORKSPACE"}) {
      if (!path_exists(join_path(folder, mark))) continue;
      add(folder, false);
      return roots;
    }
  }
  return roots;
}

}  // namespace

std::vector<SourceLine> split_source_lines(std::string_view text) {
  consume_suffix(text, "\n");
  std::vector<SourceLine> lines;
  for (std::string_view line : split(text, '\n')) {
    consume_suffix(line, "\r");
    lines.push_back({static_cast<int64_t>(lines.size()) + 1, std::string(line)});
  }
  return lines;
}

std::optional<std::string> substitute_path(const std::string& path, std::string_view rule) {
  const size_t equals = rule.find('=');
  const std::string from = with_forward_slashes(rule.substr(0, equals));
  std::string_view rest = path;
  if (!consume_prefix(rest, from)) return std::nullopt;
  const std::string_view to = rule.substr(equals + 1);
  if (rest.empty()) return std::string(to);
  if (!from.ends_with('/') && !rest.starts_with('/')) return std::nullopt;
  return join_path(to.empty() ? "." : to, rest);
}

class SourceFinder::Search {
 public:
  explicit Search(SourceChanges& changes) : changes_(changes) {}

  // Whether the file was read. A `quiet` place is listed only if something unusable is there.
  bool read(const std::string& path, bool quiet = false) {
    if (!seen_.insert(path).second) return false;
    Result<std::vector<SourceLine>> lines = read_source_lines(path);
    if (!lines) {
      if (!quiet || lines.error().message != "not found") miss(path, lines.error().message);
      return false;
    }
    text_ = {.local_path = path, .line_count = static_cast<int64_t>(lines->size())};
    text_.lines = *std::move(lines);
    text_.has_changed = changes_.has_changed(text_);
    return true;
  }
  // A download is new, but has the text that was compiled.
  bool read_download(const std::string& path) {
    const bool found = read(path);
    text_.has_changed = false;
    return found;
  }
  bool read_any(const std::vector<std::string>& paths) {
    return std::any_of(paths.begin(), paths.end(), [&](const auto& path) { return read(path); });
  }
  // Whether the matches settle the search, by giving a file or a tie.
  bool settle(const SuffixMatches& matches) {
    if (matches.paths.size() < 2) return read_any(matches.paths);
    text_ = {.ties = matches.paths};
    return true;
  }
  void miss(std::string_view place, std::string_view outcome) {
    text_.tried.push_back(fmt::format("{}: {}", printable(place), outcome));
  }

  SourceText take() { return std::move(text_); }

 private:
  SourceChanges& changes_;
  SourceText text_;
  std::set<std::string> seen_;
};

SourceFinder::SourceFinder(const SourceSearchOptions& options)
    : source_map_(options.source_map),
      tools_(options.symbols.tools),
      index_(source_roots(options.source_path)),
      changes_(options.loaded_at) {
  trimming_.source_path = options.source_path;
  trimming_.trim_path = with_forward_slashes(options.trim_path);
}

// -source_map, and then pprof's search.
bool SourceFinder::try_configured(Search& search, std::string_view written_path,
                                  const std::string& path) const {
  for (const std::string& rule : source_map_) {
    const auto mapped = substitute_path(with_forward_slashes(written_path), rule);
    if (mapped && search.read(*mapped)) return true;
  }
  const std::string trimmed = trim_source_path(path, trimming_);
  if (!trimmed.starts_with('/')) {
    for (const SourceRoot& root : index_.roots()) {
      for (const std::string& folder : folder_and_parents(root.folder)) {
        if (search.read(clean_path(join_path(folder, trimmed)), folder != root.folder)) return true;
      }
    }
  }
  return path.starts_with('/') && search.read(path);
}

bool SourceFinder::try_debuginfod(Search& search, std::string_view written_path,
                                  std::string_view build_id) {
  if (build_id.empty() || !written_path.starts_with('/') || !debuginfod_enabled()) return false;
  const std::lock_guard lock(downloads_mutex_);
  const std::string key = fmt::format("{}{}", build_id, written_path);
  auto known = downloads_.find(key);
  if (known == downloads_.end()) {
    known = downloads_.emplace(key, fetch_from_debuginfod(tools_, "source", build_id, written_path))
                .first;
  }
  if (known->second) return search.read_download(*known->second);
  search.miss("debuginfod", known->second.error().message);
  return false;
}

SourceText SourceFinder::find(std::string_view written_path, std::string_view build_id) {
  Search search(changes_);
  if (written_path.size() > kMaxSourcePathLength) {
    search.miss("the path", "too long");
    return search.take();
  }
  const bool from_windows = has_drive_letter(written_path) || contains(written_path, "\\");
  const std::string path =
      clean_path(with_forward_slashes(written_path.substr(has_drive_letter(written_path) ? 2 : 0)));
  if (try_configured(search, written_path, path) ||
      search.read_any(packages_.places(path, index_.roots()))) {
    return search.take();
  }

  const std::string trimmed = trim_source_path(path, {});
  SuffixMatches matches = index_.longest_matches(trimmed, from_windows);
  for (const std::string& other : paths_in_other_jvm_languages(trimmed)) {
    if (!matches.paths.empty() && matches.length >= parts_that_must_match(trimmed)) break;
    SuffixMatches found = index_.longest_matches(other, from_windows);
    if (!found.paths.empty()) matches = std::move(found);
  }
  const bool has_namesakes = !matches.paths.empty();
  if (matches.length < parts_that_must_match(trimmed)) matches.paths.clear();
  // debuginfod has the very file that was compiled, which beats one with just the same name.
  const bool by_name_only = matches.length < 2;
  if (!by_name_only && search.settle(matches)) return search.take();
  if (try_debuginfod(search, written_path, build_id)) return search.take();
  if (by_name_only && search.settle(matches)) return search.take();
  for (const SourceRoot& root : index_.roots()) {
    search.miss(fmt::format("{}/**/{}", root.folder == "/" ? "" : root.folder, base_name(path)),
                has_namesakes ? "no usable match" : "not found");
  }
  return search.take();
}

}  // namespace profscope
