#include "symbolize/resolve/line_tools.h"

#include <chrono>
#include <filesystem>
#include <optional>
#include <string_view>
#include <thread>
#include <utility>

#include "profile/base/text.h"
#include "profile/host/files.h"
#include "symbolize/resolve/line_answers.h"
#include "symbolize/support/paths.h"
#include "symbolize/support/tools.h"

namespace profscope {
namespace {

// The tools write each answer by itself, and pay for waking a reader that waits. With a pause, too
// short for the pipe to fill, some twenty answers are read at once.
constexpr size_t kSmallOutput = 16 << 10;
constexpr std::chrono::microseconds kOutputPause{150};

// The output is parsed while the child works.
Status stream_addresses(std::vector<std::string> arguments, const ObjectFile& object,
                        std::span<const BinaryAddress> addresses, LineDialect dialect,
                        Resolution& answers) {
  std::string input;
  for (const BinaryAddress address : addresses) {
    input += fmt::format("{:#x}\n", static_cast<uint64_t>(address));
  }
  LineAnswerParser parser(dialect, addresses, answers);
  const auto take_output = [&](std::string_view output) {
    parser.feed(output);
    if (output.size() < kSmallOutput) std::this_thread::sleep_for(kOutputPause);
  };
  const Result<std::string> done = run_tool(
      {.arguments = std::move(arguments), .input = input, .on_output = take_output}, object.size);
  const size_t begun = parser.begun();
  if (done && begun == addresses.size()) return {};
  if (begun > 0) answers.frames.pop_back();  // it may be cut off
  return done ? fail("answered {} of {} addresses", begun, addresses.size()) : done.error();
}

// addr2line looks for the file of dwz only by its recorded name, beside the debug file. This makes
// it so in `folder`, and returns the debug file's path there.
std::optional<std::string> link_with_shared_file(const LocatedBinary& binary,
                                                 const std::string& folder) {
  const std::string& link = binary.debug->shared_debug_link;
  std::string home = folder;
  for (const std::string_view part : split(link, '/')) {
    if (part == "..") home += "/up";
  }
  const std::string shared = clean_path(join_path(home, link));
  const std::string debug = home + "/debuginfo";
  std::error_code error;
  std::filesystem::create_directories(home, error);
  if (!error) std::filesystem::create_directories(folder_of(shared), error);
  if (!error) std::filesystem::create_symlink(real_path(binary.shared_debug_path), shared, error);
  if (!error) std::filesystem::create_symlink(real_path(binary.debug->path), debug, error);
  if (error) return std::nullopt;
  return debug;
}

}  // namespace

Status ask_llvm_symbolizer(const std::string& program, const LocatedBinary& binary,
                           std::span<const BinaryAddress> addresses, Resolution& answers) {
  const ObjectFile& object = *binary.debug;
  std::vector<std::string> arguments = {program, "--obj=" + object.path, "--inlining",
                                        "--print-address", "--verbose"};
  // Microsoft's mangling is the one that is left to the tool.
  arguments.emplace_back(object.has_pdb ? "--demangle" : "--no-demangle");
  if (object.is_universal) arguments.push_back("--default-arch=" + object.architecture);
  // A package of split DWARF is named after the binary, not after its debug file.
  if (binary.code && path_exists(binary.code->path + ".dwp")) {
    arguments.push_back("--dwp=" + binary.code->path + ".dwp");
  }
  return stream_addresses(std::move(arguments), object, addresses, LineDialect::kLlvmSymbolizer,
                          answers);
}

Status ask_addr2line(const std::string& program, const LocatedBinary& binary,
                     std::span<const BinaryAddress> addresses, Resolution& answers) {
  const auto ask = [&](const std::string& path) {
    return stream_addresses({program, "-a", "-i", "-f", "-e", path}, *binary.debug, addresses,
                            LineDialect::kAddr2line, answers);
  };
  if (binary.shared_debug_path.empty()) return ask(binary.debug->path);
  TRY_ASSIGN(const TemporaryFolder folder, TemporaryFolder::create());
  return ask(link_with_shared_file(binary, folder.path()).value_or(binary.debug->path));
}

}  // namespace profscope
