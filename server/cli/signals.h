#pragma once

#include <atomic>

namespace profscope {

// SIGINT, SIGTERM and SIGHUP end the children and then the program. A closed pipe or a file size
// limit fails the write instead of ending the program.
void install_signal_handlers();

// Notes the terminal's settings, and puts them back if one of those signals ends the program.
void restore_terminal_at_ending_signal();

// While one exists, Ctrl-C ends the children and sets a flag, and the program goes on.
class InterruptScope {
 public:
  InterruptScope();
  InterruptScope(const InterruptScope&) = delete;
  ~InterruptScope();

  // Lowers the flag and returns it.
  const std::atomic<bool>& rearm() const;
};

}  // namespace profscope
