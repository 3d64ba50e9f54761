#include "symbolize/object/elf_file.h"

#include <gelf.h>
#include <lzma.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <utility>

#include "profile/base/text.h"

namespace profscope {
namespace {

constexpr size_t kMaxMiniDebugInfoSize = size_t{256} << 20;

using ElfHandle = std::unique_ptr<Elf, decltype(&elf_end)>;

ElfHandle open_elf(char* data, size_t size) {
  static const bool usable = elf_version(EV_CURRENT) != EV_NONE;
  return {usable ? elf_memory(data, size) : nullptr, elf_end};
}

struct ElfSection {
  Elf_Scn* handle;
  GElf_Shdr header;
  std::string_view name;

  // A C linker may merge .gopclntab into another section.
  bool marks_go() const { return name == ".gopclntab" || name == ".go.buildinfo"; }

  std::string_view bytes() const {
    const Elf_Data* data = elf_rawdata(handle, nullptr);
    if (data == nullptr || data->d_buf == nullptr) return {};
    return {static_cast<const char*>(data->d_buf), data->d_size};
  }
};

// Indexed as in the file.
std::vector<ElfSection> elf_sections(Elf* elf) {
  std::vector<ElfSection> sections(1);
  size_t names = 0;
  if (elf_getshdrstrndx(elf, &names) != 0) return sections;
  for (Elf_Scn* at = elf_nextscn(elf, nullptr); at != nullptr; at = elf_nextscn(elf, at)) {
    ElfSection section{at, {}, {}};
    if (gelf_getshdr(at, &section.header) == nullptr) break;
    if (const char* name = elf_strptr(elf, names, section.header.sh_name)) section.name = name;
    sections.push_back(section);
  }
  return sections;
}

std::vector<GElf_Phdr> elf_program_headers(Elf* elf) {
  std::vector<GElf_Phdr> headers;
  GElf_Phdr header{};
  while (gelf_getphdr(elf, static_cast<int>(headers.size()), &header) != nullptr) {
    headers.push_back(header);
  }
  return headers;
}

void read_build_ids(Elf_Data* notes, ObjectFile& object) {
  constexpr uint32_t kGoBuildIdNote = 4;
  if (notes == nullptr || notes->d_buf == nullptr) return;
  const auto* bytes = static_cast<const char*>(notes->d_buf);
  GElf_Nhdr note{};
  size_t name = 0;
  size_t content = 0;
  for (size_t at = 0; (at = gelf_getnote(notes, at, &note, &name, &content)) != 0;) {
    const std::string_view owner(bytes + name, note.n_namesz), id(bytes + content, note.n_descsz);
    if (note.n_type == NT_GNU_BUILD_ID && owner.starts_with("GNU") && object.build_id.empty()) {
      object.build_id = to_hex(id);
    } else if (note.n_type == kGoBuildIdNote && owner.starts_with("Go")) {
      object.go_build_id = id;
    }
  }
}

// objcopy --only-keep-debug keeps the segments' addresses but not their offsets. Linkers put each
// at the first free offset that agrees with its address modulo the alignment, so that is redone.
std::vector<CodeSegment> elf_code_segments(const std::vector<GElf_Phdr>& headers) {
  std::vector<CodeSegment> segments;
  uint64_t free_offset = 0;
  for (const GElf_Phdr& header : headers) {
    if (header.p_type != PT_LOAD) continue;
    const bool executable = (header.p_flags & PF_X) != 0;
    uint64_t offset = header.p_offset;
    if (header.p_filesz < header.p_memsz && (header.p_flags & PF_W) == 0) {
      offset = free_offset + (header.p_vaddr - free_offset) % std::max<uint64_t>(header.p_align, 1);
    }
    free_offset = offset + header.p_memsz;
    if (executable) segments.push_back({offset, header.p_vaddr, header.p_memsz});
  }
  return segments;
}

// A name, padding to four bytes, and a checksum in the file's byte order.
void read_debug_link(std::string_view bytes, bool big_endian, ObjectFile& object) {
  const size_t end = bytes.find('\0');
  if (end == std::string_view::npos || bytes.size() < end + 5) return;
  object.debug_link = base_name(bytes.substr(0, end));
  const std::string_view crc = bytes.substr(bytes.size() - 4);
  for (size_t at = 0; at < 4; ++at) {
    object.debug_link_crc =
        object.debug_link_crc << 8 | static_cast<unsigned char>(crc[big_endian ? at : 3 - at]);
  }
}

void read_elf_section(const ElfSection& section, const GElf_Ehdr& header, ObjectFile& object) {
  if (section.header.sh_type == SHT_NOBITS) return;
  if ((section.header.sh_flags & SHF_EXECINSTR) != 0) object.has_code = true;
  if (section.header.sh_type == SHT_SYMTAB || section.name == ".gnu_debugdata") {
    object.has_symbols = true;
  } else if (section.header.sh_type == SHT_NOTE) {
    read_build_ids(elf_getdata(section.handle, nullptr), object);
  } else if (section.marks_go()) {
    object.has_go_table = true;
  } else if (section.name == ".debug_line" || section.name == ".zdebug_line") {
    object.has_lines = true;
  } else if (section.name == ".gnu_debuglink") {
    read_debug_link(section.bytes(), header.e_ident[EI_DATA] == ELFDATA2MSB, object);
  } else if (section.name == ".gnu_debugaltlink") {
    const std::string_view bytes = section.bytes();
    object.shared_debug_link = bytes.substr(0, bytes.find('\0'));
    object.shared_debug_id =
        to_hex(bytes.substr(std::min(object.shared_debug_link.size() + 1, bytes.size())));
  }
}

std::string_view elf_architecture(uint16_t machine) {
  switch (machine) {
    case EM_X86_64:
      return "x86_64";
    case EM_386:
      return "i686";
    case EM_AARCH64:
      return "aarch64";
    case EM_RISCV:
      return "riscv64";
    default:
      return {};
  }
}

// Empty if it is damaged or too large.
std::string decompress_xz(std::string_view input) {
  lzma_stream stream{};
  lzma_ret status = lzma_stream_decoder(&stream, kMaxMiniDebugInfoSize, 0);
  stream.next_in = reinterpret_cast<const uint8_t*>(input.data());
  stream.avail_in = input.size();
  std::string output;
  std::array<char, 1 << 16> buffer{};
  while (status == LZMA_OK && output.size() < kMaxMiniDebugInfoSize) {
    stream.next_out = reinterpret_cast<uint8_t*>(buffer.data());
    stream.avail_out = buffer.size();
    status = lzma_code(&stream, LZMA_FINISH);
    output.append(buffer.data(), buffer.size() - stream.avail_out);
  }
  lzma_end(&stream);
  return status == LZMA_STREAM_END ? output : std::string();
}

void append_elf_symbols(Elf* elf, const std::vector<ElfSection>& sections,
                        std::vector<Symbol>& symbols) {
  GElf_Ehdr header{};
  if (gelf_getehdr(elf, &header) == nullptr) return;
  // The low bit of a 32-bit Arm address marks Thumb code.
  const uint64_t address_mask = header.e_machine == EM_ARM ? ~uint64_t{1} : ~uint64_t{0};
  for (const ElfSection& table : sections) {
    const bool exported_only = table.header.sh_type == SHT_DYNSYM;
    if (table.header.sh_type != SHT_SYMTAB && !exported_only) continue;
    Elf_Data* data = elf_getdata(table.handle, nullptr);
    GElf_Sym entry{};
    for (int index = 0; gelf_getsym(data, index, &entry) != nullptr; ++index) {
      const int type = GELF_ST_TYPE(entry.st_info);
      if (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) continue;
      // With the local symbols gone, the next symbol is not where an unsized one ends.
      if (entry.st_shndx >= sections.size() || (exported_only && entry.st_size == 0)) continue;
      const GElf_Shdr& home = sections[entry.st_shndx].header;
      const char* name = elf_strptr(elf, table.header.sh_link, entry.st_name);
      if ((home.sh_flags & SHF_EXECINSTR) == 0 || name == nullptr) continue;
      symbols.push_back({.name = name,
                         .address = entry.st_value & address_mask,
                         .size = entry.st_size,
                         .bound = home.sh_addr + home.sh_size,
                         .is_global = GELF_ST_BIND(entry.st_info) != STB_LOCAL});
    }
  }
}

std::vector<LoadedImage::Pointer> relative_relocations(const std::vector<ElfSection>& sections) {
  std::vector<LoadedImage::Pointer> pointers;
  const auto table = std::find_if(sections.begin(), sections.end(), [](const ElfSection& section) {
    return section.header.sh_type == SHT_RELA;
  });
  if (table == sections.end()) return pointers;
  Elf_Data* data = elf_getdata(table->handle, nullptr);
  GElf_Rela entry{};
  for (int index = 0; gelf_getrela(data, index, &entry) != nullptr; ++index) {
    if (GELF_R_SYM(entry.r_info) == 0) pointers.emplace_back(entry.r_offset, entry.r_addend);
  }
  std::sort(pointers.begin(), pointers.end());
  return pointers;
}

bool is_stripped_go(const std::vector<ElfSection>& sections) {
  const auto is_symtab = [](const ElfSection& at) { return at.header.sh_type == SHT_SYMTAB; };
  return std::any_of(sections.begin(), sections.end(), std::mem_fn(&ElfSection::marks_go)) &&
         std::none_of(sections.begin(), sections.end(), is_symtab);
}

}  // namespace

Result<ObjectFile> read_elf(MappedBytes& file) {
  const ElfHandle elf = open_elf(file.data(), file.bytes().size());
  GElf_Ehdr header{};
  if (!elf || gelf_getehdr(elf.get(), &header) == nullptr) return Error{"a damaged ELF file"};
  if (header.e_shoff >= file.bytes().size()) return Error{"cut off"};

  ObjectFile object;
  object.architecture = elf_architecture(header.e_machine);
  object.has_fixed_address = header.e_type == ET_EXEC;
  const std::vector<GElf_Phdr> program_headers = elf_program_headers(elf.get());
  object.segments = elf_code_segments(program_headers);
  for (const ElfSection& section : elf_sections(elf.get())) {
    read_elf_section(section, header, object);
    // A kernel module has no segments, and is mapped from the start of its text.
    if (header.e_type == ET_REL && section.name == ".text") {
      object.segments.push_back({0, 0, section.header.sh_size});
    }
  }
  if (header.e_shoff != 0) return object;

  // Even the section headers were stripped.
  object.has_code = true;
  for (const GElf_Phdr& notes : program_headers) {
    if (notes.p_type != PT_NOTE) continue;
    read_build_ids(elf_getdata_rawchunk(elf.get(), static_cast<int64_t>(notes.p_offset),
                                        notes.p_filesz, ELF_T_NHDR),
                   object);
  }
  object.has_go_table = !object.go_build_id.empty();
  return object;
}

Result<GoTable> read_go_table(MappedBytes& file) {
  constexpr size_t kMaxSegments = 16;
  const ElfHandle elf = open_elf(file.data(), file.bytes().size());
  LoadedImage image{.word_size = gelf_getclass(elf.get()) == ELFCLASS32 ? 4U : 8U};
  for (const GElf_Phdr& header : elf_program_headers(elf.get())) {
    if (header.p_type != PT_LOAD || image.segments.size() == kMaxSegments) continue;
    image.segments.push_back({header.p_vaddr,
                              HeaderFields{file.bytes()}.part(header.p_offset, header.p_filesz),
                              (header.p_flags & PF_W) != 0});
  }
  image.pointers = relative_relocations(elf_sections(elf.get()));
  return GoTable::find(std::move(image));
}

std::vector<Symbol> read_elf_symbols(const std::string& path) {
  std::vector<Symbol> symbols;
  Result<MappedBytes> file = MappedBytes::open(path);
  if (!file) return symbols;
  const ElfHandle elf = open_elf(file->data(), file->bytes().size());
  const std::vector<ElfSection> sections = elf_sections(elf.get());
  if (is_stripped_go(sections)) {
    if (const Result<GoTable> table = read_go_table(*file)) symbols = table->symbols();
  }
  append_elf_symbols(elf.get(), sections, symbols);
  for (const ElfSection& section : sections) {
    if (section.name != ".gnu_debugdata") continue;
    std::string embedded = decompress_xz(section.bytes());
    const ElfHandle mini = open_elf(embedded.data(), embedded.size());
    append_elf_symbols(mini.get(), elf_sections(mini.get()), symbols);
    break;
  }
  return symbols;
}

}  // namespace profscope
