#include "profile/formats/legacy/go_comments.h"

#include <optional>

#include "profile/base/text.h"
#include "profile/formats/text/go_labels.h"
#include "profile/formats/text/scanner.h"

namespace profscope {
namespace {

// "main.handle+0x25b	/src/shop/main.go:30". A name may hold spaces, and a paste may lose the
// tabs.
void read_go_frame(std::string_view text, CommentedFrame& frame, ProfileBuilder& builder) {
  const size_t plus = text.find("+0x");
  if (plus == std::string_view::npos) return;
  Scanner scan(text.substr(plus + 1));
  uint64_t offset = 0;
  if (!scan.hex(offset)) return;
  std::string_view file = scan.rest();
  int64_t line = 0;
  take_line_number(file, line);
  frame.entry = frame.address - offset;
  frame.line = Line{builder.function(text.substr(0, plus), file), line};
}

void add_go_labels(std::string_view text, AddressSample& sample, ProfileBuilder& builder) {
  std::vector<Label> labels;
  for (const GoLabel& label : take_go_labels(text).value_or(std::vector<GoLabel>())) {
    labels.push_back(builder.text_label(label.key, label.value));
  }
  if (!labels.empty()) sample.labels = builder.labels(labels);
}

}  // namespace

void read_go_comment(std::string_view line, AddressProfile& profile) {
  Scanner scan(line);
  if (profile.samples.empty() || !scan.literal("#")) return;
  AddressSample& sample = profile.samples.back();
  CommentedFrame frame;
  if (scan.literal("labels:")) {
    add_go_labels(scan.rest(), sample, profile.builder);
  } else if (scan.literal("0x") && scan.hex(frame.address) && scan.at_word_end()) {
    read_go_frame(scan.rest(), frame, profile.builder);
    sample.commented.push_back(frame);
  }
}

std::vector<LocationId> go_comment_stack(std::span<const CommentedFrame> frames,
                                         ProfileBuilder& builder) {
  // An inlined frame has the entry of the function that it is in, under another name.
  std::vector<uint8_t> is_inlined(frames.size());
  for (size_t at = frames.size(), outer = at - 1; at-- > 0;) {
    const CommentedFrame& frame = frames[at];
    is_inlined[at] = frame.line && frames[outer].line && frame.entry == frames[outer].entry &&
                     frame.line->function != frames[outer].line->function;
    if (is_inlined[at] == 0) outer = at;
  }
  std::vector<LocationId> stack;
  std::vector<Line> lines;
  for (size_t at = 0, first = 0; at < frames.size(); ++at) {
    if (frames[at].line) lines.push_back(*frames[at].line);
    if (is_inlined[at] != 0) continue;
    const uint64_t address = frames[first].address;
    stack.push_back(builder.location(find_or_add_mapping(builder, address), address, lines));
    lines.clear();
    first = at + 1;
  }
  return stack;
}

}  // namespace profscope
