#include "profile/formats/perf/script_stack.h"

#include <string>
#include <utility>

#include "profile/base/text.h"
#include "profile/formats/text/lines.h"
#include "profile/model/perf_marks.h"

namespace profscope {
namespace {

// What stands for a frame with no symbol: "[libjvm.so]".
std::string perf_placeholder(std::string_view object) {
  if (object.empty()) return "[unknown]";
  return object.starts_with('[') ? std::string(object) : fmt::format("[{}]", base_name(object));
}

}  // namespace

bool PerfStack::add_frame(std::string_view line) { return add_frame(line, next_place(line)); }

bool PerfStack::add_sampled_frame(std::string_view text) { return add_frame(text, kHeader); }

bool PerfStack::add_frame(std::string_view line, Place place) {
  const std::optional<Frame>& frame = frame_caches_[place].get(
      line, [&](std::string_view text) { return make_frame(text, place); });
  if (!frame) return false;
  const Callee callee = next_callee();
  frames_.emplace_back(*frame).callee = callee;
  return true;
}

bool PerfStack::add_callers(std::string_view lines) {
  // So many would show that this recording's stacks do not repeat.
  constexpr size_t kMostKnownFrames = size_t{4} << 20;
  if (frames_.back().is_inlined || known_frames_.size() > kMostKnownFrames) return false;
  const Callers callers = known_callers_[frames_.back().is_in_kernel ? 1 : 0].get(
      lines, [&](std::string_view text) { return read_callers(text); });
  const auto frames = std::span(known_frames_).subspan(callers.first, callers.count);
  frames_.insert(frames_.end(), frames.begin(), frames.end());
  return !frames.empty();
}

PerfStack::Callers PerfStack::read_callers(std::string_view lines) {
  bool are_frames = true;
  while (are_frames && !lines.empty()) {
    are_frames = lines.starts_with('\t') && add_frame(take_line(lines));
  }
  const size_t first = known_frames_.size();
  if (are_frames) known_frames_.insert(known_frames_.end(), frames_.begin() + 1, frames_.end());
  frames_.resize(1);
  return {first, known_frames_.size() - first};
}

PerfStack::Callee PerfStack::next_callee() const {
  if (frames_.empty()) return Callee::kNone;
  const Frame& last = frames_.back();
  if (last.is_inlined) return last.callee;
  return last.is_in_kernel ? Callee::kInKernel : Callee::kInProgram;
}

PerfStack::Place PerfStack::next_place(std::string_view line) const {
  const Callee callee = next_callee();
  if (callee == Callee::kNone) return kLeaf;
  // The kernel is entered from the very instruction that the program was at.
  return callee == Callee::kInKernel && !trim(line).starts_with("ffff") ? kLeaf : kCaller;
}

bool PerfStack::add_source_line(std::string_view line) {
  const std::optional<PerfSourceLine> source = parse_perf_source_line(line);
  if (!source || frames_.empty()) return false;
  Frame& frame = frames_.back();
  frame.is_inlined |= source->is_inlined;
  if (source->file.empty()) return true;

  const Profile& profile = builder_.profile();
  const std::span<const Line> lines = profile.lines_of(frame.location);
  lines_.assign(lines.begin(), lines.end());
  Function function = profile.functions[lines_.front().function];
  function.file_id = 0;
  function.file = builder_.string(source->file);
  lines_.front() = {builder_.function(function), source->line};
  const Location location = profile.locations[frame.location];
  frame.location = builder_.location(location.mapping, location.address, lines_);
  return true;
}

std::span<const LocationId> PerfStack::locations() {
  if (frames_.empty()) add_frame("0 [unknown]");
  const auto address = [&](size_t index) {
    return builder_.profile().locations[frames_[index].location].address;
  };
  locations_.clear();
  for (size_t first = 0; first < frames_.size();) {
    size_t end = first + 1;
    while (frames_[end - 1].is_inlined && end < frames_.size() && address(end) == address(first)) {
      ++end;
    }
    locations_.push_back(end == first + 1 ? frames_[first].location
                                          : join(std::span(frames_).subspan(first, end - first)));
    first = end;
  }
  return locations_;
}

std::optional<PerfStack::Frame> PerfStack::make_frame(std::string_view line, Place place) {
  const std::optional<PerfFrame> frame = parse_perf_frame(line);
  if (!frame) return std::nullopt;
  lines_.clear();
  add_lines(*frame);
  const uint64_t printed = frame->offset.value_or(frame->address);
  const bool may_be_offset = (frame->offset || place != kHeader) && printed < kPerfOffsetLimit;
  const MappingId object = mapping(frame->object, may_be_offset);
  const uint64_t address = printed - (place == kCaller && printed > 0 ? 1 : 0);
  return Frame{builder_.location(object, address, lines_), frame->is_inlined,
               frame->address >> 48 == 0xffff};
}

// perf has found the symbols, and does not say where an object was loaded.
MappingId PerfStack::mapping(std::string_view object, bool has_offsets) {
  if (object.empty()) return kNone<MappingId>;
  return mappings_[has_offsets ? 1 : 0].get(object, [&](std::string_view file) {
    // With `perf inject --jit` each function is an object: too many to search for a free ID.
    return builder_.add_mapping({.file_id = builder_.profile().mappings.size() + 1,
                                 .limit = has_offsets ? kPerfOffsetLimit : UINT64_MAX,
                                 .file = builder_.string(file),
                                 .has_functions = true});
  });
}

// Only a name that is still mangled has a system name, so that the others stay as perf wrote them.
void PerfStack::add_line(std::string_view name) {
  const StringId text = builder_.string(name);
  const StringId system_name = name.starts_with("_Z") ? text : StringId::kEmpty;
  lines_.push_back({builder_.function({.name = text, .system_name = system_name})});
}

void PerfStack::add_lines(const PerfFrame& frame) {
  if (frame.symbol.empty()) return add_line(perf_placeholder(frame.object));
  if (!frame.object.ends_with(".map")) return add_line(frame.symbol);
  for (const std::string_view name : jit_inlined_names(frame.symbol)) add_line(name);
}

LocationId PerfStack::join(std::span<const Frame> frames) {
  lines_.clear();
  for (const Frame& frame : frames) {
    const std::span<const Line> lines = builder_.profile().lines_of(frame.location);
    lines_.insert(lines_.end(), lines.begin(), lines.end());
  }
  const Location outermost = builder_.profile().locations[frames.back().location];
  return builder_.location(outermost.mapping, outermost.address, lines_);
}

}  // namespace profscope
