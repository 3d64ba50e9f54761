// Evidence, where no build ID tells, of whether a file is the build that was profiled: in that
// build, each caller's address is at the end of a call instruction.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "profile/query/options/code_provider.h"
#include "symbolize/object/object_file.h"

namespace profscope {

// Signal frames and slips of the unwinder miss even in the right build, and one address in twenty
// hits by chance in a wrong one.
struct CallEvidence {
  size_t hits = 0;
  size_t misses = 0;

  bool confirms() const { return hits >= 2 && misses * 10 <= hits; }
  bool casts_doubt() const { return misses >= 3 && misses * 2 > hits; }
  bool contradicts() const { return misses >= 3 && misses > hits * 2; }
  std::string describe_misses() const;
};

// Empty for a file with no code, or with code other than x86's or AArch64's.
CallEvidence weigh_callers(const MappedFile& mapping, const ObjectFile& object,
                           std::span<const uint64_t> callers);

}  // namespace profscope
