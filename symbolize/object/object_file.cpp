#include "symbolize/object/object_file.h"

#include <zlib.h>

#include <algorithm>
#include <utility>

#include "profile/base/text.h"
#include "symbolize/object/elf_file.h"
#include "symbolize/object/foreign_objects.h"
#include "symbolize/support/mapped_bytes.h"

namespace profscope {
namespace {

Result<ObjectFile> read_any_object(MappedBytes& file, std::string_view build_id) {
  const std::string_view bytes = file.bytes();
  if (bytes.starts_with("\177ELF")) return read_elf(file);
  if (is_mach_o(bytes)) return read_mach_o(bytes, build_id);
  if (bytes.starts_with("MZ")) return read_pe(bytes);
  return Error{"not an ELF, Mach-O or PE file"};
}

std::string bare_build_id(std::string_view id) {
  std::string bare = to_lower(id);
  std::erase(bare, '-');
  bare.erase(bare.find_last_not_of('0') + 1);
  return bare;
}

}  // namespace

bool ObjectFile::is_build(std::string_view id) const {
  if (!build_id.empty() && same_build_id(build_id, id)) return true;
  // Some profilers write Go's in hexadecimal, like any other.
  return !go_build_id.empty() && (id == go_build_id || same_build_id(id, to_hex(go_build_id)));
}

Result<ObjectFile> open_object(const std::string& path, std::string_view build_id) {
  TRY_ASSIGN(MappedBytes file, MappedBytes::open(path));
  TRY_ASSIGN(ObjectFile object, read_any_object(file, build_id));
  object.path = path.starts_with('-') || path.starts_with('@') ? "./" + path : path;
  object.size = file.bytes().size();
  return object;
}

Result<uint32_t> file_crc(const std::string& path) {
  TRY_ASSIGN(const MappedBytes file, MappedBytes::open(path));
  const std::string_view bytes = file.bytes();
  return static_cast<uint32_t>(
      crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

bool same_build_id(std::string_view left, std::string_view right) {
  return bare_build_id(left) == bare_build_id(right);
}

}  // namespace profscope
