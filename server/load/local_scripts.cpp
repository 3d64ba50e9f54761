#include "server/load/local_scripts.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "profile/host/files.h"
#include "symbolize/code/source_finder.h"
#include "symbolize/support/paths.h"

namespace profscope {

std::optional<LocalFile> read_local_script(std::string_view name, const Flags& flags) {
  // V8's longest string, so no script or map of a real tool is larger.
  constexpr int64_t kLargest = int64_t{512} << 20;
  // A browser's URL may have a query, such as "?v=2".
  const std::string wanted(name.starts_with('/') ? name : name.substr(0, name.find('?')));
  std::vector<std::string> paths;
  for (const std::string& rule : flags.source_map) {
    if (const auto path = substitute_path(wanted, rule)) paths.push_back(real_path(*path));
  }
  if (wanted.starts_with('/')) paths.push_back(wanted);
  for (const std::string& path : paths) {
    Result<std::string> text = read_file(path, std::min(kLargest, flags.limits.max_input_size));
    if (text) return LocalFile{path, *std::move(text)};
  }
  return std::nullopt;
}

}  // namespace profscope
