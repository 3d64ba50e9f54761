#include "profile/formats/native_frames.h"

#include "profile/base/text.h"
#include "profile/formats/text/scanner.h"

namespace profscope {
namespace {

// Such a name is shortened like a demangled one. Any other would only lose by that: Rust's
// "<T as Trait>::run" and "(anonymous namespace)::run()" would both become "::run".
bool is_cpp_signature(std::string_view name) {
  return (name.ends_with(')') || name.ends_with(") const")) &&
         !contains(name, "(anonymous namespace)");
}

}  // namespace

void NativeFrames::set_command(std::string_view command) {
  if (!builder_.profile().mappings.empty() || trim(command).empty()) return;
  builder_.profile().comments.push_back(fmt::format("Command: {}", trim(command)));
  binary(builder_.string(Scanner(command).word()));
}

MappingId NativeFrames::binary(StringId path) {
  if (!is_known(path)) return kNone<MappingId>;
  const auto [entry, is_new] = binaries_.try_emplace(path, MappingId{0});
  if (!is_new) return entry->second;
  Profile& profile = builder_.profile();
  if (!profile.mappings.empty()) {
    // The command has the program's name as it was typed.
    StringId& main = profile.mappings[MappingId{0}].file;
    if (!profile.text(main).starts_with('/') &&
        base_name(profile.text(main)) == base_name(profile.text(path))) {
      main = path;
      return entry->second;
    }
  }
  return entry->second = builder_.add_mapping(
             {.file_id = profile.mappings.size() + 1, .file = path, .has_functions = true});
}

FunctionId NativeFrames::function(StringId name, StringId file, MappingId binary) {
  const Profile& profile = builder_.profile();
  if (!is_known(name)) {
    const bool has_binary = binary != kNone<MappingId>;
    name = builder_.string(fmt::format(
        "[{}]", has_binary ? base_name(profile.text(profile.mappings[binary].file)) : "unknown"));
  }
  return builder_.function(
      {.name = name,
       .system_name = is_cpp_signature(profile.text(name)) ? name : StringId::kEmpty,
       .file = is_known(file) ? file : StringId::kEmpty});
}

bool NativeFrames::is_known(StringId text) {
  return text != StringId::kEmpty && builder_.profile().text(text) != "???";
}

}  // namespace profscope
