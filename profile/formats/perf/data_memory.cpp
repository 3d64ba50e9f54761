#include "profile/formats/perf/data_memory.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "profile/base/text.h"
#include "profile/formats/perf/shared.h"

namespace profscope {
namespace {

// Where a JIT compiler puts its code.
bool is_anonymous_memory(std::string_view path) {
  constexpr auto kPrefixes = std::to_array<std::string_view>(
      {"//anon", "[anon", "/anon_hugepage", "/dev/zero", "/memfd:", "/SYSV", "[heap]", "[stack"});
  return std::ranges::any_of(kPrefixes, [&](auto prefix) { return path.starts_with(prefix); });
}

bool is_c_library(std::string_view path) {
  const std::string_view name = base_name(path);
  return name.starts_with("libc.") || name.starts_with("libc-") || name.starts_with("ld-") ||
         name.starts_with("libpthread");
}

}  // namespace

PerfMemory::PerfMemory(const PerfFile& file, const Limits& limits, ProfileBuilder& builder)
    : file_(file), limits_(limits), builder_(builder), recent_(kRecentPlaces) {
  // For the kernel's code outside its image and modules; all of it, if perf could not locate those.
  map(kernel_, 0, {UINT64_MAX, intern({.path = std::string(kPerfKernelName)})});
}

bool PerfMemory::add_mapping(const PerfRecord& record) {
  enum Flag : uint8_t { kIsData = 13, kHasBuildId = 14 };
  PerfFields in(record.body);
  const auto pid = static_cast<int32_t>(in.u32());
  in.u32();  // the thread
  Code code{.start = in.u64(), .size = in.u64(), .offset = in.u64()};
  if (record.type == PerfRecord::kMmap2) {
    PerfFields identity(in.words(3));
    if (record.has_flag(kHasBuildId)) {
      const uint32_t size = identity.u32() & 0xff;
      code.build_id = perf_build_id(identity.rest().substr(0, size));
    } else {
      code.inode = {identity.u32(), identity.u32(), identity.u64(), identity.u64()};
    }
    in.words(1);  // protection and flags
  }
  if (in.at_end()) return false;
  const bool is_kernel = record.mode() == PerfRecord::Mode::kKernel;
  if (record.has_flag(kIsData) || record.mode() > PerfRecord::Mode::kUser) return true;
  if (is_kernel && code.start == 0) return true;  // kernel.kptr_restrict hid the address

  const std::string_view path = in.text();
  const uint64_t start = code.start;
  code.size = std::min(code.size, ~start);
  Region region{.limit = start + code.size};
  if (is_anonymous_memory(path)) {
    region.code = intern({.path = fmt::format("/tmp/perf-{}.map", pid)});
  } else {
    const auto listed =
        file_.build_ids.find(path.starts_with(kPerfKernelName) ? kPerfKernelName : path);
    if (code.build_id.empty() && listed != file_.build_ids.end()) code.build_id = listed->second;
    code.path = path;
    if (is_c_library(path)) code.kind = PerfPlace::Kind::kCLibrary;
    region.code = intern(std::move(code));
    region.shift = code_[region.code].start - start;
  }
  map(is_kernel ? kernel_ : processes_[pid], start, region);
  return true;
}

// Code that the kernel made, such as a BPF program.
bool PerfMemory::add_kernel_symbol(const PerfRecord& record) {
  constexpr uint16_t kIsRemoved = 1;
  PerfFields in(record.body);
  const uint64_t start = in.u64();
  const uint64_t size = std::min<uint64_t>(in.u32(), ~start);
  in.u16();  // its kind
  const bool is_removed = (in.u16() & kIsRemoved) != 0;
  if (in.at_end()) return false;
  const std::string_view name = is_removed ? "" : in.text();
  map(kernel_, start,
      {start + size, intern({.path = std::string(kPerfKernelName), .function = name})});
  return true;
}

void PerfMemory::exec(int32_t pid) {
  Process& process = processes_[pid];
  process = {.before_exec = process.regions, .version = ++last_version_};
}

// Many forks of a process with many mappings could make a small file ask for any amount of memory.
Status PerfMemory::status() const {
  constexpr int64_t kBytesPerRegion = 1024;  // with room to spare, since copies also take time
  if (std::cmp_less_equal(copied_regions_, limits_.max_input_size / kBytesPerRegion)) return {};
  return over_limit("the size of the processes' mappings", "max_input_size",
                    limits_.max_input_size);
}

void PerfMemory::report_inodes(PerfHost& host) const {
  for (const Code& code : code_) {
    if (code.mapping == kNone<MappingId> || !code.build_id.empty()) continue;
    if (code.inode.number != 0) host.expect_inode(code.path, code.inode);
  }
}

size_t PerfMemory::intern(Code code) {
  const auto [entry, is_new] = code_index_.try_emplace(
      {code.path, code.build_id, code.size, code.offset, code.function}, code_.size());
  if (is_new) code_.push_back(std::move(code));
  return entry->second;
}

// The kernel reports no unmapping: a new region takes the place of whatever it overlaps.
void PerfMemory::map(Process& process, uint64_t start, const Region& region) {
  if (start == region.limit) return;
  if (process.regions.use_count() != 1) {
    process.regions = std::make_shared<Regions>(process.regions ? *process.regions : Regions());
    copied_regions_ += process.regions->size();
  }
  Regions& regions = *process.regions;
  const auto split_at = [&](uint64_t address) {
    const auto next = regions.lower_bound(address);
    if (next == regions.begin() || std::prev(next)->second.limit <= address) return next;
    const auto upper = regions.emplace_hint(next, address, std::prev(next)->second);
    std::prev(upper)->second.limit = address;
    return upper;
  };
  const auto end = split_at(region.limit);
  regions.erase(split_at(start), end);
  regions.emplace(start, region);
  process.version = ++last_version_;
}

PerfPlace PerfMemory::unknown_place() { return {builder_.frame("[unknown]")}; }

PerfPlace PerfMemory::find_place(const Process& process, uint64_t address) {
  for (const Regions* regions : {process.regions.get(), process.before_exec.get()}) {
    if (regions == nullptr) continue;
    const auto next = regions->upper_bound(address);
    if (next == regions->begin()) continue;
    const Region& region = std::prev(next)->second;
    if (address < region.limit) return place_in(code_[region.code], address + region.shift);
  }
  return unknown_place();
}

PerfPlace PerfMemory::place_in(Code& code, uint64_t address) {
  if (code.mapping == kNone<MappingId>) {
    code.mapping = builder_.add_mapping({.file_id = builder_.profile().mappings.size() + 1,
                                         .start = code.start,
                                         .limit = code.start + code.size,
                                         .offset = code.offset,
                                         .file = builder_.string(code.path),
                                         .build_id = builder_.string(code.build_id)});
  }
  if (code.function.empty()) return {builder_.location(code.mapping, address), code.kind};
  const Line line{builder_.function(code.function)};
  return {builder_.location(code.mapping, address, {&line, 1}), code.kind};
}

}  // namespace profscope
