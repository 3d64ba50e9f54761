#include "server/workspace/debug_files.h"

#include <memory>
#include <utility>

#include "profile/host/native.h"
#include "profile/model/edit.h"
#include "symbolize/symbolize.h"

namespace profscope {

Result<LoadedProfile> with_debug_files(LoadedProfile loaded, const std::vector<std::string>& files,
                                       const Flags& flags) {
  SymbolOptions options = flags.symbols;
  options.debug_files.insert(options.debug_files.begin(), files.begin(), files.end());
  options.force = true;  // a symbol table may have given names, but no lines

  auto profile = std::make_shared<Profile>(*loaded.profile);
  TRY_ASSIGN(loaded.symbols, symbolize(*profile, options, thread_pool()));
  demangle_names(*profile, "", false);
  if (!flags.all_frames) TRY(drop_uninteresting_frames(*profile, compile_pattern));
  loaded.profile = std::move(profile);
  return loaded;
}

Status check_debug_file_used(const SymbolSearches& searches, const std::string& path) {
  std::string reason;
  for (const BinarySearch& search : searches) {
    if (search.code_path == path || search.debug_path == path) return {};
    for (const BinarySearch::Attempt& attempt : search.attempts) {
      if (attempt.path == path && reason.empty()) reason = ": " + attempt.outcome;
    }
  }
  return fail("the file belongs to none of this profile's binaries{}", reason);
}

}  // namespace profscope
