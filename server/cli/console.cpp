#include "server/cli/console.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <mutex>
#include <string>

#include "profile/host/files.h"
#include "symbolize/resolve/symbolize.h"

namespace profscope {
namespace {

using ConsoleClock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kQuietAtFirst{300};
constexpr std::chrono::milliseconds kRedrawInterval{100};
constexpr std::string_view kEraseLine = "\r\033[K";

std::atomic<bool> reader_has_left = false;
std::mutex console_mutex;
bool bar_is_shown = false;
ConsoleClock::time_point next_redraw;

// Messages quote profiles and servers, which must not send commands to the terminal.
std::string without_controls(std::string_view text) {
  std::string plain(text);
  const auto is_control = [](unsigned char c) { return c < ' ' && c != '\n' && c != '\t'; };
  std::replace_if(plain.begin(), plain.end(), is_control, ' ');
  return plain;
}

void erase_bar() {
  if (bar_is_shown) write_all(STDERR_FILENO, kEraseLine);
  bar_is_shown = false;
}

void draw_bar(const std::string& activity, double fraction) {
  const std::lock_guard lock(console_mutex);
  if (ConsoleClock::now() < next_redraw) return;
  next_redraw = ConsoleClock::now() + kRedrawInterval;

  std::string line = activity + "...";
  if (fraction >= 0) {
    constexpr int kBarWidth = 24;
    const double done = std::min(fraction, 1.0);
    line =
        fmt::format("[{:{}}] {:3.0f}% {}", std::string(static_cast<size_t>(done * kBarWidth), '='),
                    kBarWidth, done * 100, activity);
  }
  // A line that wrapped could not be erased.
  winsize window{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
  line.resize(std::min<size_t>(line.size(), window.ws_col > 0 ? window.ws_col - 1 : 79));
  write_all(STDERR_FILENO, fmt::format("{}{}", kEraseLine, without_controls(line)));
  bar_is_shown = true;
}

}  // namespace

Status print_output(std::string_view content) {
  const int error = write_all(STDOUT_FILENO, content);
  if (error == EPIPE) reader_has_left = true;
  if (error == 0 || error == EPIPE) return {};
  return system_failure("cannot write to standard output", error);
}

bool output_is_closed() { return reader_has_left; }

void print_message(std::string_view message) {
  const std::lock_guard lock(console_mutex);
  erase_bar();
  write_all(STDERR_FILENO, without_controls(message) + (message.ends_with('\n') ? "" : "\n"));
}

void print_error(std::string_view message) { print_message(fmt::format("profscope: {}", message)); }

LoadObserver console_observer() {
  LoadObserver observer{.inform = print_message};
  if (isatty(STDERR_FILENO) != 0 && environment_variable("TERM") != "dumb") {
    const std::lock_guard lock(console_mutex);
    next_redraw = ConsoleClock::now() + kQuietAtFirst;
    observer.progress = draw_bar;
  }
  return observer;
}

void clear_progress() {
  const std::lock_guard lock(console_mutex);
  erase_bar();
}

void print_load_notes(const LoadedProfile& loaded, bool warns_of_symbols) {
  for (const std::string& note : loaded.profile->notes) print_error(note);
  if (!warns_of_symbols || loaded.symbols.empty()) return;
  const std::string warning = symbols_warning(*loaded.profile, loaded.symbols);
  if (!warning.empty()) print_error(warning);
}

}  // namespace profscope
