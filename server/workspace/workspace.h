// The profiles that a server has open. Safe to use from any thread.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <future>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profile/base/result.h"
#include "profile/host/native.h"
#include "server/flags.h"
#include "server/load/load.h"
#include "server/workspace/debug_files.h"
#include "server/workspace/status.h"

namespace profscope {

// One version of an open profile. A query keeps the one that it began with.
struct ProfileVersion {
  LoadedProfile loaded;
  std::shared_ptr<CodeProvider> code;
  Options options;  // the command line's, as far as they suit this profile
  // Each version has its own, so a live profile's queries never see another's results.
  std::unique_ptr<QueryCache> cache = thread_safe_cache(*loaded.profile);
};

using SharedVersion = std::shared_ptr<const ProfileVersion>;

class Workspace {
 public:
  // Called from any thread, with no lock held.
  struct Events {
    std::function<void()> changed;
    std::function<void(const std::string& message)> inform;
    std::function<void(const LoadedProfile& loaded)> command_line_loaded;
    std::function<void(const Error& error)> command_line_failed;
  };

  Workspace(Invocation invocation, Events events);
  ~Workspace();  // cancels the loads and waits for them

  const Invocation& invocation() const { return invocation_; }

  // Differs for each run of the program, since profiles' IDs begin again at 1.
  const std::string& server_id() const { return server_id_; }

  // These start loads in the background, and return the new profiles' IDs.
  std::optional<std::string> open_command_line();  // nothing if it names no source
  std::string open(LoadRequest request);
  Result<std::string> recapture(std::string_view id);
  Result<std::vector<std::string>> split(std::string_view id);

  // Here and below, an empty ID stands for the first profile.
  Status close(std::string_view id);
  Status add_source_folder(const std::string& folder);
  Status add_debug_file(std::string_view id, std::string_view name, std::string_view content);
  // Cancels the loads, and removes the files that were uploaded.
  void shut_down();

  // Null while it loads. Fails if there is no such profile, or it could not be loaded.
  // With a `pause`, the version that was current when that name was first given.
  Result<SharedVersion> find(std::string_view id, std::string_view pause = {}) const;
  void wait_until_loaded(std::string_view id, std::chrono::milliseconds patience) const;

  int64_t revision() const;
  std::vector<ProfileStatus> statuses() const;

 private:
  struct Entry;
  using SharedEntry = std::shared_ptr<Entry>;

  std::string start(LoadRequest request, bool is_command_line);
  void run_load(Entry& entry, const LoadRequest& request);
  // Gives the first of `parts` to the entry, and opens the others.
  Status load_parts(Entry& entry, std::vector<LoadRequest> parts);
  Status load(Entry& entry, const LoadRequest& request);
  void report_progress(Entry& entry, const std::string& activity, double fraction);
  // With no `code`, sources and binaries are sought afresh.
  Status publish(Entry& entry, LoadedProfile loaded, std::shared_ptr<CodeProvider> code = {});
  Result<SharedEntry> entry_of(std::string_view id) const;
  Result<LoadRequest> repeatable_request(std::string_view id) const;
  // Makes a change under the lock, then tells of it.
  void change(const std::function<void()>& edit);

  const Invocation invocation_;
  const Events events_;
  const std::string server_id_;
  DebugFileStore debug_store_;

  // Held from reading a version to publishing its successor, so that no update is lost.
  std::mutex publishing_;
  Options code_options_;  // with the added source folders

  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  std::vector<SharedEntry> entries_;
  std::vector<std::string> debug_files_;  // offered to every later load
  bool is_shut_down_ = false;
  int64_t last_id_ = 0;
  int64_t revision_ = 1;
  std::list<std::future<void>> loads_;  // last, so that they end before the rest goes
};

}  // namespace profscope
