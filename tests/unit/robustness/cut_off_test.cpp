// A file that stops short gives an error, or what came before the cut.
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#include "profile/base/text.h"
#include "profile/formats/compression.h"
#include "profile/formats/readers.h"
#include "profile/host/files.h"
#include "profile/host/native.h"
#include "tests/unit/robustness/inputs.h"
#include "tests/unit/support/support.h"

namespace profscope {
namespace {

constexpr size_t kCuts = 50;

std::map<std::string, int64_t> magnitudes_by_type(const Profile& profile) {
  std::map<std::string, int64_t> sums;
  const size_t width = profile.sample_types.size();
  for (size_t type = 0; type < width; ++type) {
    int64_t& sum = sums[profile.sample_types[type].type];
    for (const auto& chunk : profile.chunks) {
      for (const int64_t value : chunk->values[type].to_vector()) sum += std::abs(value);
    }
  }
  return sums;
}

Status check_cut(std::string_view bytes, const Profile& whole) {
  const Result<Profile> part = read_profile(bytes);
  if (!part) return part.error().message.empty() ? Status(Error{"no reason is given"}) : Status();

  Input input(memory_source(bytes), {});
  const std::string_view plain = input.peek_all();
  // Two words of any first line, such as "app 7", are a folded stack too.
  if (!contains(plain, "\n") && split_fields(plain).size() == 2 && !part->notes.empty()) return {};

  const auto whole_sums = magnitudes_by_type(whole);
  for (const auto& [type, sum] : magnitudes_by_type(*part)) {
    const auto found = whole_sums.find(type);
    if (sum > (found == whole_sums.end() ? 0 : found->second)) {
      return fail("it has {} of {}, which is more than the whole file has", sum, type);
    }
  }
  // Nothing shows that a text was cut after a line, or profile.proto after a field.
  const bool may_look_whole = input.status() && (plain.ends_with('\n') || is_pprof(plain));
  if (may_look_whole || !part->notes.empty() || magnitudes_by_type(*part) == whole_sums) return {};
  return fail("samples are lost without a note");
}

// Returns whether the bytes are a profile.
bool check_cuts(const std::string& bytes) {
  const Result<Profile> whole = read_profile(bytes);
  if (!whole) return false;
  std::vector<Status> outcomes(kCuts);
  const auto size_at = [&](size_t cut) { return bytes.size() * (cut + 1) / (kCuts + 1); };
  thread_pool().for_each(kCuts, [&](size_t cut, size_t) {
    outcomes[cut] = check_cut(std::string_view(bytes).substr(0, size_at(cut)), *whole);
  });
  for (size_t cut = 0; cut < kCuts; ++cut) {
    INFO("cut after " << size_at(cut) << " of " << bytes.size() << " bytes");
    CHECK(error_of(outcomes[cut]) == "no error");
  }
  return true;
}

}  // namespace

TEST_CASE("the project's profiles may be cut off anywhere, plain or gzipped") {
  int profiles = 0;
  for (const std::string_view folder : {"tests/fixtures", "tests/fuzz/seeds/profiles"}) {
    for (const std::string& path : files_under(folder)) {
      INFO(path);
      const std::string bytes = must(read_file(path));
      Input input(memory_source(bytes), {});
      const std::string plain(input.peek_all());
      if (check_cuts(plain) && check_cuts(gzip(plain))) ++profiles;
    }
  }
  CHECK(profiles >= 20);
}

TEST_CASE("the corpus may be cut off anywhere", "[corpus]") {
  for (const std::string& path : files_under("../shared/corpus")) {
    INFO(path);
    if (!path.ends_with(".tsv") && !path.ends_with(".hs")) check_cuts(must(read_file(path)));
  }
}

}  // namespace profscope
