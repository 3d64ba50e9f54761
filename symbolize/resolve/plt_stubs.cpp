#include "symbolize/resolve/plt_stubs.h"

#include <gelf.h>

#include <algorithm>
#include <map>
#include <memory>
#include <string_view>
#include <vector>

#include "symbolize/support/mapped_bytes.h"

namespace profscope {
namespace {

Elf_Scn* find_section(Elf* elf, std::string_view wanted, GElf_Shdr& header) {
  size_t names = 0;
  if (elf_getshdrstrndx(elf, &names) != 0) return nullptr;
  for (Elf_Scn* at = elf_nextscn(elf, nullptr); at != nullptr; at = elf_nextscn(elf, at)) {
    if (gelf_getshdr(at, &header) == nullptr) break;
    const char* name = elf_strptr(elf, names, header.sh_name);
    if (name != nullptr && name == wanted) return at;
  }
  return nullptr;
}

// In the order of their slots in the GOT, which is that of the stubs.
std::vector<std::string> imported_functions(Elf* elf) {
  GElf_Shdr header{};
  Elf_Data* relocations = elf_getdata(find_section(elf, ".rela.plt", header), nullptr);
  Elf_Data* symbols = elf_getdata(find_section(elf, ".dynsym", header), nullptr);
  std::map<uint64_t, std::string> by_slot;
  GElf_Rela relocation{};
  for (int index = 0; gelf_getrela(relocations, index, &relocation) != nullptr; ++index) {
    GElf_Sym symbol{};
    gelf_getsym(symbols, static_cast<int>(GELF_R_SYM(relocation.r_info)), &symbol);
    const char* name = elf_strptr(elf, header.sh_link, symbol.st_name);
    // One of the file's own indirect functions has only an address, which objdump writes so.
    const bool has_name = name != nullptr && *name != '\0';
    by_slot[relocation.r_offset] =
        has_name ? name : fmt::format("*ABS*+{:#x}", relocation.r_addend);
  }
  std::vector<std::string> names;
  names.reserve(by_slot.size());
  for (const auto& [slot, name] : by_slot) names.push_back(name);
  return names;
}

}  // namespace

void name_plt_stubs(const std::string& path, std::span<const BinaryAddress> addresses,
                    Resolution& resolution) {
  constexpr uint64_t kStubSize = 16, kLargestHeader = 32;  // on x86-64 and AArch64
  if (std::ranges::none_of(resolution.frames, &ResolvedFrames::empty)) return;
  Result<MappedBytes> file = MappedBytes::open(path);
  if (!file) return;
  const std::unique_ptr<Elf, decltype(&elf_end)> elf(elf_memory(file->data(), file->bytes().size()),
                                                     elf_end);
  GElf_Shdr stubs{};
  if (find_section(elf.get(), ".plt.sec", stubs) == nullptr &&
      find_section(elf.get(), ".plt", stubs) == nullptr) {
    return;
  }
  // Any other layout is left unnamed, rather than named wrongly.
  const std::vector<std::string> names = imported_functions(elf.get());
  const uint64_t header_size = stubs.sh_size - names.size() * kStubSize;
  if (header_size > kLargestHeader) return;
  for (size_t index = 0; index < addresses.size(); ++index) {
    const uint64_t stub =
        (static_cast<uint64_t>(addresses[index]) - stubs.sh_addr - header_size) / kStubSize;
    if (stub >= names.size() || !resolution.frames[index].empty()) continue;
    resolution.frames[index] = {{resolution.strings.intern(fmt::format("{}@plt", names[stub]))}};
  }
}

}  // namespace profscope
