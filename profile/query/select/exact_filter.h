// Filters that name one node, such as "?lines:main.dot catalog.go:72". No regular expression begins
// with a question mark, so they go wherever one does. docs/api.md has their syntax.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "profile/base/result.h"
#include "profile/query/options/query.h"
#include "profile/query/select/frame_filter.h"

namespace profscope {

inline constexpr std::string_view kLibraryFrame = "[library code]";
inline constexpr std::string_view kMissingLabelPrefix = "?missing:";

inline bool is_exact_filter(std::string_view expression) { return expression.starts_with('?'); }

// It points into its expression.
struct ExactFilter {
  // The options under which the node has its name. They need not be those of the query.
  std::string_view granularity{};
  bool noinlines = false;
  bool showcolumns = false;

  bool leaf = false;   // only where it is the node of the stack's band
  bool own = false;    // that band skips libraries
  bool shown = false;  // that band is of the stack as the other filters leave it

  std::string_view key{};  // where there is one, the name is only for people
  std::string_view name{};

  static Result<ExactFilter> parse(std::string_view expression);
  bool names(std::string_view label) const;
};

// The expression for focus or ignore that matches the samples of the band with this name.
std::string band_filter(const Options& options, const SampleType& type, std::string_view name);

// Where a node is.
struct NodePlaces {
  LocationMarks wholes;        // the locations that are nothing else
  std::vector<uint8_t> lines;  // for each of Profile::lines
};

// `profile` has the tables of `frames`, or those from before any filter.
NodePlaces find_node_places(const ExactFilter& filter, const Profile& profile,
                            const VisibleFrames& frames, const Query& query);

// Applies the filters with `leaf`, which come after all others.
Status filter_by_leaves(const Profile& profile, const VisibleFrames& frames, const Query& query,
                        StackCuts& cuts);

}  // namespace profscope
