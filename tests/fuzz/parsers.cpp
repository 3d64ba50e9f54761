// The targets of the parsers that do not make a profile.
#include <array>
#include <string>

#include "profile/base/escape.h"
#include "profile/base/parameters.h"
#include "profile/base/text.h"
#include "profile/formats/base64.h"
#include "profile/host/files.h"
#include "profile/host/native.h"
#include "profile/model/builder.h"
#include "profile/model/edit.h"
#include "profile/model/units.h"
#include "profile/query/names.h"
#include "profile/query/time_range.h"
#include "server/fetch/fetch.h"
#include "server/fetch/proxy.h"
#include "server/fetch/url.h"
#include "server/workspace/pprof_index.h"
#include "symbolize/demangle.h"
#include "symbolize/elf_file.h"
#include "symbolize/object_file.h"
#include "symbolize/symbol_table.h"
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
  clean_path(file);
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

// Small, with something for every view to show.
Profile profile_of_everything() {
  ProfileBuilder builder;
  builder.add_sample_type({"samples", "count"});
  builder.add_sample_type({"heap", "bytes", true});
  builder.add_sample_type({"cpu", "nanoseconds"});
  const std::array frames = {builder.frame("runtime.mallocgc", "malloc.go", 9),
                             builder.frame("parse", "a.c", 5), builder.frame("parse", "a.c", 7),
                             builder.frame("main", "a.c", 20)};
  const TrackId track = builder.add_track({.name = builder.string("thread 1")});
  for (int64_t step = 0; step < 4; ++step) {
    const int64_t time = builder.add_census(step * 1'000'000'000);
    const LabelSetId labels = builder.labels(
        std::array{builder.number_label("thread", step % 2), builder.text_label("user", "ann"),
                   builder.number_label("bytes", 64 << step, "bytes")});
    builder.add_sample(std::span(frames).subspan(step), std::array{step, 100 - step, 5000 * step},
                       labels, time);
    builder.add_interval({time, time + 5000, track, builder.string("work")});
    builder.add_marker({time, track, builder.string("mark")});
    builder.add_reading({time, step, builder.string("size"), builder.string("bytes")});
  }
  return std::move(builder).finish();
}

}  // namespace

Status fuzz_object(std::string_view bytes, std::optional<size_t>) {
  static const Result<TemporaryFolder> folder = TemporaryFolder::create();
  TRY(folder);
  const std::string path = folder->path() + "/object";
  TRY(write_file_atomically(path, bytes));
  if (open_object(path)) SymbolTable(read_elf_symbols(path)).find(0x1000);
  if (const auto symbols = read_kallsyms(path)) SymbolTable(*symbols).find(0x1000);
  SymbolTable(parse_nm_output(bytes)).find(0x1000);
  return {};
}

// The first line is a name, a URL or a number. The rest is its file, or a reference from it.
Status fuzz_text(std::string_view bytes, std::optional<size_t>) {
  const std::string_view first = bytes.substr(0, bytes.find('\n'));
  std::string_view rest = bytes.substr(first.size());
  consume_prefix(rest, "\n");
  parse_as_name(first, rest);
  parse_as_url(first, rest);
  parse_duration(first);
  (void)parse_time_range(first);
  if (const auto number = parse_double(first)) format_value(*number, rest);
  return check_escapes(bytes);
}

Status fuzz_request(std::string_view bytes, std::optional<size_t>) {
  static const Profile profile = profile_of_everything();
  return exercise_request(profile, bytes);
}

}  // namespace profscope
