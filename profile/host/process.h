// Child processes, started without a shell.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profile/base/result.h"

namespace profscope {

struct Command {
  std::vector<std::string> arguments;  // the first is the program, sought on PATH
  std::string_view input{};            // written to it while its output is read
  // It is killed after this long with no output. Zero: never.
  std::chrono::milliseconds idle_timeout{0};
  // Takes the output as it comes, in place of Completed::output.
  std::function<void(std::string_view)> on_output{};
  std::vector<std::string> extra_environment{};  // NAME=VALUE
};

struct Completed {
  int status = 0;  // the exit status, or 128 plus the signal
  bool timed_out = false;
  std::string output;
  std::string errors;  // the first 64 kB
};

// Fails only if the program cannot be started.
Result<Completed> run_command(const Command& command);

// Runs a program on this process's terminal, leaving Ctrl-C to it, and returns its status.
Result<int> run_in_foreground(const std::vector<std::string>& arguments,
                              const std::vector<std::string>& extra_environment = {});

// The same, but leaves the signals to the caller, and calls `watch(pid)` every 20 ms meanwhile.
Result<int> run_watched(const std::vector<std::string>& arguments,
                        const std::vector<std::string>& extra_environment,
                        const std::function<void(int)>& watch);

// Starts a viewer that may outlive this process.
Status start_detached(const std::vector<std::string>& arguments);

// Ends the children of run_command and run_in_foreground. Safe in a signal handler.
void kill_children();

bool is_executable_file(const std::string& path);

// The path of an executable on PATH.
std::optional<std::string> find_program(std::string_view name);

// The path of this program.
std::string own_executable();

}  // namespace profscope
