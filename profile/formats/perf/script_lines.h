// The kinds of line that `perf script` prints. Its -F option can leave out any field.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace profscope {

// "java 977/981 [003] 7628.042515: 250000 cpu-clock:u: REST"
struct PerfHeader {
  std::string_view task;  // all before the time, for parse_perf_task
  std::optional<int64_t> nanoseconds;
  std::optional<int64_t> period;
  std::string_view event;
  std::string_view rest;  // a tracepoint's fields, or the one frame of a sample with no call graph
};

// "java 977/981 [003]". A lone number is the thread's ID.
struct PerfTask {
  std::string_view command;
  std::optional<int64_t> pid;
  std::optional<int64_t> tid;
  std::optional<int64_t> cpu;
};

// "7f89e341d84f write+0x4f (/usr/lib/libc.so.6)"
struct PerfFrame {
  uint64_t address = 0;
  std::string_view symbol;         // without its offset; empty if unknown
  std::string_view object;         // empty if unknown
  std::optional<uint64_t> offset;  // in the object, from -F +dsoff
  bool is_inlined = false;
  bool has_suffix = false;  // the brackets with the object, or with "inlined"
};

// "parse.c:120 (inlined)", below a frame when -F has srcline.
struct PerfSourceLine {
  std::string_view file;  // empty if unknown
  int64_t line = 0;
  bool is_inlined = false;
};

std::optional<PerfHeader> parse_perf_header(std::string_view line);
PerfTask parse_perf_task(std::string_view text);
std::optional<PerfFrame> parse_perf_frame(std::string_view line);
std::optional<PerfSourceLine> parse_perf_source_line(std::string_view line);

}  // namespace profscope
