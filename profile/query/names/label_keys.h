// What labels mean: their units, how they are shown, and which name a thread or a span.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "profile/model/profile.h"

namespace profscope {

// The unit of each numeric key: the first that its labels give; failing that "bytes" for
// "alignment" and "request", or else the key itself, as in pprof.
std::unordered_map<StringId, std::string> numeric_label_units(const Profile& profile);

// The text, or the exact number with no unit. Span IDs are unsigned.
std::string label_value_text(const Profile& profile, const Label& label);

// Values as people read them: "1MB", or "worker 7" for a thread that has a name.
class LabelTexts {
 public:
  explicit LabelTexts(const Profile& profile);

  std::string of(const Label& label) const;
  // Of the key's numbers, if they measure memory or time.
  std::string unit(StringId key) const;
  static std::string of_missing(std::string_view key);

 private:
  const Profile& profile_;
  std::unordered_map<StringId, std::string> units_;
  std::unordered_map<std::string_view, std::string_view> thread_names_;  // by ID
};

// The keys that the profile has, best first: those that identify a thread (just `thread_label`
// if that is given), those that name one, and those that identify a span or a trace.
std::vector<StringId> thread_keys(const Profile& profile, std::string_view thread_label);
std::vector<StringId> thread_name_keys(const Profile& profile);
std::vector<StringId> span_keys(const Profile& profile);

}  // namespace profscope
