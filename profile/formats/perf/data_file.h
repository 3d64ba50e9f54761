// The container of a perf.data: its header, its tables and where its records are. The layout is in
// the kernel's tools/perf/Documentation/perf.data-file-format.txt.
#pragma once

#include <cstdint>
#include <list>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "profile/base/result.h"
#include "profile/formats/perf/data_records.h"
#include "profile/formats/read.h"

namespace profscope {

// It points into the bytes that it was opened on.
struct PerfFile {
  struct Entry {
    uint64_t time = 0;  // of the record before it, if it has none
    const char* start = nullptr;

    PerfRecord record() const { return *PerfRecord::first_of({start, UINT16_MAX}); }
  };

  PerfEvents events;
  std::vector<Entry> entries;  // the kernel's records, in order of time
  std::unordered_map<std::string_view, std::string> build_ids;  // by path
  std::string_view architecture;                                // as `uname -m` prints it
  bool is_folder = false;
  std::string_view left_to_perf;  // what it holds that only perf can decode; the rest is not read
  std::vector<std::string> notes;
  std::list<std::string> decompressed;
};

Result<PerfFile> open_perf_file(std::string_view bytes, const ReadOptions& options);

}  // namespace profscope
