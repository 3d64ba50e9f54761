#include "symbolize/object/addresses.h"

#include <algorithm>

#include "profile/base/text.h"
#include "symbolize/object/elf_file.h"

namespace profscope {
namespace {

constexpr std::string_view kKernelImagePrefix = "[kernel.kallsyms]";

// The stand-in of a profile that has no mappings: its addresses are the binary's own.
bool spans_everything(const MappedFile& mapping) {
  return mapping.start == 0 && mapping.offset == 0 &&
         (mapping.limit == 0 || mapping.limit >= uint64_t{INT64_MAX});
}

// Whether a binary that is not position-independent lies where it was linked to. Its mapping's
// offset may still be wrong, as when its text was moved to huge pages. A mapping at 0 is perf's,
// whose addresses are offsets.
bool is_mapped_in_place(const MappedFile& mapping, const ObjectFile& object) {
  return object.has_fixed_address && mapping.start != 0 &&
         std::any_of(object.segments.begin(), object.segments.end(), [&](const CodeSegment& code) {
           return mapping.start < code.address + code.size && code.address < mapping.limit;
         });
}

}  // namespace

bool is_kernel_image(std::string_view mapped_file) {
  return mapped_file.starts_with(kKernelImagePrefix) ||
         base_name(mapped_file).starts_with("vmlinux");
}

std::optional<uint64_t> kernel_slide(const MappedFile& mapping, std::span<const Symbol> symbols) {
  std::string_view anchor = mapping.file;
  if (consume_prefix(anchor, kKernelImagePrefix) && !anchor.empty()) {
    if (const auto address = address_of_symbol(symbols, anchor)) return mapping.start - *address;
  }
  // The kernel moves by whole pages, which tells the two apart wherever they differ.
  constexpr uint64_t kPageSize = 4096;
  for (const std::string_view name : {"_text", "_stext"}) {
    const std::optional<uint64_t> address = address_of_symbol(symbols, name);
    if (address && (mapping.start - *address) % kPageSize == 0) return mapping.start - *address;
  }
  return std::nullopt;
}

AddressTranslator::AddressTranslator(const MappedFile& mapping, const ObjectFile& object)
    : object_(object), file_start_(mapping.start - mapping.offset) {
  if (spans_everything(mapping)) {
    slide_ = 0;
  } else if (is_kernel_image(mapping.file) && !object.segments.empty()) {
    slide_ = kernel_slide(mapping, read_elf_symbols(object.path))
                 .value_or(mapping.start - object.segments.front().address);
  } else if (is_mapped_in_place(mapping, object)) {
    slide_ = 0;
  }
}

std::optional<AddressTranslator::Place> AddressTranslator::place_of(
    uint64_t runtime_address) const {
  for (const CodeSegment& segment : object_.segments) {
    const uint64_t inside =
        runtime_address - (slide_ ? *slide_ + segment.address : file_start_ + segment.offset);
    if (inside < segment.size) {
      return Place{BinaryAddress{segment.address + inside}, segment.offset + inside};
    }
  }
  return std::nullopt;
}

std::optional<BinaryAddress> AddressTranslator::translate(uint64_t runtime_address) const {
  const std::optional<Place> place = place_of(runtime_address);
  return place ? std::optional(place->address) : std::nullopt;
}

std::optional<uint64_t> AddressTranslator::file_offset(uint64_t runtime_address) const {
  const std::optional<Place> place = place_of(runtime_address);
  return place ? std::optional(place->offset) : std::nullopt;
}

}  // namespace profscope
