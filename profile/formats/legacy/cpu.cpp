// The binary CPU profile of gperftools, early Go and Java agents. It is a sequence of machine
// words: a header (0, 3, is_java, microseconds, 0), records (count, depth, addresses...) and an end
// mark (0, 1, 0). Text follows: the memory map, or Java's symbols.
#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "profile/formats/legacy/address_profile.h"
#include "profile/formats/legacy/dropped_frames.h"
#include "profile/formats/legacy/java_symbols.h"
#include "profile/formats/readers.h"
#include "profile/formats/text/lines.h"

namespace profscope {
namespace {

struct WordFormat {
  size_t size = 0;
  bool is_big_endian = false;

  uint64_t word(std::string_view bytes, size_t index) const {
    uint64_t value = 0;
    for (size_t byte = 0; byte < size; ++byte) {
      const size_t at = index * size + (is_big_endian ? byte : size - 1 - byte);
      value = value << 8 | static_cast<unsigned char>(bytes[at]);
    }
    return value;
  }
};

constexpr size_t kCpuHeaderWords = 5;

struct CpuHeader {
  WordFormat format;
  bool is_java = false;
  int64_t microseconds = 0;
};

std::optional<CpuHeader> parse_cpu_header(std::string_view head) {
  for (const WordFormat format : {WordFormat{4, false}, {4, true}, {8, false}, {8, true}}) {
    if (head.size() < kCpuHeaderWords * format.size) continue;
    const auto word = [&](size_t index) { return format.word(head, index); };
    const auto microseconds = static_cast<int64_t>(word(3));
    if (word(0) == 0 && word(1) == 3 && word(2) <= 1 && microseconds > 0 && word(4) == 0) {
      return CpuHeader{format, word(2) == 1, microseconds};
    }
  }
  return std::nullopt;
}

// Nothing at the end mark.
Result<std::optional<AddressSample>> read_cpu_record(Input& input, WordFormat format,
                                                     int64_t period, const Limits& limits) {
  std::string_view bytes = input.peek(2 * format.size);
  if (bytes.size() < 2 * format.size) return fail("the file ends inside a sample");
  const auto count = static_cast<int64_t>(format.word(bytes, 0));
  const uint64_t depth = format.word(bytes, 1);
  TRY(check_stack_depth(depth, limits));
  const size_t size = (2 + std::min<uint64_t>(depth, UINT32_MAX)) * format.size;
  bytes = input.peek(size);
  if (bytes.size() < size) return fail("the file ends inside a sample");

  Addresses stack(depth);
  for (size_t frame = 0; frame < depth; ++frame) stack[frame] = format.word(bytes, 2 + frame);
  TRY_ASSIGN(const int64_t nanoseconds, multiply_values(count, period));
  input.skip(size);
  if (count == 0 && stack == Addresses{0}) return std::optional<AddressSample>();
  return std::optional(AddressSample{std::move(stack), {count, nanoseconds}});
}

Status read_cpu_records(Input& input, WordFormat format, const Limits& limits,
                        AddressProfile& profile) {
  while (!input.at_end()) {
    auto sample = read_cpu_record(input, format, profile.header().period, limits);
    if (!sample) return fail("byte {}: {}", input.offset(), sample.error().message);
    std::optional<AddressSample>& record = *sample;
    if (!record) return {};
    profile.samples.push_back(*std::move(record));
  }
  profile.header().notes.emplace_back("the samples have no end mark, so the file may be cut off");
  return {};
}

// A caller that nearly every sample shares just above its leaf is the signal handler's frame.
void remove_shared_second_frame(std::vector<AddressSample>& samples) {
  std::unordered_map<uint64_t, size_t> counts;
  for (const AddressSample& sample : samples) {
    if (sample.stack.size() > 1) ++counts[sample.stack[1]];
  }
  const size_t nearly_all = samples.size() - samples.size() / 32;
  for (AddressSample& sample : samples) {
    if (sample.stack.size() > 1 && counts[sample.stack[1]] >= nearly_all) {
      sample.stack.erase(sample.stack.begin() + 1);
    }
  }
}

template <class Trailer>
Result<Trailer> read_cpu_trailer(Input& input, const Limits& limits, Profile& header) {
  Trailer trailer;
  LineReader lines(input, limits);
  TRY(read_lines(lines, header, [&](std::string_view line) {
    trailer.add_line(line);
    return Status();
  }));
  return trailer;
}

}  // namespace

bool is_legacy_cpu(std::string_view head) { return parse_cpu_header(head).has_value(); }

Result<Profile> read_legacy_cpu(Input& input, const ReadOptions& options) {
  const std::optional<CpuHeader> cpu = parse_cpu_header(input.peek(kCpuHeaderWords * 8));
  if (!cpu) return fail("byte 0: not the header of a CPU profile");
  input.skip(kCpuHeaderWords * cpu->format.size);

  AddressProfile profile;
  Profile& header = profile.header();
  header.period_type = {"cpu", "nanoseconds"};
  header.sample_types = {{"samples", "count"}, header.period_type};
  TRY_ASSIGN(header.period, multiply_values(cpu->microseconds, 1000));
  drop_signal_handler_frames(header);
  TRY(read_cpu_records(input, cpu->format, options.limits, profile));

  if (cpu->is_java) {
    TRY_ASSIGN(const auto symbols, read_cpu_trailer<JavaSymbols>(input, options.limits, header));
    return symbols.symbolize(std::move(profile));
  }
  for (AddressSample& sample : profile.samples) step_back_into_callers(sample.stack);
  // The handler, and then the kernel's trampoline.
  remove_shared_second_frame(profile.samples);
  remove_shared_second_frame(profile.samples);
  profile.may_repeat_leaf = true;
  TRY_ASSIGN(const auto map, read_cpu_trailer<MemoryMap>(input, options.limits, header));
  return std::move(profile).finish(map);
}

}  // namespace profscope
