#include "profile/formats/perf/script_lines.h"

#include <cstddef>

#include "profile/base/text.h"
#include "profile/formats/text/scanner.h"

namespace profscope {
namespace {

// "7628.042515:", exactly: a double would lose the nanoseconds of an epoch time.
std::optional<int64_t> parse_perf_time(std::string_view word) {
  constexpr int64_t kSecond = 1'000'000'000;
  if (!word.ends_with(':') || !is_digit(word.front())) return std::nullopt;
  const size_t point = word.find('.');
  if (point == std::string_view::npos) return std::nullopt;
  const std::optional<int64_t> seconds = parse_int(word.substr(0, point));
  if (!seconds || *seconds >= INT64_MAX / kSecond) return std::nullopt;
  int64_t time = *seconds * kSecond;
  int64_t place = kSecond;
  for (const char digit : word.substr(point + 1, word.size() - point - 2)) {
    if (!is_digit(digit)) return std::nullopt;
    time += (digit - '0') * (place /= 10);
  }
  return time;
}

std::optional<int64_t> parse_perf_cpu(std::string_view word) {
  if (!consume_prefix(word, "[") || !consume_suffix(word, "]")) return std::nullopt;
  return parse_int(word);
}

bool parse_perf_ids(std::string_view word, PerfTask& task) {
  const size_t slash = word.find('/');
  if (slash == std::string_view::npos) return (task.tid = parse_int(word)).has_value();
  const std::optional<int64_t> pid = parse_int(word.substr(0, slash));
  const std::optional<int64_t> tid = parse_int(word.substr(slash + 1));
  if (!pid || !tid) return false;
  task.pid = pid;
  task.tid = tid;
  return true;
}

std::string_view text_before(std::string_view line, std::string_view word) {
  return line.substr(0, static_cast<size_t>(word.data() - line.data()));
}

// Removes the "+0x4f" that may follow a symbol or an object.
std::optional<uint64_t> take_perf_offset(std::string_view& name) {
  const size_t plus = name.rfind("+0x");
  if (plus == std::string_view::npos) return std::nullopt;
  const std::optional<uint64_t> offset = parse_uint(name.substr(plus + 1), 16);
  if (offset) name = name.substr(0, plus);
  return offset;
}

bool is_perf_event(std::string_view word) { return word.size() > 1 && word.ends_with(':'); }

// Reads "[PERIOD] [EVENT:] REST".
void parse_perf_event(Scanner scan, PerfHeader& header) {
  const Scanner start = scan;
  int64_t period = 0;
  const bool has_number = scan.number(period) && scan.at_word_end();
  if (!has_number) scan = start;
  header.rest = scan.rest();
  const std::string_view word = scan.word();
  if (is_perf_event(word)) {
    header.event = word.substr(0, word.size() - 1);
    header.rest = scan.rest();
  } else if (!word.empty() && !parse_uint(word, 16)) {
    header.rest = start.rest();  // the number was the frame's address
    return;
  }
  if (has_number) header.period = period;
}

// With no time to divide them, a period is told from a thread's ID by its column, which is ten
// wide, or by what it follows.
std::string_view without_perf_period(std::string_view task) {
  task = trim(task);
  std::string_view rest = task;
  if (!parse_uint(take_last_word(rest))) return task;
  const PerfTask before = parse_perf_task(rest);
  const bool is_period = before.cpu || before.pid || task.size() - rest.size() > 10;
  return is_period && (before.tid || before.cpu) ? rest : task;
}

std::optional<PerfHeader> parse_untimed_perf_header(std::string_view line) {
  Scanner scan(line);
  std::string_view word = scan.word();
  const bool starts_with_address = is_space(line.front()) && parse_uint(word, 16);
  do word = scan.word();
  while (!word.empty() && !is_perf_event(word));

  PerfHeader header;
  header.task = without_perf_period(text_before(line, word));
  const PerfTask task = parse_perf_task(header.task);
  if (word.empty() ? is_space(line.front()) || !task.tid : starts_with_address && !task.tid) {
    return std::nullopt;
  }
  // A sentence with a colon in it is no header.
  if (!task.tid && !task.cpu && !scan.at_end()) return std::nullopt;
  if (task.command.empty() && !scan.at_end()) return std::nullopt;
  const auto task_end = static_cast<size_t>(header.task.data() - line.data()) + header.task.size();
  parse_perf_event(Scanner(line.substr(task_end)), header);
  return header;
}

}  // namespace

std::optional<PerfHeader> parse_perf_header(std::string_view line) {
  if (trim(line).empty()) return std::nullopt;
  Scanner scan(line);
  for (std::string_view word = scan.word(); !word.empty(); word = scan.word()) {
    if (const std::optional<int64_t> time = parse_perf_time(word)) {
      PerfHeader header;
      header.task = text_before(line, word);
      header.nanoseconds = time;
      parse_perf_event(scan, header);
      return header;
    }
  }
  return parse_untimed_perf_header(line);
}

// From the right, because a command may hold spaces and numbers.
PerfTask parse_perf_task(std::string_view text) {
  PerfTask task;
  task.command = trim(text);
  std::string_view word = take_last_word(text);
  // -F +misc adds flags, such as K for the kernel.
  if (word.find_first_not_of("KUHGgMESp") == std::string_view::npos) word = take_last_word(text);
  task.cpu = parse_perf_cpu(word);
  if (task.cpu) {
    task.command = text;
    word = take_last_word(text);
  }
  if (parse_perf_ids(word, task)) task.command = text;
  return task;
}

std::optional<PerfFrame> parse_perf_frame(std::string_view line) {
  PerfFrame frame;
  Scanner scan(line);
  if (!scan.hex(frame.address) || !scan.at_word_end()) return std::nullopt;
  std::string_view symbol = scan.rest();

  // A symbol's own argument list follows no space.
  const size_t open = find_last_group(symbol);
  if (open != std::string_view::npos && (open == 0 || is_space(symbol[open - 1]))) {
    std::string_view object = symbol.substr(open + 1, symbol.size() - open - 2);
    frame.offset = take_perf_offset(object);
    consume_suffix(object, " (deleted)");
    symbol = trim(symbol.substr(0, open));
    frame.has_suffix = true;
    frame.is_inlined = object == "inlined";
    if (!frame.is_inlined && object != "[unknown]") frame.object = object;
  }
  take_perf_offset(symbol);
  if (symbol != "[unknown]") frame.symbol = symbol;
  return frame;
}

std::optional<PerfSourceLine> parse_perf_source_line(std::string_view line) {
  PerfSourceLine source;
  line = trim(line);
  source.is_inlined = consume_suffix(line, " (inlined)");
  if (line.ends_with(']')) return source;  // "libc.so.6[29d90]": no debug information
  if (!take_line_number(line, source.line)) return std::nullopt;
  if (line != "??") source.file = line;
  return source;
}

}  // namespace profscope
