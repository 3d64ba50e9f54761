// Costs that are common in any program, and have a usual cure.
#pragma once

#include <span>
#include <string_view>

namespace profscope {

struct KnownCost {
  std::string_view id;  // for the API
  std::string_view title;
  std::string_view advice;
  bool is_time_only;                   // in a profile of memory, every stack would have it or none
  std::string_view functions;          // a regular expression that RE2 and JavaScript read alike
  std::string_view relation = "from";  // the words before a caller's name
};

// A sample counts for the first of them that its stack has.
std::span<const KnownCost> known_costs();

// The collector works on behalf of those who allocate, mostly on threads of its own.
inline constexpr std::string_view kCollectionCost = "gc";
inline constexpr std::string_view kAllocationCost = "allocation";
// What is left: stacks with no function of the user's, and no other known cost.
inline constexpr std::string_view kUncalledCost = "uncalled";

// Whether it is one of the functions with which every process or thread begins.
bool is_entry_point(std::string_view function);

}  // namespace profscope
