#include "server/cli/signals.h"

#include <cerrno>
#include <csignal>

#include "profile/host/process.h"

namespace profscope {
namespace {

std::atomic<bool> interrupt_only_cancels = false;
std::atomic<bool> interrupt_arrived = false;

void on_ending_signal(int number) {
  const int saved_errno = errno;
  kill_children();
  errno = saved_errno;
  if (number == SIGINT && interrupt_only_cancels) {
    interrupt_arrived = true;
    return;
  }
  // Dying of the signal itself tells a calling script to stop too.
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

void install_signal_handlers() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  struct sigaction action {};  // no SA_RESTART: Ctrl-C must interrupt the shell's read
  action.sa_handler = on_ending_signal;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  const bool under_nohup = std::signal(SIGHUP, SIG_IGN) == SIG_IGN;
  if (!under_nohup) sigaction(SIGHUP, &action, nullptr);
}

InterruptScope::InterruptScope() { interrupt_only_cancels = true; }

InterruptScope::~InterruptScope() { interrupt_only_cancels = false; }

std::atomic<bool>& InterruptScope::interrupted() const { return interrupt_arrived; }

}  // namespace profscope
