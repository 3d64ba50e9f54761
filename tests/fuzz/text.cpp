// Names, paths, URLs and numbers.
#include <string>

#include "profile/base/escape.h"
#include "profile/base/parameters.h"
#include "profile/base/text.h"
#include "profile/formats/base64.h"
#include "profile/formats/text/lines.h"
#include "profile/model/drop_frames.h"
#include "profile/model/units.h"
#include "profile/query/names/names.h"
#include "profile/query/names/nodes.h"
#include "profile/query/options/time_range.h"
#include "server/fetch/fetch.h"
#include "server/fetch/proxy.h"
#include "server/fetch/url.h"
#include "server/workspace/pprof_index.h"
#include "symbolize/code/package_sources.h"
#include "symbolize/support/demangle.h"
#include "tests/fuzz/targets.h"

namespace profscope {
namespace {

void parse_as_name(std::string_view text, std::string_view file) {
  for (const NameDetail detail : {NameDetail::kSimple, NameDetail::kTemplates, NameDetail::kFull}) {
    demangle(text, detail);
  }
  short_name(text);
  package_of(text, file);
  is_library_code(text, file, file);
  name_without_arguments(text);
}

// The places are only named: none is opened.
void parse_as_source_path(std::string_view path, std::string_view prefixes) {
  static const PackageSources packages;
  const SourceRoot root{"/no/such/checkout"};
  packages.places(clean_path(path), {&root, 1});
  parts_that_must_match(path);
  trim_source_path(path, {.source_path = std::string(prefixes)});
  trim_source_path(path, {.trim_path = std::string(prefixes)});
}

// Nothing is fetched: these only take text apart.
void parse_as_url(std::string_view text, std::string_view reference) {
  if (const auto url = parse_url(text)) {
    resolve_url(*url, reference);
    bypasses_proxy(url->host_address(), port_of(*url), reference);
  }
  without_credentials(text);
  if (const auto url = profile_url(text, {})) {
    profile_seconds(*url);
    symbol_endpoint(*url);
    if (const auto index = pprof_index_url(*url)) pprof_index_choices(*index, reference);
  }
}

Status check_escapes(std::string_view text) {
  if (!is_valid_utf8(escape_markup(text))) return fail("escaped markup is not UTF-8");
  if (contains(quote(text), "\n")) return fail("a quotation spans lines");
  if (decode_base64(encode_base64(text)) != text) return fail("base64 does not read back");
  const Parameters parameters{{{"name", std::string(text)}}};
  TRY_ASSIGN(const Parameters again, Parameters::parse(parameters.encode()));
  if (again.entries != parameters.entries) return fail("a parameter does not read back");
  return {};
}

}  // namespace

// The first line is a name, a path, a URL or a number. The rest is what it is read against.
Status fuzz_text(std::string_view bytes, std::optional<size_t>) {
  std::string_view rest = bytes;
  const std::string_view first = take_line(rest);
  parse_as_name(first, rest);
  parse_as_source_path(first, rest);
  parse_as_url(first, rest);
  parse_duration(first);
  (void)parse_time_range(first);
  if (const auto number = parse_double(first)) format_value(*number, rest);
  return check_escapes(bytes);
}

}  // namespace profscope
