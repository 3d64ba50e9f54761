// The text of a profile's source files, and what a diff says of their lines.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "profile/model/profile.h"
#include "profile/query/options/code_provider.h"

namespace profscope {

// Asks the provider for each file once.
class SourceFiles {
 public:
  SourceFiles(const Profile& profile, CodeProvider* provider)
      : profile_(profile), provider_(provider) {}

  // `user` is a location in that file, whose binary debuginfod may know.
  const SourceText& load(std::string_view path, LocationId user);

 private:
  const Profile& profile_;
  CodeProvider* provider_;
  std::map<std::string_view, SourceText> files_;
};

// Of ordered lines, those from `first` to `last`, both included.
std::span<const SourceLine> lines_between(std::span<const SourceLine> lines, int64_t first,
                                          int64_t last);

// Null if there is no such line.
const std::string* text_of_line(std::span<const SourceLine> lines, int64_t number);

// Whether the line is blank or a comment.
bool holds_no_code(std::string_view line);

// The number that a line of the base revision has now, unless it was removed.
std::optional<int64_t> current_line(const SourceDiff& diff, int64_t base_line);

// The current line above which a removed one stood.
int64_t place_of_removed(const SourceDiff& diff, int64_t base_line);

bool was_added(const SourceDiff& diff, int64_t line);

}  // namespace profscope
