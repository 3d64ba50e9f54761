#include <malloc.h>

#include <string>

#include "profile/model/strings.h"
#include "tests/unit/support/support.h"

namespace profscope {

TEST_CASE("a version of a live profile that adds one name takes little more room") {
  const auto allocated = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  const size_t before = allocated();
  StringTable growing;
  StringTable published;
  for (int version = 0; version < 200; ++version) {
    published = growing;
    growing.intern("band " + std::to_string(version));
  }
  CHECK(allocated() < before + 200'000);
  CHECK(published[published.find("band 198")] == "band 198");
  CHECK(published.find("band 199") == kNone<StringId>);
}

}  // namespace profscope
