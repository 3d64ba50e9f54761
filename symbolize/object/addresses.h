// Runtime address -> file offset -> address in the binary.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "profile/query/options/code_provider.h"
#include "symbolize/object/object_file.h"
#include "symbolize/object/symbol_table.h"

namespace profscope {

// An address as the binary's symbols and debug information have it.
enum class BinaryAddress : uint64_t {};

// perf calls it "[kernel.kallsyms]_text", after the symbol at which it starts.
bool is_kernel_image(std::string_view mapped_file);

// How far from its `symbols` the kernel ran, if they tell.
std::optional<uint64_t> kernel_slide(const MappedFile& mapping, std::span<const Symbol> symbols);

class AddressTranslator {
 public:
  // `object` must outlive the translator.
  AddressTranslator(const MappedFile& mapping, const ObjectFile& object);

  // Nothing if the file has no code there.
  std::optional<BinaryAddress> translate(uint64_t runtime_address) const;
  std::optional<uint64_t> file_offset(uint64_t runtime_address) const;

 private:
  struct Place {
    BinaryAddress address;
    uint64_t offset;
  };
  std::optional<Place> place_of(uint64_t runtime_address) const;

  const ObjectFile& object_;
  uint64_t file_start_;            // the runtime address of the file's first byte
  std::optional<uint64_t> slide_;  // set where offsets play no part
};

}  // namespace profscope
