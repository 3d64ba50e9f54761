#include "server/cli/signals.h"

#include <termios.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "profile/host/process.h"

namespace profscope {
namespace {

std::atomic<int> interrupt_scopes = 0;
std::atomic<bool> interrupt_arrived = false;
std::atomic<bool> terminal_is_saved = false;
termios saved_terminal;

void on_ending_signal(int number) {
  const int saved_errno = errno;
  kill_children();
  errno = saved_errno;
  if (number == SIGINT && interrupt_scopes > 0) {
    interrupt_arrived = true;
    return;
  }
  if (terminal_is_saved) tcsetattr(STDIN_FILENO, TCSANOW, &saved_terminal);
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

void restore_terminal_at_ending_signal() {
  terminal_is_saved = tcgetattr(STDIN_FILENO, &saved_terminal) == 0;
}

InterruptScope::InterruptScope() { ++interrupt_scopes; }

InterruptScope::~InterruptScope() { --interrupt_scopes; }

const std::atomic<bool>& InterruptScope::rearm() const {
  interrupt_arrived = false;
  return interrupt_arrived;
}

}  // namespace profscope
