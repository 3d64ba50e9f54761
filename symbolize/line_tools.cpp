#include "symbolize/line_tools.h"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <optional>
#include <string_view>
#include <thread>
#include <utility>

#include "profile/base/text.h"
#include "profile/host/files.h"
#include "symbolize/paths.h"
#include "symbolize/tools.h"

namespace profscope {
namespace {

// The tools write each answer by itself, and pay for waking a reader that waits. With a pause, too
// short for the pipe to fill, some twenty answers are read at once.
constexpr size_t kSmallOutput = 16 << 10;
constexpr std::chrono::microseconds kOutputPause{150};

StringId known_text(StringTable& strings, std::string_view text) {
  return strings.intern(text == "??" ? "" : text);
}

// Reads the line at `index` of one address's answer.
using AnswerLineReader = void (*)(std::string_view line, size_t index, StringTable& strings,
                                  ResolvedFrames& frames);

// A function's name, and then its indented fields.
void read_llvm_line(std::string_view line, size_t /*index*/, StringTable& strings,
                    ResolvedFrames& frames) {
  if (line.empty()) return;
  if (!consume_prefix(line, "  ")) return frames.push_back({known_text(strings, line)});
  if (frames.empty()) return;
  ResolvedFrame& frame = frames.back();
  if (consume_prefix(line, "Filename: ")) {
    frame.file = known_text(strings, line);
  } else if (consume_prefix(line, "Function start filename: ")) {
    frame.starts_elsewhere = line != strings[frame.file];
  } else if (consume_prefix(line, "Line: ")) {
    frame.line = parse_int(line).value_or(0);
  } else if (consume_prefix(line, "Column: ")) {
    frame.column = parse_int(line).value_or(0);
  } else if (consume_prefix(line, "Function start line: ")) {
    frame.start_line = frame.starts_elsewhere ? 0 : parse_int(line).value_or(0);
  }
}

// A function's name, and then "FILE:LINE", perhaps with " (discriminator 2)".
void read_addr2line_line(std::string_view line, size_t index, StringTable& strings,
                         ResolvedFrames& frames) {
  if (index % 2 == 0) return frames.push_back({known_text(strings, line)});
  const size_t colon = std::min(line.rfind(':'), line.size());
  frames.back().file = known_text(strings, line.substr(0, colon));
  const std::string_view number = line.substr(std::min(colon + 1, line.size()));
  frames.back().line = parse_int(number.substr(0, number.find(' '))).value_or(0);
}

// Both tools echo an address before its answer. The output is parsed while the child works.
Status stream_addresses(std::vector<std::string> arguments, const ObjectFile& object,
                        std::span<const BinaryAddress> addresses, AnswerLineReader read_line,
                        Resolution& answers) {
  std::string input;
  for (const BinaryAddress address : addresses) {
    input += fmt::format("{:#x}\n", static_cast<uint64_t>(address));
  }
  size_t begun = 0;
  size_t line_index = 0;
  const auto take_line = [&](std::string_view line) {
    if (begun < addresses.size() && line.starts_with("0x") &&
        parse_uint(line, 16) == static_cast<uint64_t>(addresses[begun])) {
      answers.frames.emplace_back();
      ++begun;
      line_index = 0;
    } else if (begun > 0) {
      read_line(line, line_index++, answers.strings, answers.frames.back());
    }
  };
  std::string pending;
  const auto take_output = [&](std::string_view output) {
    pending += output;
    size_t start = 0;
    for (size_t end = 0; (end = pending.find('\n', start)) != std::string::npos; start = end + 1) {
      take_line(std::string_view(pending).substr(start, end - start));
    }
    pending.erase(0, start);
    if (output.size() < kSmallOutput) std::this_thread::sleep_for(kOutputPause);
  };
  const Result<std::string> done = run_tool(
      {.arguments = std::move(arguments), .input = input, .on_output = take_output}, object.size);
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
  return stream_addresses(std::move(arguments), object, addresses, read_llvm_line, answers);
}

Status ask_addr2line(const std::string& program, const LocatedBinary& binary,
                     std::span<const BinaryAddress> addresses, Resolution& answers) {
  const auto ask = [&](const std::string& path) {
    return stream_addresses({program, "-a", "-i", "-f", "-e", path}, *binary.debug, addresses,
                            read_addr2line_line, answers);
  };
  if (binary.shared_debug_path.empty()) return ask(binary.debug->path);
  TRY_ASSIGN(const TemporaryFolder folder, TemporaryFolder::create());
  return ask(link_with_shared_file(binary, folder.path()).value_or(binary.debug->path));
}

}  // namespace profscope
