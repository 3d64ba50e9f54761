#include "profile/host/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <system_error>
#include <thread>
#include <utility>

#include "profile/base/text.h"
#include "profile/host/files.h"

namespace profscope {
namespace {

constexpr size_t kMaxErrorText = 64 << 10;

// What kill_children signals: a process, or if negative a group. Lock-free for signal handlers.
std::array<std::atomic<pid_t>, 512> running_children;
std::atomic<int> children_being_started = 0;

// Waits for the child to end, calling `ended` while its ID cannot yet be reused.
template <class Ended>
int reap(pid_t pid, Ended ended) {
  siginfo_t info{};
  while (waitid(P_PID, pid, &info, WEXITED | WNOWAIT) != 0 && errno == EINTR) {
  }
  ended();
  waitpid(pid, nullptr, 0);
  return info.si_code == CLD_EXITED ? info.si_status : 128 + info.si_status;
}

// A child that kill_children knows of until it has been waited for.
class TrackedChild {
 public:
  TrackedChild(pid_t pid, bool leads_group) : pid_(pid) {
    for (std::atomic<pid_t>& slot : running_children) {
      if (pid_t vacant = 0; slot.compare_exchange_strong(vacant, leads_group ? -pid : pid)) {
        slot_ = &slot;
        break;
      }
    }
  }

  pid_t pid() const { return pid_; }
  int wait() {
    return reap(pid_, [this] {
      if (slot_ != nullptr) *slot_ = 0;
    });
  }

 private:
  pid_t pid_;
  std::atomic<pid_t>* slot_ = nullptr;
};

struct Launch {
  std::array<int, 3> streams = {-1, -1, -1};  // standard input, output and error; -1 inherits
  bool leads_group = false;
};

std::vector<char*> null_terminated(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_with(const std::vector<std::string>& extra) {
  std::vector<std::string> all = extra;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view setting = *entry;
    const std::string_view name = setting.substr(0, setting.find('=') + 1);
    const auto overrides = [&](const std::string& other) { return other.starts_with(name); };
    if (std::none_of(extra.begin(), extra.end(), overrides)) all.emplace_back(setting);
  }
  return all;
}

Result<pid_t> spawn(const std::vector<std::string>& arguments,
                    const std::vector<std::string>& extra_environment, const Launch& launch) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int stream = 0; stream < 3; ++stream) {
    const int from = launch.streams[stream];
    if (from >= 0) posix_spawn_file_actions_adddup2(&actions, from, stream);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  for (const int signal : {SIGPIPE, SIGINT, SIGQUIT, SIGXFSZ}) sigaddset(&signals, signal);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  constexpr short kResetSignals = POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF;
  constexpr short kAlsoLeadGroup = kResetSignals | POSIX_SPAWN_SETPGROUP;
  posix_spawnattr_setflags(&attributes, launch.leads_group ? kAlsoLeadGroup : kResetSignals);

  const std::vector<std::string> environment = environment_with(extra_environment);
  pid_t pid = 0;
  const int error =
      posix_spawnp(&pid, arguments.at(0).c_str(), &actions, &attributes,
                   null_terminated(arguments).data(), null_terminated(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return system_failure("cannot run " + arguments[0], error);
  return pid;
}

// A signal between starting a child and noting it would leave the child behind. So this thread
// takes none meanwhile, and kill_children on another waits.
Result<TrackedChild> spawn_tracked(const std::vector<std::string>& arguments,
                                   const std::vector<std::string>& extra_environment,
                                   const Launch& launch) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  ++children_being_started;
  const Result<pid_t> pid = spawn(arguments, extra_environment, launch);
  Result<TrackedChild> child =
      pid ? Result<TrackedChild>(TrackedChild(*pid, launch.leads_group)) : pid.error();
  --children_being_started;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return child;
}

struct Pipe {
  FileDescriptor reader;
  FileDescriptor writer;
};

Result<Pipe> open_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return system_failure("cannot open a pipe", errno);
  return Pipe{FileDescriptor(ends[0]), FileDescriptor(ends[1])};
}

// Writes what fits, and closes the pipe when all is written or the child stops reading.
void feed_pipe(FileDescriptor& pipe, std::string_view& rest) {
  const ssize_t count = write(pipe.get(), rest.data(), rest.size());
  if (count > 0) rest.remove_prefix(count);
  if (rest.empty() || (count < 0 && errno != EAGAIN && errno != EINTR)) pipe = FileDescriptor();
}

// Reads what has come, and closes the pipe at its end.
std::string_view drain_pipe(FileDescriptor& pipe, std::string& buffer) {
  const ssize_t count = read(pipe.get(), buffer.data(), buffer.size());
  if (count > 0) return {buffer.data(), static_cast<size_t>(count)};
  if (count == 0 || errno != EINTR) pipe = FileDescriptor();
  return {};
}

Completed converse(const Command& command, FileDescriptor input, FileDescriptor output,
                   FileDescriptor errors) {
  Completed done;
  std::string_view unsent = command.input;
  std::string buffer(64 << 10, '\0');
  fcntl(input.get(), F_SETFL, O_NONBLOCK);
  using Clock = std::chrono::steady_clock;
  Clock::time_point last_output = Clock::now();
  while (output || errors) {
    int patience = -1;
    if (command.idle_timeout.count() > 0) {
      const auto left = last_output + command.idle_timeout - Clock::now();
      patience = static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(left).count());
      done.timed_out = patience <= 0;
      if (done.timed_out) break;
    }
    std::array<pollfd, 3> ready = {
        {{input.get(), POLLOUT, 0}, {output.get(), POLLIN, 0}, {errors.get(), POLLIN, 0}}};
    if (poll(ready.data(), ready.size(), patience) <= 0) continue;
    if (ready[0].revents != 0) feed_pipe(input, unsent);
    if (ready[1].revents != 0) {
      const std::string_view piece = drain_pipe(output, buffer);
      if (!command.on_output) done.output += piece;
      if (command.on_output && !piece.empty()) command.on_output(piece);
      last_output = Clock::now();
    }
    if (ready[2].revents != 0) {
      done.errors += drain_pipe(errors, buffer).substr(0, kMaxErrorText - done.errors.size());
    }
  }
  return done;
}

class IgnoredSignal {
 public:
  explicit IgnoredSignal(int signal) : signal_(signal) {
    struct sigaction ignore {};
    ignore.sa_handler = SIG_IGN;
    sigaction(signal_, &ignore, &before_);
  }
  IgnoredSignal(const IgnoredSignal&) = delete;
  ~IgnoredSignal() { sigaction(signal_, &before_, nullptr); }

 private:
  int signal_;
  struct sigaction before_ {};
};

}  // namespace

Result<Completed> run_command(const Command& command) {
  std::signal(SIGPIPE, SIG_IGN);  // a child may end before it has read its input
  TRY_ASSIGN(Pipe input, open_pipe());
  TRY_ASSIGN(Pipe output, open_pipe());
  TRY_ASSIGN(Pipe errors, open_pipe());
  // In a group of its own, so that a wrapper script's children are killed with it.
  const Launch launch{{input.reader.get(), output.writer.get(), errors.writer.get()}, true};
  TRY_ASSIGN(TrackedChild child,
             spawn_tracked(command.arguments, command.extra_environment, launch));
  input.reader = FileDescriptor();
  output.writer = FileDescriptor();
  errors.writer = FileDescriptor();

  Completed done;
  try {
    done = converse(command, std::move(input.writer), std::move(output.reader),
                    std::move(errors.reader));
  } catch (...) {
    kill(-child.pid(), SIGKILL);
    child.wait();
    throw;
  }
  if (done.timed_out) kill(-child.pid(), SIGKILL);
  done.status = child.wait();
  return done;
}

Result<int> run_in_foreground(const std::vector<std::string>& arguments,
                              const std::vector<std::string>& extra_environment) {
  const IgnoredSignal interrupt(SIGINT);
  const IgnoredSignal quit(SIGQUIT);
  TRY_ASSIGN(TrackedChild child, spawn_tracked(arguments, extra_environment, {}));
  return child.wait();
}

Result<int> run_watched(const std::vector<std::string>& arguments,
                        const std::vector<std::string>& extra_environment,
                        const std::function<void(int)>& watch) {
  TRY_ASSIGN(TrackedChild child, spawn_tracked(arguments, extra_environment, {}));
  siginfo_t ended{};
  while (waitid(P_PID, child.pid(), &ended, WEXITED | WNOHANG | WNOWAIT) == 0 &&
         ended.si_pid == 0) {
    watch(child.pid());
    poll(nullptr, 0, 20);
  }
  return child.wait();
}

Status start_detached(const std::vector<std::string>& arguments) {
  // Holding none of our streams, it keeps no reader of them waiting.
  const FileDescriptor null(open("/dev/null", O_RDWR | O_CLOEXEC));
  TRY_ASSIGN(const pid_t pid, spawn(arguments, {}, {{null.get(), null.get(), null.get()}, true}));
  std::thread([pid] { reap(pid, [] {}); }).detach();
  return {};
}

void kill_children() {
  // Bounded, since the starting thread may need a lock that the interrupted one holds.
  for (int waits = 0; waits < 1000 && children_being_started > 0; ++waits) poll(nullptr, 0, 1);
  for (const std::atomic<pid_t>& slot : running_children) {
    // A foreground program gets the chance to restore the terminal and end its own children.
    if (const pid_t target = slot) kill(target, target < 0 ? SIGKILL : SIGTERM);
  }
}

bool is_executable_file(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
         access(path.c_str(), X_OK) == 0;
}

std::optional<std::string> find_program(std::string_view name) {
  if (contains(name, "/")) {
    const std::string path(name);
    return is_executable_file(path) ? std::optional(path) : std::nullopt;
  }
  const std::string folders = environment_variable("PATH");
  for (const std::string_view folder : split(folders, ':')) {
    std::string path = fmt::format("{}/{}", folder, name);
    if (!folder.empty() && is_executable_file(path)) return path;
  }
  return std::nullopt;
}

std::string own_executable() {
  std::error_code error;
  const std::filesystem::path path = std::filesystem::read_symlink("/proc/self/exe", error);
  return error ? "profscope" : path.string();
}

}  // namespace profscope
