#include "profile/formats/skipped_records.h"

#include <utility>

namespace profscope {

void SkippedRecords::add(Error problem) {
  if (count_++ == 0) first_ = std::move(problem);
}

Status SkippedRecords::add_line(const LineReader& lines, Error cause) {
  if (lines.is_unterminated() && !is_strict_) return cause;
  add(lines.error("{}", cause.message));
  return {};
}

Status SkippedRecords::report(int64_t total, Profile& profile) const {
  if (count_ == 0) return {};
  if (is_strict_ || count_ > total - count_) return first_;
  profile.notes.push_back(fmt::format("{} {} of {} {}, {} {}", verb_, count_, total, plural_,
                                      count_ == 1 ? "at" : "the first at", first_.message));
  return {};
}

}  // namespace profscope
