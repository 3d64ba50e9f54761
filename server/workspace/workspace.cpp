#include "server/workspace/workspace.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <filesystem>
#include <random>
#include <utility>

#include "profile/base/text.h"
#include "profile/host/memory.h"
#include "server/live/live.h"
#include "server/load/folders.h"
#include "server/workspace/debug_files.h"
#include "server/workspace/requests.h"
#include "server/workspace/separate.h"

namespace profscope {
namespace {

constexpr std::chrono::milliseconds kProgressInterval{100};
// Each keeps a version in memory, and a page that is closed never says so.
constexpr size_t kMostPauses = 4;

// A live profile's next version need not index the source folders or ask debuginfod again. Null if
// its binaries are others.
std::shared_ptr<CodeProvider> code_to_keep(const SharedVersion& last, const LoadedProfile& next) {
  const bool is_same = last && last->loaded.symbols == next.symbols &&
                       last->loaded.bundled_code == next.bundled_code;
  return is_same ? last->code : nullptr;
}

}  // namespace

struct Workspace::Entry {
  ProfileStatus status;
  Flags flags;
  bool is_command_line = false;           // it is all that the command line named
  std::optional<LoadRequest> repeatable;  // under `mutex_`
  SharedVersion current;
  std::vector<std::pair<std::string, SharedVersion>> pauses;  // the oldest first
  std::vector<std::string> debug_files;  // added since its load began; under `publishing_`
  std::chrono::steady_clock::time_point last_progress;
  std::atomic<bool> cancel = false;

  void expect(const LoadRequest& request) {
    status.name = provisional_name(request);
    status.can_recapture = can_repeat(request);
    repeatable = status.can_recapture ? std::optional(request) : std::nullopt;
  }
};

Workspace::Workspace(Invocation invocation, Events events)
    : invocation_(std::move(invocation)),
      events_(std::move(events)),
      server_id_(fmt::format("{:08x}", std::random_device()())),
      code_options_(invocation_.options) {}

Workspace::~Workspace() { shut_down(); }

void Workspace::change(const std::function<void()>& edit) {
  {
    const std::lock_guard lock(mutex_);
    edit();
    ++revision_;
  }
  changed_.notify_all();
  events_.changed();
}

std::optional<std::string> Workspace::open_command_line() {
  if (invocation_.sources.empty() || !store_to_browse(invocation_).empty()) return std::nullopt;
  return start(command_line_request(invocation_), true);
}

std::string Workspace::open(LoadRequest request) { return start(std::move(request), false); }

std::string Workspace::start(LoadRequest request, bool is_command_line) {
  const auto entry = std::make_shared<Entry>();
  entry->is_command_line = is_command_line;
  entry->status = {.activity = "Loading", .live = is_live(request.flags)};
  if (entry->status.live) entry->status.source.emplace();
  entry->expect(request);

  std::string id;
  change([&] {
    if (is_shut_down_) return;  // a load that opens others must not add to `loads_` now
    id = entry->status.id = std::to_string(++last_id_);
    auto& offered = request.flags.symbols.debug_files;
    offered.insert(offered.end(), debug_files_.begin(), debug_files_.end());
    entry->flags = request.flags;
    loads_.remove_if([](const std::future<void>& running) {
      return running.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    // By value, so that the future does not keep an upload or a closed profile in memory.
    const auto task = [this](SharedEntry taken, LoadRequest job) {  // NOLINT
      run_load(*taken, job);
    };
    loads_.push_back(std::async(std::launch::async, task, entry, std::move(request)));
    entries_.push_back(entry);  // last, since there may be no room for the thread
  });
  return id;
}

void Workspace::run_load(Entry& entry, const LoadRequest& request) {
  const Status outcome = load(entry, request);
  if (entry.cancel) return;
  SharedVersion last;
  change([&] {
    last = entry.current;
    entry.status.live = false;
    if (auto& source = entry.status.source) {
      source = {.state = LiveStatus::State::kEnded, .restarted = source->restarted};
    }
    if (!outcome) entry.status.error = outcome.error().message;
  });
  if (!entry.is_command_line) return;  // the page that asked for it shows the outcome
  if (!outcome)
    return last ? events_.inform(outcome.error().message)
                : events_.command_line_failed(outcome.error());
  if (last) events_.command_line_loaded(last->loaded);
}

Status Workspace::load(Entry& entry, const LoadRequest& request) try {
  const LoadObserver observer{
      .progress = [&](const std::string& activity,
                      double fraction) { report_progress(entry, activity, fraction); },
      .inform = events_.inform,
      .cancel = &entry.cancel};
  const auto publish_loaded = [&](LoadedProfile loaded) -> Status {
    const std::lock_guard lock(publishing_);
    if (!entry.debug_files.empty()) {
      TRY_ASSIGN(loaded, with_debug_files(loaded, entry.debug_files, entry.flags));
    }
    std::shared_ptr<CodeProvider> code = code_to_keep(entry.current, loaded);
    return publish(entry, std::move(loaded), std::move(code));
  };
  if (!is_live(request.flags)) {
    if (auto parts = separate_by_address(request); !parts.empty()) {
      return load_parts(entry, std::move(parts));
    }
    Result<LoadedProfile> loaded = load_profile(request, observer);
    if (loaded) return publish_loaded(*std::move(loaded));
    TRY_ASSIGN(auto parts, separate_by_content(request, loaded.error(), observer));
    return parts.empty() ? loaded.error() : load_parts(entry, std::move(parts));
  }
  LiveReporter reporter([&](const LiveStatus& now) { change([&] { entry.status.source = now; }); });
  const Publisher publish_version = [&](LoadedProfile loaded) {
    if (const Status published = publish_loaded(std::move(loaded)); !published) {
      change([&] { entry.status.error = published.error().message; });
    }
  };
  return watch_profile(request, observer, publish_version, reporter);
} catch (const std::exception& exception) {
  return fail("{}: {}", provisional_name(request), cause_of(exception));
}

Status Workspace::load_parts(Entry& entry, std::vector<LoadRequest> parts) {
  if (entry.cancel) return cancelled_error();
  change([&] {
    entry.is_command_line = false;
    entry.expect(parts.front());
  });
  for (size_t part = 1; part < parts.size(); ++part) open(std::move(parts[part]));
  return load(entry, parts.front());
}

void Workspace::report_progress(Entry& entry, const std::string& activity, double fraction) {
  {
    const std::lock_guard lock(mutex_);
    const auto now = std::chrono::steady_clock::now();
    const bool is_same_step = activity == entry.status.activity;
    if (entry.current || (is_same_step && now - entry.last_progress < kProgressInterval)) return;
    entry.last_progress = now;
  }
  change([&] {
    entry.status.activity = activity;
    entry.status.progress = fraction;
  });
}

Status Workspace::publish(Entry& entry, LoadedProfile loaded, std::shared_ptr<CodeProvider> code) {
  if (!code) {
    TRY_ASSIGN(code, code_for(loaded, invocation_.flags, code_options_));
  }
  const size_t summed = count_summed_snapshots(loaded);
  // An option that does not suit the one profile that it was given for is the user's to mend.
  Options options = entry.is_command_line && !is_live(entry.flags)
                        ? invocation_.options
                        : options_that_suit(invocation_.options, *loaded.profile);
  // Swapped with the old version, which is then freed outside the lock.
  SharedVersion version = std::make_shared<ProfileVersion>(
      ProfileVersion{std::move(loaded), std::move(code), std::move(options)});
  change([&] {
    entry.current.swap(version);
    ProfileStatus& status = entry.status;
    status.name = entry.current->loaded.name;
    status.activity = status.error = "";
    status.progress = 1;
    status.summed_snapshots = summed;
    status.has_bundled_code = entry.current->loaded.bundled_code != nullptr;
    ++status.version;
  });
  return {};
}

Result<Workspace::SharedEntry> Workspace::entry_of(std::string_view id) const {
  const std::lock_guard lock(mutex_);
  for (const SharedEntry& entry : entries_) {
    if (id.empty() || entry->status.id == id) return entry;
  }
  return id.empty() ? fail("no profile is open") : fail("no open profile has the ID {}", quote(id));
}

Result<SharedVersion> Workspace::find(std::string_view id, std::string_view pause) const {
  TRY_ASSIGN(const SharedEntry entry, entry_of(id));
  const std::lock_guard lock(mutex_);
  if (!entry->current && !entry->status.error.empty()) return Error{entry->status.error};
  if (!entry->current || pause.empty()) return entry->current;
  for (const auto& [name, version] : entry->pauses) {
    if (name == pause) return version;
  }
  if (entry->pauses.size() == kMostPauses) entry->pauses.erase(entry->pauses.begin());
  return entry->pauses.emplace_back(pause, entry->current).second;
}

void Workspace::wait_until_loaded(std::string_view id, std::chrono::milliseconds patience) const {
  const Result<SharedEntry> entry = entry_of(id);
  if (!entry) return;
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, patience,
                    [&] { return (*entry)->current || !(*entry)->status.error.empty(); });
}

Result<LoadRequest> Workspace::repeatable_request(std::string_view id) const {
  TRY_ASSIGN(const SharedEntry entry, entry_of(id));
  const std::lock_guard lock(mutex_);
  if (!entry->repeatable) return fail("this profile's source cannot be read again");
  return *entry->repeatable;
}

Result<std::string> Workspace::recapture(std::string_view id) {
  TRY_ASSIGN(LoadRequest request, repeatable_request(id));
  return open(std::move(request));
}

Result<std::vector<std::string>> Workspace::split(std::string_view id) {
  TRY_ASSIGN(const LoadRequest request, repeatable_request(id));
  std::vector<std::string> ids;
  for (const Source& source : request.sources) {
    TRY_ASSIGN(const std::vector<std::string> locations, profiles_at(source.location));
    for (const std::string& one : locations) ids.push_back(open(single_request(request, {one})));
  }
  return ids;
}

Status Workspace::close(std::string_view id) {
  TRY_ASSIGN(const SharedEntry entry, entry_of(id));
  entry->cancel = true;
  change([&] { std::erase(entries_, entry); });
  return {};
}

void Workspace::shut_down() {
  debug_store_.clear();
  const std::lock_guard lock(mutex_);
  is_shut_down_ = true;
  for (const SharedEntry& entry : entries_) entry->cancel = true;
}

Status Workspace::add_source_folder(const std::string& folder) {
  std::error_code ignored;
  if (!std::filesystem::is_directory(folder, ignored)) {
    return fail("{} is not a folder on the server's machine", quote(folder));
  }
  if (contains(folder, ":")) return fail("a source folder's path cannot hold a colon");

  const std::lock_guard lock(publishing_);
  std::string& path = code_options_.source_path;
  path = folder + ":" + (path.empty() ? "." : path);
  for (const ProfileStatus& status : statuses()) {
    const Result<SharedEntry> entry = entry_of(status.id);
    if (entry && (*entry)->current) TRY(publish(**entry, (*entry)->current->loaded));
  }
  return {};
}

Status Workspace::add_debug_file(std::string_view id, std::string_view name,
                                 std::string_view content) {
  TRY_ASSIGN(const SharedEntry entry, entry_of(id));
  TRY_ASSIGN(const std::string path, debug_store_.add(name, content));

  const std::lock_guard lock(publishing_);
  if (!entry->current) return fail("the profile has not loaded");
  std::vector<std::string> files = entry->debug_files;
  files.insert(files.begin(), path);
  TRY_ASSIGN(LoadedProfile loaded, with_debug_files(entry->current->loaded, files, entry->flags));
  if (const Status used = check_debug_file_used(loaded.symbols, path); !used) {
    std::error_code ignored;
    std::filesystem::remove(path, ignored);
    return used.error();
  }
  entry->debug_files = std::move(files);
  change([&] { debug_files_.push_back(path); });
  return publish(*entry, std::move(loaded));
}

int64_t Workspace::revision() const {
  const std::lock_guard lock(mutex_);
  return revision_;
}

std::vector<ProfileStatus> Workspace::statuses() const {
  const std::lock_guard lock(mutex_);
  std::vector<ProfileStatus> all;
  all.reserve(entries_.size());
  for (const SharedEntry& entry : entries_) all.push_back(entry->status);
  return all;
}

}  // namespace profscope
