#include "server/cli/store_commands.h"

#include <string>

#include "profile/formats/read.h"
#include "profile/host/native.h"
#include "server/cli/console.h"
#include "server/export/proto.h"
#include "server/stores/browse.h"
#include "server/stores/push.h"

namespace profscope {

Status print_store_contents(const Invocation& invocation) {
  const Result<std::string> text =
      list_store(invocation.sources.front(), invocation.flags, console_observer());
  clear_progress();
  TRY(text);
  return print_output(*text);
}

Status push_selection(const LoadedProfile& loaded, const Invocation& invocation) {
  Query query{*loaded.profile, invocation.options, native_environment()};
  query.environment.warn = print_message;
  TRY_ASSIGN(const std::string selected, encode_selection(query));
  TRY_ASSIGN(const Profile profile, read_profile(selected, {.limits = invocation.flags.limits}));
  TRY_ASSIGN(const std::string stored, push_profile(profile, invocation.flags, console_observer()));
  print_message(stored);
  return {};
}

}  // namespace profscope
