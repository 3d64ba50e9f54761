#include "tests/fuzz/specimen.h"

#include <array>
#include <set>
#include <utility>

#include "profile/model/builder.h"

namespace profscope {
namespace {

Profile build_specimen() {
  ProfileBuilder builder;
  builder.add_sample_type({"samples", "count"});
  builder.add_sample_type({"heap", "bytes", true});
  builder.add_sample_type({"cpu", "nanoseconds"});
  const MappingId binary =
      builder.add_mapping({.start = 0x1000, .limit = 0x2000, .file = builder.string("app")});
  const auto at = [&](uint64_t address, std::string_view name, int64_t line) {
    const Line only{builder.function(name, "a.c", line / 4 * 4), line};
    return builder.location(binary, address, {&only, 1});
  };
  const std::array frames = {builder.frame("runtime.mallocgc", "malloc.go", 9),
                             at(0x1004, "parse", 5), at(0x1008, "parse", 7),
                             at(0x1024, "main", 20)};
  const TrackId track = builder.add_track({.name = builder.string("thread 1")});
  for (int64_t step = 0; step < 4; ++step) {
    const int64_t time = builder.add_census(step * 1'000'000'000);
    const LabelSetId labels = builder.labels(
        std::array{builder.number_label("thread", step % 2), builder.text_label("user", "ann"),
                   builder.number_label("bytes", 64 << step, "bytes")});
    builder.add_sample(std::span(frames).subspan(step), std::array{step, 100 - step, 5000 * step},
                       labels, time);
    builder.add_interval({time, time + 5000, track, builder.string("work")});
    builder.add_marker({time, track, builder.string("mark")});
    builder.add_reading({time, step, builder.string("size"), builder.string("bytes")});
  }
  return std::move(builder).finish();
}

class SpecimenCode final : public CodeProvider {
 public:
  SourceText source(std::string_view path, std::string_view) override {
    SourceText text{.local_path = std::string(path), .line_count = 24};
    for (int64_t number = 1; number <= text.line_count; ++number) {
      text.lines.push_back({number, number % 8 == 1 ? "func main() {" : "\tif a < b {}"});
    }
    return text;
  }

  Result<std::vector<Routine>> routines(const MappedFile&, std::span<const uint64_t> addresses,
                                        AssemblySyntax) override {
    constexpr uint64_t kSize = 16;
    std::set<uint64_t> starts;
    for (const uint64_t address : addresses) {
      if (address < UINT64_MAX - kSize) starts.insert(address / kSize * kSize);
    }
    std::vector<Routine> found;
    for (const uint64_t start : starts) {
      found.push_back({.name = "parse", .start = start, .end = start + kSize});
      found.back().instructions = {{start, "push    %rbp", {{"parse", "a.c", 5}}},
                                   {start + 8, "ret", {{"next", "a.h", 2}, {"parse", "a.c", 7}}}};
    }
    return found;
  }
};

}  // namespace

const Profile& specimen_profile() {
  static const Profile profile = build_specimen();
  return profile;
}

CodeProvider& specimen_code() {
  static SpecimenCode code;
  return code;
}

}  // namespace profscope
