// Says what a file of no known format looks like.
#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "profile/base/text.h"
#include "profile/formats/readers.h"
#include "profile/formats/text/lines.h"

namespace profscope {
namespace {

struct Signature {
  std::string_view bytes;
  std::string_view description;
};

constexpr auto kFileSignatures = std::to_array<Signature>({
    {"\177ELF", "an ELF executable or library"},
    {"\xCF\xFA\xED\xFE", "a Mach-O executable or library"},
    {"\xCA\xFE\xBA\xBE", "a Java class or a Mach-O executable"},
    {"MZ\x90", "a Windows executable"},
    {"JAVA PROFILE", "a Java heap dump"},
    {"go 1.",
     "a Go execution trace; extract a profile with `go tool trace -pprof=sched FILE > sched.pb`, "
     "or with -pprof=net, sync or syscall"},
    {"Nettrace", "a .NET trace; convert it with `dotnet-trace convert --format speedscope FILE`"},
    {"v8-version,",
     "a log of `node --prof`; `node --prof-process FILE` reads it. Record with `node --cpu-prof` "
     "instead"},
    {"PK\x03\x04", "a zip archive; unpack it first"},
    {"BZh", "bzip2 data; decompress it first"},
    {"\3757zXZ", "xz data; decompress it first"},
    {"\x89PNG", "a PNG image"},
    {"\xFF\xD8\xFF", "a JPEG image"},
    {"GIF8", "a GIF image"},
    {"%PDF", "a PDF document"},
    {"SQLite format", "an SQLite database"},
    {"#!", "a script"},
    {"HTTP/", "an HTTP reply with its headers"},
    {"version https://git-lfs", "a Git LFS pointer; run `git lfs pull`"},
});

// Each begins a line, though not always the first.
constexpr auto kLineSignatures = std::to_array<Signature>({
    {"creator: callgrind", "a callgrind file with no \"events:\" line"},
    {"fn=", "a callgrind file with no \"events:\" line"},
    {"mem_heap_B=", "a massif file with no \"time_unit:\" line"},
    {"BEGIN_SAMPLE ", "a GHC .hp file that does not begin with its JOB line"},
});

constexpr std::string_view kFirefoxProfile = "a Firefox Profiler file; `samply load FILE` opens it";

constexpr auto kJsonSignatures = std::to_array<Signature>({
    {"\"node_fields\"",
     "a V8 heap snapshot, which has objects and not stacks; Chrome's DevTools open it. Record "
     "with `node --heap-prof` instead"},
    // A long list of libraries may come before the first table.
    {"\"preprocessedProfileVersion\"", kFirefoxProfile},
    {"\"markerSchema\"", kFirefoxProfile},
    {"\"stackTable\"", kFirefoxProfile},
    {"\"sourcesContent\"", "a source map; name the profile instead, and its maps are found"},
});

std::string describe_markup(std::string_view text) {
  const auto has = [&](std::string_view part) { return contains_ignoring_case(text, part); };
  if (!has("<html") && !has("<!doctype html") && !has("<body") && !has("<form")) {
    return has("<svg") ? "an SVG image" : "an XML document";
  }
  const bool is_login = has("password") || has("login") || has("log in") || has("sign in");
  std::string description = is_login ? "an HTML login page" : "an HTML page";
  if (const size_t tag = to_lower(text).find("<title>"); tag != std::string::npos) {
    const std::string_view title = text.substr(tag + std::string_view("<title>").size());
    description += " titled " + quote(trim(title.substr(0, title.find('<'))));
  }
  return description;
}

bool looks_like_json(std::string_view text) {
  if (!consume_prefix(text, "{") && !consume_prefix(text, "[")) return false;
  return trim(text).find_first_of("\"{[]}0123456789") == 0;
}

bool has_control_bytes(std::string_view text) {
  return std::any_of(text.begin(), text.end(), [](char c) {
    return static_cast<unsigned char>(c) < ' ' && !is_space(c) && c != '\033';
  });
}

}  // namespace

bool is_perfetto_trace(std::string_view head) {
  // Perfetto writes this near the start, and then now and again, for readers to find a packet by.
  constexpr std::string_view kSynchronizationMarker =
      "\x82\x47\x7A\x76\xB2\x8D\x42\xBA\x81\xDC\x33\x32\x6D\x57\xA0\x79";
  return head.starts_with('\n') && contains(head, kSynchronizationMarker);
}

std::string_view describe_foreign_format(std::string_view head) {
  if (is_perfetto_trace(head)) {
    return "a Perfetto trace; convert it with `traceconv json FILE trace.json`";
  }
  for (const Signature& signature : kFileSignatures) {
    if (head.starts_with(signature.bytes)) return signature.description;
  }
  constexpr size_t kTarMagicOffset = 257;
  if (head.find("ustar") == kTarMagicOffset) return "a tar archive; unpack it first";
  for (const Signature& signature : kLineSignatures) {
    if (contains(head, fmt::format("\n{}", signature.bytes))) return signature.description;
  }
  for (const Signature& signature : kJsonSignatures) {
    if (looks_like_json(trim(head)) && contains(head, signature.bytes))
      return signature.description;
  }
  return {};
}

std::string describe_content(std::string_view head) {
  if (head.empty()) return "an empty file";
  if (const std::string_view kind = describe_foreign_format(head); !kind.empty()) {
    return std::string(kind);
  }
  if (has_control_bytes(head)) return "binary data";

  std::string_view text = trim(head);
  if (text.empty()) return "a blank file";
  if (text.starts_with('<')) return describe_markup(text);
  if (!looks_like_json(text)) return "text that begins " + quote(take_line(text));
  return "JSON that begins " + quote(text.substr(0, 60));
}

}  // namespace profscope
