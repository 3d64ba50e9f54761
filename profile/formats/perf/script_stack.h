#pragma once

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
  bool add_frame(std::string_view line);
  bool add_source_line(std::string_view line);

  void clear() { frames_.clear(); }
  size_t depth() const { return frames_.size(); }
  // Leaf first, with inlined frames joined to their callers. Valid until the next call.
  std::span<const LocationId> locations();

 private:
  struct Frame {
    LocationId location{};
    bool is_inlined = false;
  };

  std::optional<Frame> make_frame(std::string_view line);
  MappingId mapping(std::string_view object);
  void add_line(std::string_view name);
  void add_lines(const PerfFrame& frame);
  LocationId join(std::span<const Frame> frames);

  ProfileBuilder& builder_;
  TextCache<std::optional<Frame>> frame_cache_;
  TextCache<MappingId> mappings_;
  std::vector<Frame> frames_;
  std::vector<LocationId> locations_;
  std::vector<Line> lines_;
};

}  // namespace profscope
