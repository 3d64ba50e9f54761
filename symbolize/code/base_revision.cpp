#include "symbolize/code/base_revision.h"

#include <algorithm>
#include <initializer_list>

#include "profile/base/text.h"
#include "symbolize/support/paths.h"
#include "symbolize/support/tools.h"

namespace profscope {
namespace {

Result<std::string> run_git(const std::string& folder,
                            std::initializer_list<std::string> arguments) {
  Command command{{"git", "-C", folder, "--no-optional-locks", "--literal-pathspecs"}};
  command.arguments.insert(command.arguments.end(), arguments);
  return run_tool(std::move(command), 0);
}

// 12 of "-12,3" or "+12".
int64_t first_line_of_range(std::string_view range) {
  return parse_int(range.substr(1, range.find(',') - 1)).value_or(0);
}

// A unified diff of one file. A hunk begins with "@@ -BASE_LINE,COUNT +LINE,COUNT @@".
SourceDiff parse_unified_diff(std::string_view text) {
  SourceDiff diff;
  int64_t base_line = -1;
  int64_t line = -1;
  for (std::string_view row : split(text, '\n')) {
    consume_suffix(row, "\r");
    if (row.starts_with("@@ ")) {
      const std::vector<std::string_view> fields = split_fields(row);
      if (fields.size() < 3) continue;
      base_line = first_line_of_range(fields[1]);
      line = first_line_of_range(fields[2]);
    } else if (line < 0 || row.starts_with('\\')) {
      continue;  // the heading, or "\ No newline at end of file"
    } else if (row.starts_with('-')) {
      diff.removed.push_back({base_line++, std::string(row.substr(1))});
    } else if (row.starts_with('+')) {
      diff.added.push_back(line++);
    } else {
      ++base_line;
      ++line;
    }
  }
  return diff;
}

// The longest path of a deleted file that ends `written_path`, or "".
std::string deleted_file(const std::string& folder, const std::string& commit,
                         std::string_view written_path) {
  const Result<std::string> names = run_git(
      folder, {"diff", "--name-only", "-z", "--no-renames", "--diff-filter=D", commit, "--"});
  std::string_view best;
  const std::string whole = fmt::format("/{}", written_path);
  for (const std::string_view name : split(names ? std::string_view(*names) : "", '\0')) {
    if (name.size() > best.size() && whole.ends_with(fmt::format("/{}", name))) best = name;
  }
  return std::string(best);
}

}  // namespace

Result<BaseRevision> BaseRevision::open(const std::string& revision,
                                        std::span<const std::string> folders) {
  std::vector<Checkout> checkouts;
  std::string problem;
  for (const std::string& folder : folders) {
    const Result<std::string> top = run_git(folder, {"rev-parse", "--show-toplevel"});
    if (!top) {
      if (!problem.empty()) continue;
      problem = fmt::format("git {}; run in the checkout, or name it with -source_path",
                            top.error().message);
      continue;
    }
    const std::string root = real_path(std::string(trim(*top)));
    const Result<std::string> commit =
        run_git(root, {"rev-parse", "--verify", "--end-of-options", revision + "^{commit}"});
    if (commit) {
      checkouts.push_back({root.ends_with('/') ? root : root + '/', std::string(trim(*commit))});
    } else {
      problem = fmt::format("{} has no commit {}; a shallow clone may need `git fetch`",
                            printable(root), quote(revision));
    }
  }
  if (checkouts.empty()) return fail("-base_revision: {}", problem);
  std::sort(checkouts.begin(), checkouts.end(),
            [](const Checkout& a, const Checkout& b) { return a.folder > b.folder; });
  return BaseRevision(revision, std::move(checkouts));
}

std::optional<SourceDiff> BaseRevision::diff_of(const Checkout& checkout,
                                                const std::string& path) const {
  // A line that was only indented anew is the same line.
  const Result<std::string> text =
      run_git(checkout.folder, {"diff", "--unified=0", "--ignore-all-space", "--text", "--no-color",
                                "--no-ext-diff", "--no-textconv", checkout.commit, "--", path});
  if (!text) return std::nullopt;
  // git is as silent about a file that it does not track, such as a generated one.
  if (text->empty() &&
      !run_git(checkout.folder, {"cat-file", "-e", checkout.commit + ':' + path})) {
    return std::nullopt;
  }
  SourceDiff diff = parse_unified_diff(*text);
  diff.revision = revision_;
  return diff;
}

void BaseRevision::compare(std::string_view written_path, SourceText& source) const {
  if (!source.ties.empty()) return;
  const std::string found = source.local_path.empty() ? "" : real_path(source.local_path);
  for (const Checkout& checkout : checkouts_) {
    if (!found.empty() && !found.starts_with(checkout.folder)) continue;
    const std::string path = found.empty()
                                 ? deleted_file(checkout.folder, checkout.commit, written_path)
                                 : found.substr(checkout.folder.size());
    std::optional<SourceDiff> diff = path.empty() ? std::nullopt : diff_of(checkout, path);
    if (!diff) continue;
    if (found.empty()) source = {.local_path = fmt::format("{}:{}", revision_, path)};
    source.diff = *std::move(diff);
    return;
  }
}

}  // namespace profscope
