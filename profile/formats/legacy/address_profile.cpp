#include "profile/formats/legacy/address_profile.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <unordered_map>
#include <utility>

#include "profile/base/text.h"
#include "profile/formats/legacy/go_comments.h"
#include "profile/formats/text/lines.h"
#include "profile/formats/text/scanner.h"

namespace profscope {

Profile AddressProfile::finish(const std::function<LocationId(uint64_t address)>& locate) && {
  std::unordered_map<uint64_t, LocationId> locations;
  std::vector<LocationId> stack;
  for (const AddressSample& sample : samples) {
    if (std::ranges::any_of(sample.commented, [](const auto& at) { return at.line.has_value(); })) {
      builder.add_sample(go_comment_stack(sample.commented, builder), sample.values, sample.labels);
      continue;
    }
    stack.clear();
    for (const uint64_t address : sample.stack) {
      const auto [entry, is_new] = locations.try_emplace(address);
      if (is_new) entry->second = locate(address);
      stack.push_back(entry->second);
    }
    if (may_repeat_leaf && stack.size() > 1 && sample.stack[0] == sample.stack[1] + 1) {
      stack.erase(stack.begin() + 1);
    }
    builder.add_sample(stack, sample.values, sample.labels);
  }
  return std::move(builder).finish();
}

Profile AddressProfile::finish(const MemoryMap& map) && {
  map.add_mappings(builder);
  return std::move(*this).finish([&](uint64_t address) {
    return builder.location(find_or_add_mapping(builder, address), address);
  });
}

Result<Addresses> parse_addresses(std::string_view text, const Limits& limits) {
  Addresses addresses;
  for (Scanner scan(text); !scan.at_end();) {
    const std::string_view word = scan.word();
    const std::optional<uint64_t> address = parse_uint(word, 16);
    if (!address || !word.starts_with("0x")) return unexpected_line("an address", word);
    addresses.push_back(*address);
  }
  TRY(check_stack_depth(addresses.size(), limits));
  return addresses;
}

void step_back_into_calls(std::span<uint64_t> return_addresses) {
  for (uint64_t& address : return_addresses) --address;
}

void step_back_into_callers(Addresses& stack) {
  if (!stack.empty()) step_back_into_calls(std::span(stack).subspan(1));
}

Result<int64_t> multiply_values(int64_t value, int64_t factor) {
  int64_t product = 0;
  if (__builtin_mul_overflow(value, factor, &product)) {
    return fail("{} times {} overflows 64 bits", value, factor);
  }
  return product;
}

Result<int64_t> truncate_value(double value) {
  if (std::abs(value) < 0x1p63) return static_cast<int64_t>(value);
  return fail("the value {} overflows 64 bits", value);
}

}  // namespace profscope
