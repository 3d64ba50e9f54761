#pragma once

#include <string>
#include <vector>

#include "profile/base/result.h"
#include "symbolize/object/object_file.h"
#include "symbolize/object/symbol_table.h"
#include "symbolize/support/mapped_bytes.h"

namespace profscope {

Result<ObjectFile> read_elf(MappedBytes& file);

// The code symbols of .symtab, .dynsym and MiniDebugInfo. None if the file cannot be read.
std::vector<Symbol> read_elf_symbols(const std::string& path);

}  // namespace profscope
