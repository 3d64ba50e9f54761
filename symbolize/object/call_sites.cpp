#include "symbolize/object/call_sites.h"

#include <optional>
#include <string_view>

#include "symbolize/object/addresses.h"
#include "symbolize/support/mapped_bytes.h"

namespace profscope {
namespace {

// Profilers record the return address, or one inside the call just before it.
using CallTest = bool(std::string_view file, uint64_t offset);

unsigned byte_at(std::string_view file, uint64_t offset) {
  return offset < file.size() ? static_cast<unsigned char>(file[offset]) : 0;
}

bool ends_x86_call(std::string_view file, uint64_t offset) {
  constexpr unsigned kDirect = 0xe8, kIndirect = 0xff, kOperationMask = 0x38, kCall = 0x10;
  for (const uint64_t end : {offset, offset + 1}) {
    if (byte_at(file, end - 5) == kDirect) return true;
    for (const unsigned length : {2U, 3U, 4U, 6U, 7U}) {
      const uint64_t start = end - length;
      if (byte_at(file, start) != kIndirect) continue;
      if ((byte_at(file, start + 1) & kOperationMask) == kCall) return true;
    }
  }
  return false;
}

bool ends_aarch64_call(std::string_view file, uint64_t offset) {
  const auto is_call = [&](uint64_t at) {
    const uint64_t start = at & ~uint64_t{3};
    const unsigned top = byte_at(file, start + 3);
    const bool is_bl = (top & 0xfc) == 0x94;
    const bool is_blr = (top & 0xfe) == 0xd6 && byte_at(file, start + 2) == 0x3f;
    return is_bl || is_blr;
  };
  return is_call(offset) || is_call(offset - 1);
}

CallTest* call_test_for(const ObjectFile& object) {
  if (object.format != ObjectFile::Format::kElf || !object.has_code) return nullptr;
  if (object.architecture == "aarch64") return ends_aarch64_call;
  return object.is_x86() ? ends_x86_call : nullptr;
}

}  // namespace

std::string CallEvidence::describe_misses() const {
  return fmt::format("{} of {} callers' addresses are not at a call", misses, hits + misses);
}

CallEvidence weigh_callers(const MappedFile& mapping, const ObjectFile& object,
                           std::span<const uint64_t> callers) {
  CallTest* const ends_call = call_test_for(object);
  if (ends_call == nullptr || callers.empty()) return {};
  const Result<MappedBytes> file = MappedBytes::open(object.path);
  if (!file) return {};
  const AddressTranslator translator(mapping, object);
  CallEvidence evidence;
  for (const uint64_t caller : callers) {
    const std::optional<uint64_t> offset = translator.file_offset(caller);
    ++(offset && ends_call(file->bytes(), *offset) ? evidence.hits : evidence.misses);
  }
  return evidence;
}

}  // namespace profscope
