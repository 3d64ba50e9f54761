#include "symbolize/object/go_table.h"

#include <string>

#include "profile/host/files.h"
#include "symbolize/object/elf_file.h"
#include "tests/unit/support/support.h"

namespace profscope {
namespace {

std::string go_frames(const GoTable& table, uint64_t address) {
  std::string text;
  for (const GoFrame& frame : table.frames_at(address)) {
    text +=
        fmt::format("{} {}:{} from {};", frame.function, frame.file, frame.line, frame.start_line);
  }
  return text;
}

// Its pointers are 0 in the file, as lld leaves them, and it has no section called .gopclntab.
TEST_CASE("Go's table is found through a position-independent binary's relocations") {
  const TemporaryFolder folder = must(TemporaryFolder::create());
  const std::string path = folder.path() + "/shop";
  must(write_file_atomically(path, fixture("../fuzz/seeds/object/go-pie.elf")));
  MappedBytes file = must(MappedBytes::open(path));
  const GoTable table = must(read_go_table(file));
  const std::vector<Symbol> symbols = table.symbols();
  REQUIRE(symbols.size() == 2);
  const uint64_t text = symbols[0].address;
  CHECK(go_frames(table, text + 15) == "main.main /src/main.go:11 from 10;");
  CHECK(go_frames(table, text + 16) == "main.price /src/shop.go:21 from 20;");
  CHECK(go_frames(table, text + 47) ==
        "main.weigh /src/shop.go:4 from 3;main.price /src/shop.go:22 from 20;");
  CHECK(go_frames(table, text - 1).empty());
  CHECK(go_frames(table, text + 48).empty());
}

}  // namespace
}  // namespace profscope
