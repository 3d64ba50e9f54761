#include "symbolize/object/foreign_objects.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "profile/base/text.h"
#include "symbolize/object/header_fields.h"
#include "symbolize/support/mapped_bytes.h"

namespace profscope {
namespace {

constexpr uint32_t kMachO32Magic = 0xfeedface;
constexpr uint32_t kMachO64Magic = 0xfeedfacf;
constexpr uint32_t kUniversalMagic = 0xcafebabe;

Error damaged_mach_o(std::string_view cause) { return fail("a damaged Mach-O file: {}", cause); }

Status read_mach_o_segment(HeaderFields command, uint64_t file_size, ObjectFile& object) {
  const std::string_view name = command.name(8, 16);
  const uint64_t offset = command.little(40, 8), size = command.little(48, 8);
  if (size > 0 && (offset > file_size || size > file_size - offset)) {
    return damaged_mach_o(fmt::format("it ends inside the segment {}", quote(name)));
  }
  if (name == "__DWARF") object.has_lines = true;
  // __TEXT begins the binary, also where a .dSYM, which leaves it out, says otherwise.
  if (name == "__TEXT")
    object.segments.push_back({0, command.little(24, 8), command.little(32, 8)});
  return {};
}

Result<ObjectFile> read_mach_o_slice(HeaderFields file) {
  constexpr uint32_t kSymbolsCommand = 0x2, kSegmentCommand = 0x19, kUuidCommand = 0x1b;
  constexpr uint32_t kDebugFileType = 0xa, kArm64 = 0x0100000c;
  constexpr uint64_t kHeaderSize = 32;
  if (file.little(0, 4) == kMachO32Magic) return Error{"a 32-bit Mach-O file, which is not read"};
  if (file.bytes.size() < kHeaderSize + file.little(20, 4)) {
    return damaged_mach_o("it ends inside its headers");
  }
  if (file.little(0, 4) != kMachO64Magic) return damaged_mach_o("an architecture has no header");

  ObjectFile object;
  object.format = ObjectFile::Format::kMachO;
  object.architecture = file.little(4, 4) == kArm64 ? "arm64" : "x86_64";
  object.has_code = file.little(12, 4) != kDebugFileType;
  HeaderFields command = file.part(kHeaderSize, file.little(20, 4));
  if (file.little(16, 4) == 0) return damaged_mach_o("it has no load commands");
  for (uint64_t left = file.little(16, 4); left > 0; --left) {
    const uint64_t kind = command.little(0, 4);
    const uint64_t size = command.little(4, 4);
    if (size < 8 || size > command.bytes.size()) {
      return damaged_mach_o(fmt::format("a load command claims {} bytes", size));
    }
    if (kind == kSegmentCommand) TRY(read_mach_o_segment(command, file.bytes.size(), object));
    if (kind == kSymbolsCommand) object.has_symbols = command.little(12, 4) > 0;
    if (kind == kUuidCommand) object.build_id = to_hex(command.part(8, 16).bytes);
    command = command.part(size);
  }
  return object;
}

constexpr uint64_t kPeSectionSize = 40;

HeaderFields at_pe_address(HeaderFields file, HeaderFields sections, uint64_t address) {
  for (; !sections.bytes.empty(); sections = sections.part(kPeSectionSize)) {
    const uint64_t inside = address - sections.little(12, 4);
    if (inside < sections.little(16, 4)) return file.part(sections.little(20, 4) + inside);
  }
  return {};
}

// The GUID and age of its PDB, as symbol servers write them.
std::string pe_build_id(HeaderFields file, HeaderFields debug_entries) {
  constexpr uint64_t kEntrySize = 28;
  for (; !debug_entries.bytes.empty(); debug_entries = debug_entries.part(kEntrySize)) {
    const HeaderFields record = file.part(debug_entries.little(24, 4));
    if (!record.bytes.starts_with("RSDS")) continue;
    return fmt::format("{:08x}{:04x}{:04x}{}{:x}", record.little(4, 4), record.little(8, 2),
                       record.little(10, 2), to_hex(record.part(12, 8).bytes),
                       record.little(20, 4));
  }
  return {};
}

}  // namespace

bool is_mach_o(std::string_view bytes) {
  const HeaderFields file{bytes};
  const uint64_t magic = file.little(0, 4);
  return magic == kMachO64Magic || magic == kMachO32Magic || file.big32(0) == kUniversalMagic;
}

Result<ObjectFile> read_mach_o(std::string_view bytes, std::string_view build_id) {
  constexpr uint64_t kMaxSlices = 16, kSliceSize = 20;
  const HeaderFields file{bytes};
  if (file.big32(0) != kUniversalMagic) return read_mach_o_slice(file);

  std::optional<ObjectFile> chosen;
  Error refusal = damaged_mach_o("it lists no architectures");
  for (uint64_t index = 0; index < std::min(file.big32(4), kMaxSlices); ++index) {
    const HeaderFields entry = file.part(8 + index * kSliceSize);
    Result<ObjectFile> slice = read_mach_o_slice(file.part(entry.big32(8), entry.big32(12)));
    if (!slice) refusal = slice.error();
    if (slice && (!chosen || same_build_id(slice->build_id, build_id))) chosen = *std::move(slice);
  }
  if (!chosen) return refusal;
  chosen->is_universal = true;
  return *std::move(chosen);
}

Result<ObjectFile> read_pe(std::string_view bytes) {
  constexpr uint64_t kPe32PlusMagic = 0x20b, kExecutable = 0x20000000, kDebugDirectory = 6;
  const HeaderFields file{bytes};
  const HeaderFields header = file.part(file.little(0x3c, 4));
  if (header.name(0, 4) != "PE") return Error{"a damaged PE file"};
  const HeaderFields optional = header.part(24, header.little(20, 2));
  const HeaderFields sections =
      header.part(24 + optional.bytes.size(), header.little(6, 2) * kPeSectionSize);
  const bool is_64_bit = optional.little(0, 2) == kPe32PlusMagic;
  const uint64_t image_base = is_64_bit ? optional.little(24, 8) : optional.little(28, 4);

  ObjectFile object;
  object.format = ObjectFile::Format::kPe;
  constexpr uint64_t kArm64Machine = 0xaa64;
  object.architecture = header.little(4, 2) == kArm64Machine ? "aarch64"
                        : is_64_bit                          ? "x86_64"
                                                             : "i686";
  object.has_code = true;
  object.has_symbols = header.little(16, 4) > 0;
  for (HeaderFields at = sections; !at.bytes.empty(); at = at.part(kPeSectionSize)) {
    // A long name, such as those of DWARF's sections, is a slash and an offset.
    if (at.bytes.starts_with('/') || at.bytes.starts_with(".debug_")) object.has_lines = true;
    if ((at.little(36, 4) & kExecutable) == 0) continue;
    // Windows maps the whole image, so a mapping's offsets count from the image base.
    object.segments.push_back({at.little(12, 4), image_base + at.little(12, 4), at.little(8, 4)});
  }
  const HeaderFields debug = optional.part((is_64_bit ? 112 : 96) + kDebugDirectory * 8);
  object.build_id = pe_build_id(
      file, at_pe_address(file, sections, debug.little(0, 4)).part(0, debug.little(4, 4)));
  object.has_pdb = !object.build_id.empty() && !object.has_lines;
  object.has_lines |= object.has_pdb;  // llvm-symbolizer looks for it
  return object;
}

}  // namespace profscope
