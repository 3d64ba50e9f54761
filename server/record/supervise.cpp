#include "server/record/supervise.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <system_error>
#include <thread>
#include <utility>

#include "profile/base/text.h"
#include "profile/host/files.h"
#include "profile/host/process.h"

namespace profscope {
namespace {

enum class Interrupt { kUnseen, kFromTerminal, kFromProcess };
std::atomic<Interrupt> last_interrupt;

// While one exists, SIGINT is only noted.
class InterruptCatcher {
 public:
  InterruptCatcher() {
    struct sigaction action {};
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    action.sa_sigaction = [](int, siginfo_t* info, void*) {
      last_interrupt =
          info->si_code == SI_USER ? Interrupt::kFromProcess : Interrupt::kFromTerminal;
    };
    sigaction(SIGINT, &action, &before_);
  }
  InterruptCatcher(const InterruptCatcher&) = delete;
  ~InterruptCatcher() { sigaction(SIGINT, &before_, nullptr); }

 private:
  struct sigaction before_ {};
};

struct ProcessState {
  bool has_ended = true;
  int64_t parent = 0;
};

// "PID (NAME) STATE PARENT ...", where the name may hold anything.
ProcessState state_of_process(int64_t pid) {
  std::string line;
  std::getline(std::ifstream(fmt::format("/proc/{}/stat", pid)), line, '\0');
  const auto fields = split_fields(std::string_view(line).substr(line.rfind(')') + 1));
  if (fields.size() < 2) return {};
  return {fields[0] == "Z", parse_int(fields[1]).value_or(0)};
}

// As Ctrl-C would. The children share our process group, so that they can use the terminal, and
// so may whoever started us: the group cannot be signalled.
void interrupt_with_descendants(int root) {
  std::multimap<int64_t, int64_t> children;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    if (const std::optional<int64_t> pid = parse_int(entry.path().filename().string())) {
      children.emplace(state_of_process(*pid).parent, *pid);
    }
  }
  for (std::vector<int64_t> pending = {root}; !pending.empty();) {
    const int64_t pid = pending.back();
    pending.pop_back();
    kill(static_cast<pid_t>(pid), SIGINT);
    while (const auto child = children.extract(pid)) pending.push_back(child.mapped());
  }
}

using RecordingClock = std::chrono::steady_clock;

RecordingClock::time_point deadline_of(const RecordingJob& job) {
  return job.seconds > 0 ? RecordingClock::now() + std::chrono::seconds(job.seconds)
                         : RecordingClock::time_point::max();
}

Result<RecordingEnd> run_to_end(const RecordingPlan& plan, const RecordingJob& job) {
  RecordingEnd end;
  RecordingClock::time_point deadline = deadline_of(job);
  const auto watch = [&](int pid) {
    const Interrupt interrupt = last_interrupt.exchange(Interrupt::kUnseen);
    // `kill` may have signalled the whole group, and a second SIGINT could spoil the recording.
    if (interrupt == Interrupt::kFromProcess) {
      deadline = std::min(deadline, RecordingClock::now() + std::chrono::seconds(2));
    }
    const bool is_due = RecordingClock::now() >= deadline;
    if (is_due || interrupt == Interrupt::kFromTerminal)
      deadline = RecordingClock::time_point::max();
    if (is_due) interrupt_with_descendants(pid);
    if ((is_due || interrupt != Interrupt::kUnseen) && !std::exchange(end.was_interrupted, true)) {
      (void)write_file_atomically(job.scratch + "/interrupted", "");  // for hooks/interrupt.cjs
    }
  };
  TRY_ASSIGN(end.status, run_watched(plan.command, plan.environment, watch));
  end.was_interrupted |= last_interrupt != Interrupt::kUnseen;
  return end;
}

Result<RecordingEnd> start_and_stop(const RecordingPlan& plan, const RecordingJob& job) {
  TRY_ASSIGN(const Completed started, run_command({plan.command}));
  if (started.status != 0) {
    const std::string said = started.output + started.errors;
    return fail("{} failed: {}", plan.command.front(), trim(said));
  }
  const auto is_running = [&] { return !state_of_process(job.target.pid).has_ended; };
  const RecordingClock::time_point deadline = deadline_of(job);
  while (is_running() && last_interrupt == Interrupt::kUnseen && RecordingClock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  if (is_running()) TRY(run_command({plan.stop_command}));
  return RecordingEnd{};
}

}  // namespace

Result<RecordingEnd> run_plan(const RecordingPlan& plan, const RecordingJob& job) {
  const InterruptCatcher catcher;
  return plan.stop_command.empty() ? run_to_end(plan, job) : start_and_stop(plan, job);
}

}  // namespace profscope
