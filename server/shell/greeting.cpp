#include "server/shell/greeting.h"

#include "profile/host/native.h"
#include "profile/query/select/selection.h"
#include "profile/report/legend.h"
#include "profile/report/value_format.h"

namespace profscope {

Result<std::string> shell_greeting(const Profile& profile, const Options& options) {
  TRY_ASSIGN(const Selection selection,
             select_samples({profile, options, native_environment()}, {.nodes = false}));
  std::string greeting = profile_legend(selection, ValueFormat(selection.type(), options));
  if (selection.totals.reference == 0 && profile.sample_types.size() > 1) {
    greeting += "No samples have this sample type; sample_index lists the others.\n";
  }
  return greeting + R"(Entering interactive mode (type "help" for commands, "o" for options))";
}

}  // namespace profscope
