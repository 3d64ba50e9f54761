#include "server/workspace/debug_files.h"

#include <filesystem>
#include <memory>
#include <utility>

#include "profile/base/text.h"
#include "profile/host/native.h"
#include "profile/model/drop_frames.h"
#include "server/load/naming.h"

namespace profscope {

Result<LoadedProfile> with_debug_files(LoadedProfile loaded, const std::vector<std::string>& files,
                                       Flags flags) {
  SymbolOptions& options = flags.symbols;
  options.debug_files.insert(options.debug_files.begin(), files.begin(), files.end());
  options.force = true;  // a symbol table may have given names, but no lines
  if (!parse_symbolize_mode(flags.symbolize)->local) flags.symbolize = "local";

  auto profile = std::make_shared<Profile>(*loaded.profile);
  TRY_ASSIGN(loaded.symbols, name_addresses(*profile, {}, flags, {}));
  if (!flags.all_frames) TRY(drop_uninteresting_frames(*profile, compile_pattern));
  loaded.profile = std::move(profile);
  return loaded;
}

Status check_debug_file_used(const SymbolSearches& searches, const std::string& path) {
  for (const BinarySearch& search : searches) {
    if (search.code_path == path || search.debug_path == path) return {};
  }
  return fail("{} is not an object file with the build ID of one of this profile's binaries",
              quote(base_name(path)));
}

Result<std::string> DebugFileStore::add(std::string_view name, std::string_view content) {
  std::unique_lock lock(mutex_);
  if (!folder_) {
    TRY_ASSIGN(TemporaryFolder made, TemporaryFolder::create());
    folder_.emplace(std::move(made));
  }
  const std::string folder = fmt::format("{}/{}", folder_->path(), ++count_);
  lock.unlock();

  std::error_code ignored;  // writing the file reports it
  std::filesystem::create_directory(folder, ignored);
  name = base_name(name);
  const bool is_plain = !name.empty() && name != "." && name != ".." && name != "/" &&
                        name.find('\0') == std::string_view::npos;
  std::string path = fmt::format("{}/{}", folder, is_plain ? name : "upload");
  TRY(write_file_atomically(path, content));
  return path;
}

void DebugFileStore::clear() {
  const std::lock_guard lock(mutex_);
  folder_.reset();
}

}  // namespace profscope
