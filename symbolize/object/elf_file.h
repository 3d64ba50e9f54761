#pragma once

#include <string>
#include <vector>

#include "profile/base/result.h"
#include "symbolize/object/go_table.h"
#include "symbolize/object/object_file.h"
#include "symbolize/object/symbol_table.h"
#include "symbolize/support/mapped_bytes.h"

namespace profscope {

Result<ObjectFile> read_elf(MappedBytes& file);

// `file` must outlive the table.
Result<GoTable> read_go_table(MappedBytes& file);

// The code symbols of .symtab, .dynsym and MiniDebugInfo, and of Go's table if there is no .symtab.
// None if the file cannot be read.
std::vector<Symbol> read_elf_symbols(const std::string& path);

}  // namespace profscope
