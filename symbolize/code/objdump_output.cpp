#include "symbolize/code/objdump_output.h"

#include <algorithm>
#include <optional>
#include <string>

#include "profile/base/text.h"
#include "symbolize/support/demangle.h"

namespace profscope {
namespace {

// One layout for both tools' output, and a readable name for a branch's <target+0x10>.
std::string tidy_instruction(std::string_view raw) {
  std::string text;
  // LLVM's comments repeat an operand in hexadecimal.
  for (const std::string_view word : split_fields(raw.substr(0, raw.find("# imm = ")))) {
    if (!text.empty()) text.resize(std::max<size_t>(text.size() + 1, 8), ' ');
    text += word;
  }
  const size_t open = text.rfind("<_");
  if (open == std::string::npos || !text.ends_with('>')) return text;
  const size_t length = text.find_first_of("+>", open) - open - 1;
  const auto name = demangle(std::string_view(text).substr(open + 1, length), NameDetail::kSimple);
  return name ? text.replace(open + 1, length, *name) : text;
}

}  // namespace

// Instructions are the lines "  1139:\tpush %rbp".
void parse_objdump_output(std::string_view output, std::span<Routine> routines) {
  auto routine = routines.begin();
  for (const std::string_view line : split(output, '\n')) {
    const size_t colon = line.find(':');
    if (colon == std::string_view::npos) continue;
    const std::optional<uint64_t> address = parse_uint(trim(line.substr(0, colon)), 16);
    if (!address || contains(line, "file format")) continue;
    while (routine != routines.end() && *address >= routine->end) ++routine;
    if (routine == routines.end()) return;
    if (*address < routine->start) continue;
    routine->instructions.push_back({*address, tidy_instruction(line.substr(colon + 1)), {}});
  }
}

}  // namespace profscope
