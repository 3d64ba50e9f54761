#include "server/cli/serve.h"

#include <chrono>
#include <cstdlib>
#include <future>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "profile/host/memory.h"
#include "profile/host/process.h"
#include "server/cli/console.h"
#include "server/cli/viewers.h"
#include "server/http/listener.h"
#include "server/http/router.h"
#include "server/workspace/workspace.h"

namespace profscope {
namespace {

// A mistyped file name fails within this time, before a browser is opened for it.
constexpr std::chrono::milliseconds kEarlyFailureTime{250};
constexpr std::chrono::seconds kStopTime{1};

class Server {
 public:
  explicit Server(const Invocation& invocation)
      : listener_(std::make_unique<HttpListener>(invocation.flags)),
        workspace_(std::make_unique<Workspace>(
            invocation, Workspace::Events{
                            .changed = [this] { wake_listener(); },
                            .inform = print_message,
                            .command_line_loaded =
                                [](const LoadedProfile& loaded) { print_load_notes(loaded); },
                            .command_line_failed = [this](const Error& error) { give_up(error); },
                        })) {}

  Status run() {
    const Flags& flags = workspace_->invocation().flags;
    TRY_ASSIGN(const ListenAddress address, listener_->listen());
    router_.emplace(*workspace_, Guard(flags, address));
    if (const auto id = workspace_->open_command_line()) {
      workspace_->wait_until_loaded(*id, kEarlyFailureTime);
      TRY(workspace_->find(*id));
    }
    const std::string url = fmt::format("http://{}:{}", address.host, address.port);
    print_message("Serving web UI on " + url);
    if (!flags.no_browser) {
      if (const Status opened = open_in_browser(url); !opened) print_error(opened.error().message);
    }
    listener_->run(*router_);
    const std::lock_guard lock(mutex_);
    return failure_;
  }

  // Work that does not notice that it was cancelled, such as a read of a silent pipe, must not
  // keep the program from ending.
  void stop_within(std::chrono::seconds patience, const Status& outcome) {
    workspace_->shut_down();
    const auto deadline = std::chrono::steady_clock::now() + patience;
    const std::future<void> stopped = std::async(std::launch::async, [this] { wait_for_work(); });
    do {
      kill_children();
      if (std::chrono::steady_clock::now() < deadline) continue;
      if (!outcome) print_error(outcome.error().message);
      std::_Exit(outcome ? 0 : 2);
    } while (stopped.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready);
  }

 private:
  void wake_listener() {
    const std::lock_guard lock(mutex_);
    if (listener_) listener_->wake();
  }

  void give_up(const Error& error) {
    const std::lock_guard lock(mutex_);
    failure_ = error;
    if (listener_) listener_->stop();
  }

  // Jobs use the workspace, and its loads wake the listener: so first detach, then end each.
  void wait_for_work() {
    std::unique_lock lock(mutex_);
    std::unique_ptr<HttpListener> listener = std::move(listener_);
    lock.unlock();
    listener.reset();
    workspace_.reset();
  }

  std::mutex mutex_;
  Status failure_;
  std::unique_ptr<HttpListener> listener_;
  std::unique_ptr<Workspace> workspace_;
  std::optional<Router> router_;
};

}  // namespace

Status serve(const Invocation& invocation) {
  keep_freed_memory();
  share_memory_if_capped();
  Server server(invocation);
  Status outcome = server.run();
  server.stop_within(kStopTime, outcome);
  return outcome;
}

}  // namespace profscope
