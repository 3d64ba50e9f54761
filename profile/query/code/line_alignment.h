// In a comparison, the baseline's line numbers are those of an older text. This finds where its
// lines are in the current one. See docs/sources.md.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profile/base/result.h"
#include "profile/query/code/function_versions.h"
#include "profile/query/code/source_files.h"

namespace profscope {

// How the two sides' lines were matched. A listing takes the last that any of its records has.
enum class Alignment : uint8_t { kNone, kFirstLine, kDiff, kApart };

// Where the baseline's lines of one function record go.
struct Placement {
  Alignment alignment = Alignment::kNone;
  int64_t shift = 0;
  const SourceDiff* diff = nullptr;  // in place of the shift
  std::string mismatch{};            // why the sides are apart, or why the diff was not used

  // Nothing if the line has no counterpart. Line 0, the unknown one, stays.
  std::optional<int64_t> place(int64_t base_line) const;
  // The same, even if the sides are apart.
  std::optional<int64_t> guess(int64_t base_line) const;
};

class LineAlignment {
 public:
  static Result<LineAlignment> of(const Query& query);
  // Good only for is_edited. Without -base_revision it costs nothing.
  static Result<LineAlignment> of_edits(const Query& query);

  const FunctionVersions& versions() const { return *versions_; }
  bool has_base_revision() const { return has_base_revision_; }

  // Decides for these functions, in one pass over the stacks. Others keep their line numbers.
  Status align(const Query& query, std::span<const FunctionId> functions);
  const Placement& placement(FunctionId id) const;

  // Whether the diff against -base_revision changes code in the function's extent.
  bool is_edited(FunctionId id);
  // The same for any function of that name.
  bool is_edited(std::string_view name);

 private:
  class Evidence;

  LineAlignment(const Query& query, Shared<FunctionVersions> versions);

  const SourceText& source_of(FunctionId id);
  // How far the function's first line moved, if both sides have it.
  std::optional<int64_t> shift_of(FunctionId id) const;
  // The same for a file's functions, by their first lines in the baseline.
  const std::map<int64_t, int64_t>& shifts_in(StringId file);
  // Whether the file has a diff, and it moves each function to where the profile says.
  bool has_fitting_diff(FunctionId id);
  Placement decide(FunctionId id, const Evidence& evidence);
  Placement by_first_line(FunctionId id, const Evidence& evidence);

  const Profile& profile_;
  bool has_base_revision_;
  Shared<FunctionVersions> versions_;
  SourceFiles files_;
  std::map<FunctionId, Placement> placements_;
  std::map<StringId, std::map<int64_t, int64_t>> shifts_;  // by file
  std::map<StringId, bool> diff_fits_;                     // by file
  std::multimap<std::string_view, FunctionId> by_name_;    // filled when first needed
};

}  // namespace profscope
