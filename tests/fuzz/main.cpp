// One libFuzzer program for all targets: `fuzzer --target=NAME [libFuzzer's arguments]`. Without a
// target it lists them.
#include <fmt/core.h>

#include <cstdint>
#include <cstdlib>
#include <span>
#include <string_view>

#include "profile/base/hash.h"
#include "profile/base/text.h"
#include "tests/fuzz/targets.h"

namespace {

const profscope::FuzzTarget* chosen_target = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer chose these names.
extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  for (std::string_view argument : std::span(*arguments, *count)) {
    if (!profscope::consume_prefix(argument, "--target=")) continue;
    chosen_target = profscope::find_fuzz_target(argument);
    if (chosen_target != nullptr) return 0;
    fmt::print(stderr, "there is no target {}\n", argument);
    std::exit(2);
  }
  for (const auto& target : profscope::fuzz_targets()) fmt::print("{}\n", target.name);
  std::exit(0);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  const profscope::Status status = chosen_target->run(bytes, profscope::hash_text(bytes));
  if (status) return 0;
  fmt::print(stderr, "broken promise: {}\n", status.error().message);
  std::abort();
}
// NOLINTEND(readability-identifier-naming)
