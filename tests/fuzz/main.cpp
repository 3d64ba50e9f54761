// One libFuzzer program for all targets:
//   fuzzer --target=NAME [--cpu_seconds=N] [libFuzzer's arguments]
// Without a target it lists them. Its limits count CPU time, where libFuzzer's own count the
// clock's, so a busy machine neither shortens a run nor makes an input look like a hang.
#include <fmt/core.h>
#include <sys/time.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <span>
#include <string_view>

#include "profile/base/hash.h"
#include "profile/base/text.h"
#include "profile/host/files.h"
#include "tests/fuzz/targets.h"

namespace {

constexpr time_t kMostSecondsForAnInput = 10;

const profscope::FuzzTarget* chosen_target = nullptr;

// On SIGUSR1 libFuzzer prints its statistics and leaves.
void stop_after_cpu_seconds(time_t seconds) {
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = SIGUSR1;
  const itimerspec time{.it_value = {.tv_sec = seconds}};
  timer_t timer{};
  if (timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer) != 0 ||
      timer_settime(timer, 0, &time, nullptr) != 0) {
    std::abort();
  }
}

void report_hang(int) {
  profscope::write_all(STDERR_FILENO, "broken promise: the input takes too long\n");
  std::abort();
}

// 0 turns it off.
void set_hang_alarm(time_t seconds) {
  const itimerval time{.it_value = {.tv_sec = seconds}};
  setitimer(ITIMER_PROF, &time, nullptr);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer chose these names.
extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  for (std::string_view argument : std::span(*arguments, *count)) {
    if (profscope::consume_prefix(argument, "--cpu_seconds=")) {
      stop_after_cpu_seconds(profscope::parse_int(argument).value_or(0));
    } else if (profscope::consume_prefix(argument, "--target=")) {
      chosen_target = profscope::find_fuzz_target(argument);
      if (chosen_target != nullptr) continue;
      fmt::print(stderr, "there is no target {}\n", argument);
      std::exit(2);
    }
  }
  std::signal(SIGPROF, report_hang);
  if (chosen_target != nullptr) return 0;
  for (const auto& target : profscope::fuzz_targets()) fmt::print("{}\n", target.name);
  std::exit(0);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  set_hang_alarm(kMostSecondsForAnInput);
  const profscope::Status status = chosen_target->run(bytes, profscope::hash_text(bytes));
  set_hang_alarm(0);
  if (status) return 0;
  fmt::print(stderr, "broken promise: {}\n", status.error().message);
  std::abort();
}
// NOLINTEND(readability-identifier-naming)
