#include "profile/model/drop_frames.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "profile/base/text.h"

namespace profscope {
namespace {

// What drop_frames does to a location.
enum class Cut : uint8_t { kNothing, kCallees, kItselfAndCallees };

class FrameDropper {
 public:
  FrameDropper(Profile& profile, const Pattern& drop, const Pattern* keep)
      : cuts_(profile.locations.size()) {
    Table<FunctionId, uint8_t> dropped;
    for (const Function& function : profile.functions) {
      const std::string_view name = name_without_arguments(profile.text(function.name));
      dropped.add(function.name != StringId::kEmpty && drop.matches(name) &&
                  (keep == nullptr || !keep->matches(name)));
    }
    for (const LocationId id : profile.locations.ids()) {
      const std::span<const Line> lines = profile.lines_of(id);
      const auto outermost = std::find_if(lines.rbegin(), lines.rend(),
                                          [&](const Line& line) { return dropped[line.function]; });
      if (outermost == lines.rend()) continue;
      const auto callers = static_cast<uint32_t>(outermost - lines.rbegin());
      cuts_[id] = callers == 0 ? Cut::kItselfAndCallees : Cut::kCallees;
      if (callers == 0) continue;
      profile.locations[id].first_line += profile.locations[id].line_count - callers;
      profile.locations[id].line_count = callers;
    }
  }

  // Matches at the root are spared, or a stack that begins in the runtime would vanish.
  std::span<const LocationId> cut(std::span<const LocationId> stack) const {
    const auto matches = [&](LocationId id) { return cuts_[id] != Cut::kNothing; };
    const auto first_own = std::find_if_not(stack.rbegin(), stack.rend(), matches);
    const auto match = std::find_if(first_own, stack.rend(), matches);
    if (match == stack.rend()) return stack;
    return stack.last((match - stack.rbegin()) + (cuts_[*match] == Cut::kCallees ? 1 : 0));
  }

 private:
  Table<LocationId, Cut> cuts_;
};

Result<std::unique_ptr<Pattern>> compile_whole(std::string_view field,
                                               const std::string& expression,
                                               PatternCompiler compile) {
  if (expression.empty()) return std::unique_ptr<Pattern>();
  auto pattern = compile("^(" + expression + ")$");
  if (!pattern) return fail("the profile's {}: {}", field, pattern.error().message);
  return pattern;
}

}  // namespace

Status drop_uninteresting_frames(Profile& profile, PatternCompiler compile) {
  if (profile.drop_frames.empty()) return {};
  TRY_ASSIGN(const auto drop, compile_whole("drop_frames", profile.drop_frames, compile));
  TRY_ASSIGN(const auto keep, compile_whole("keep_frames", profile.keep_frames, compile));
  const FrameDropper dropper(profile, *drop, keep.get());
  StackTable stacks;
  for (const StackId id : profile.stacks.ids()) stacks.add(dropper.cut(profile.stacks[id]));
  profile.stacks = std::move(stacks);
  return {};
}

std::string_view name_without_arguments(std::string_view name) {
  consume_prefix(name, ".");  // PowerPC's ABI adds it
  for (size_t at = 0; (at = name.find('(', at)) != std::string_view::npos; ++at) {
    const std::string_view head = name.substr(0, at);
    const std::string_view tail = name.substr(at);
    const bool in_name = tail.starts_with("(anonymous namespace)") ||
                         (head.ends_with("operator") && tail.starts_with("()"));
    if (!in_name) return head;
  }
  return name;
}

}  // namespace profscope
