#include "symbolize/resolve/go_lines.h"

#include <algorithm>

#include "symbolize/object/elf_file.h"

namespace profscope {

void add_go_lines(const LocatedBinary& binary, std::span<const BinaryAddress> addresses,
                  Resolution& resolution) {
  const auto lacks_line = [](const ResolvedFrames& at) { return at.empty() || at[0].line == 0; };
  if (!binary.code || !binary.code->has_go_table ||
      std::none_of(resolution.frames.begin(), resolution.frames.end(), lacks_line)) {
    return;
  }
  Result<MappedBytes> file = MappedBytes::open(binary.code->path);
  const Result<GoTable> table = file ? read_go_table(*file) : file.error();
  if (!table) return resolution.failures.push_back({binary.code->path, table.error().message});

  if (resolution.tool.empty()) resolution.tool = "Go's line table";
  for (size_t index = 0; index < addresses.size(); ++index) {
    ResolvedFrames& frames = resolution.frames[index];
    if (!lacks_line(frames)) continue;
    const std::vector<GoFrame> found = table->frames_at(static_cast<uint64_t>(addresses[index]));
    if (!found.empty()) frames.clear();
    for (const GoFrame& frame : found) {
      frames.push_back({.function = resolution.strings.intern(frame.function),
                        .file = resolution.strings.intern(frame.file),
                        .line = frame.line,
                        .start_line = frame.start_line});
    }
  }
}

}  // namespace profscope
