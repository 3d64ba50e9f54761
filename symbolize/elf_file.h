#pragma once

#include <string>
#include <vector>

#include "profile/base/result.h"
#include "symbolize/mapped_bytes.h"
#include "symbolize/object_file.h"
#include "symbolize/symbol_table.h"

namespace profscope {

Result<ObjectFile> read_elf(MappedBytes& file);

// The code symbols of .symtab, .dynsym and MiniDebugInfo. None if the file cannot be read.
std::vector<Symbol> read_elf_symbols(const std::string& path);

}  // namespace profscope
