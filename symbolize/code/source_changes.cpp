#include "symbolize/code/source_changes.h"

#include <sys/stat.h>

#include <functional>

#include "profile/base/hash.h"

namespace profscope {
namespace {

uint64_t hash_of_lines(const SourceText& source) {
  uint64_t hash = 0;
  for (const SourceLine& line : source.lines) {
    hash = hash_fields(hash, std::hash<std::string>()(line.text));
  }
  return hash;
}

// By the inode's time, which also moves when an older file is put in its place.
bool was_touched_after(const std::string& path, std::chrono::system_clock::time_point time) {
  struct stat status {};
  return ::stat(path.c_str(), &status) != 0 ||
         std::chrono::seconds(status.st_ctim.tv_sec) +
                 std::chrono::nanoseconds(status.st_ctim.tv_nsec) >
             time.time_since_epoch();
}

}  // namespace

bool SourceChanges::has_changed(const SourceText& source) {
  const uint64_t hash = hash_of_lines(source);
  const bool is_original = !was_touched_after(source.local_path, loaded_at_);
  const std::lock_guard lock(mutex_);
  if (is_original) original_hashes_.try_emplace(source.local_path, hash);
  const auto original = original_hashes_.find(source.local_path);
  return original == original_hashes_.end() || original->second != hash;
}

}  // namespace profscope
