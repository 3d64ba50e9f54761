// pprof's switches that stand for a value of an option: -cum for -sort=cum.
#pragma once

#include <string_view>

namespace profscope {

struct Shortcut {
  std::string_view name;
  std::string_view option;
  std::string_view value;
  bool sets_mean = false;
};

// Where several choose the sample type, the first here wins.
inline constexpr Shortcut kShortcuts[] = {
    {"flat", "sort", "flat"},
    {"cum", "sort", "cum"},
    {"functions", "granularity", "functions"},
    {"filefunctions", "granularity", "filefunctions"},
    {"files", "granularity", "files"},
    {"lines", "granularity", "lines"},
    {"addresses", "granularity", "addresses"},
    {"total_delay", "sample_index", "delay"},
    {"mean_delay", "sample_index", "delay", true},
    {"contentions", "sample_index", "contentions"},
    {"inuse_space", "sample_index", "inuse_space"},
    {"inuse_objects", "sample_index", "inuse_objects"},
    {"alloc_space", "sample_index", "alloc_space"},
    {"alloc_objects", "sample_index", "alloc_objects"},
};

inline const Shortcut* find_shortcut(std::string_view name) {
  for (const Shortcut& shortcut : kShortcuts) {
    if (shortcut.name == name) return &shortcut;
  }
  return nullptr;
}

}  // namespace profscope
