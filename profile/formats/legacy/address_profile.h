// Legacy formats list stacks of addresses first, and say what the addresses are only at the end.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "profile/base/limits.h"
#include "profile/base/result.h"
#include "profile/formats/legacy/memory_map.h"
#include "profile/model/builder.h"

namespace profscope {

using Addresses = std::vector<uint64_t>;  // leaf first

// A frame as a comment below its sample describes it.
struct CommentedFrame {
  uint64_t address = 0;
  uint64_t entry = 0;  // of the function whose machine code holds the address
  std::optional<Line> line{};
};

struct AddressSample {
  Addresses stack{};
  std::vector<int64_t> values{};
  LabelSetId labels{};
  std::vector<CommentedFrame> commented{};  // leaf first
};

struct AddressProfile {
  ProfileBuilder builder;  // holds the header and the labels
  std::vector<AddressSample> samples;
  // Whether a leaf may come twice, from the signal's context and again from unwinding.
  bool may_repeat_leaf = false;

  Profile& header() { return builder.profile(); }

  // `locate` is called once for each address, in the order that they first appear.
  Profile finish(const std::function<LocationId(uint64_t address)>& locate) &&;
  Profile finish(const MemoryMap& map) &&;
};

// From "0x42ecc3 0x42e14c".
Result<Addresses> parse_addresses(std::string_view text, const Limits& limits);

// A return address is past its call, and may belong to the next line or function.
void step_back_into_calls(std::span<uint64_t> return_addresses);
// The same, for a stack whose leaf is where the program was stopped.
void step_back_into_callers(Addresses& stack);

Result<int64_t> multiply_values(int64_t value, int64_t factor);
// Drops the fraction, as pprof does.
Result<int64_t> truncate_value(double value);

}  // namespace profscope
