// What each recorded process has mapped, as the records go by.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "profile/base/limits.h"
#include "profile/formats/perf/data_file.h"
#include "profile/formats/perf/host.h"
#include "profile/model/builder.h"

namespace profscope {

// An address, as a frame.
struct PerfPlace {
  enum class Kind : uint8_t { kUnmapped, kCLibrary, kOther };
  LocationId location{};
  Kind kind = Kind::kUnmapped;
};

class PerfMemory {
  struct Region {
    uint64_t limit = 0;
    size_t code = 0;     // in `code_`
    uint64_t shift = 0;  // from an address here to one in the profile's mapping
  };
  using Regions = std::map<uint64_t, Region>;  // by start

 public:
  struct Process {
    std::shared_ptr<Regions> regions;  // a child shares its parent's until either maps more
    // While the kernel loads a program, the samples still have the callers in the old one.
    std::shared_ptr<Regions> before_exec;
    uint64_t version = 0;  // equal versions have equal regions
  };

  PerfMemory(const PerfFile& file, const Limits& limits, ProfileBuilder& builder);

  // Each says whether the record was whole.
  bool add_mapping(const PerfRecord& record);
  bool add_kernel_symbol(const PerfRecord& record);
  void fork(int32_t parent, int32_t child) { processes_[child] = process(parent); }
  void exec(int32_t pid);
  Status status() const;
  void report_inodes(PerfHost& host) const;

  const Process& process(int32_t pid) { return processes_[pid]; }
  const Process& kernel() const { return kernel_; }
  PerfPlace unknown_place();

  // Samples repeat few addresses, so nearly every frame costs one look at a small table.
  PerfPlace place(const Process& process, uint64_t address) {
    Recent& recent = recent_[hash_fields(address + (process.version << 48)) % kRecentPlaces];
    if (recent.address != address || recent.version != process.version) {
      recent = {address, process.version, find_place(process, address)};
    }
    return recent.place;
  }

 private:
  static constexpr size_t kRecentPlaces = size_t{1} << 15;

  // A piece of a file. It is one mapping of the profile, at whichever addresses it was loaded.
  struct Code {
    std::string path;
    std::string build_id;
    uint64_t start = 0;
    uint64_t size = UINT64_MAX;
    uint64_t offset = 0;
    PerfInode inode{};
    std::string_view function;  // if the recording names it
    MappingId mapping = kNone<MappingId>;
    PerfPlace::Kind kind = PerfPlace::Kind::kOther;
  };
  struct Recent {
    uint64_t address = 0;
    uint64_t version = UINT64_MAX;
    PerfPlace place;
  };

  size_t intern(Code code);
  void map(Process& process, uint64_t start, const Region& region);
  PerfPlace find_place(const Process& process, uint64_t address);
  PerfPlace place_in(Code& code, uint64_t address);

  const PerfFile& file_;
  const Limits& limits_;
  ProfileBuilder& builder_;
  std::vector<Code> code_;
  std::map<std::tuple<std::string, std::string, uint64_t, uint64_t, std::string_view>, size_t>
      code_index_;
  std::unordered_map<int32_t, Process> processes_;
  Process kernel_{.version = 1};
  uint64_t last_version_ = 1;
  size_t copied_regions_ = 0;
  std::vector<Recent> recent_;
};

}  // namespace profscope
