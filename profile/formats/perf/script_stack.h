#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "profile/formats/perf/script_lines.h"
#include "profile/formats/text/text_cache.h"
#include "profile/model/builder.h"

namespace profscope {

// Turns the frame lines of one `perf script` sample after another into locations.
class PerfStack {
 public:
  explicit PerfStack(ProfileBuilder& builder) : builder_(builder) {}

  // Each says whether the line was of its kind.
  bool add_frame(std::string_view line);          // of a call graph
  bool add_sampled_frame(std::string_view text);  // the end of a header, where there is no graph
  bool add_source_line(std::string_view line);
  // After the leaf: all the other frames, each a whole line. False adds nothing.
  bool add_callers(std::string_view lines);

  void clear() { frames_.clear(); }
  size_t depth() const { return frames_.size(); }
  // Leaf first, with inlined frames joined to their callers. Valid until the next call.
  std::span<const LocationId> locations();

 private:
  // The nearest frame towards the leaf that is not inlined.
  enum class Callee : uint8_t { kNone, kInProgram, kInKernel };
  struct Frame {
    LocationId location{};
    bool is_inlined = false;
    bool is_in_kernel = false;
    Callee callee = Callee::kNone;
  };
  // Where a frame stands says what its address means. In a call graph, that of a program may be
  // an offset in its file, and that of a caller is where the call returns to.
  enum Place : uint8_t { kHeader, kLeaf, kCaller, kPlaces };

  // A part of `known_frames_`. Empty for lines that are not all frames.
  struct Callers {
    size_t first = 0;
    size_t count = 0;
  };

  Callers read_callers(std::string_view lines);
  bool add_frame(std::string_view line, Place place);
  Callee next_callee() const;
  Place next_place(std::string_view line) const;
  std::optional<Frame> make_frame(std::string_view line, Place place);
  MappingId mapping(std::string_view object, bool has_offsets);
  void add_line(std::string_view name);
  void add_lines(const PerfFrame& frame);
  LocationId join(std::span<const Frame> frames);

  ProfileBuilder& builder_;
  std::array<TextCache<std::optional<Frame>>, kPlaces> frame_caches_;
  std::array<TextCache<MappingId>, 2> mappings_;  // by whether their addresses are offsets
  // Most samples have the callers of an earlier one, and one look-up then does for a line each.
  std::array<TextCache<Callers>, 2> known_callers_;  // by whether the leaf is in the kernel
  std::vector<Frame> known_frames_;
  std::vector<Frame> frames_;
  std::vector<LocationId> locations_;
  std::vector<Line> lines_;
};

}  // namespace profscope
