// What is asked of a profile that a reader accepted.
#include <array>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>

#include "profile/api/views.h"
#include "profile/base/text.h"
#include "profile/formats/pprof/writer.h"
#include "profile/formats/read.h"
#include "profile/host/native.h"
#include "profile/model/drop_frames.h"
#include "profile/model/merge.h"
#include "profile/model/subtract.h"
#include "profile/page/codec.h"
#include "profile/report/reports.h"
#include "tests/fuzz/specimen.h"
#include "tests/fuzz/targets.h"

namespace profscope {
namespace {

constexpr std::pair<std::string_view, ReportWriter*> kFuzzedReports[] = {
    {"top", top_report},         {"tree", tree_report},
    {"peek", peek_report},       {"traces", traces_report},
    {"tags", tags_report},       {"raw", raw_report},
    {"dot", dot_report},         {"callgrind", callgrind_report},
    {"folded", folded_report},   {"flamegraph", flamegraph_report},
    {"compare", compare_report}, {"list", list_report},
    {"weblist", weblist_report}, {"speedscope", speedscope_report},
    {"series", series_report},   {"trace_event", trace_event_report},
    {"chart", chart_report},     {"hp", hp_report},
    {"spans", spans_report},     {"regions", regions_report},
    {"disasm", disasm_report},   {"folded_diff", folded_diff_report},
};

constexpr auto kFuzzedRequests = std::to_array<std::string_view>({
    "meta",
    "totals",
    "top",
    "top?g=addresses&mean=t&si=0",
    "top?f=a&h=e&own=t&collapse=t&tagroot=thread,bytes",
    "flame",
    "flame?inverted=t&g=lines",
    "summary",
    "summary?compare_range=t&t=:1ms",
    "search?q=a",
    "labels",
    "graph",
    "dot?calltree=t",
    "tree",
    "traces",
    "tags",
    "raw",
    "callgrind",
    "folded",
    "flamegraph",
    "compare?compare_range=t&t=:1ms",
    "folded_diff?compare_range=t&t=:1ms&norm=t",
    "flame?compare_range=t&t=:1ms&norm=t&tf=1:",
    "source",
    "list",
    "weblist",
    "disasm",
    "peek",
    "activity",
    "heatmap",
    "timeline",
    "speedscope",
    "trace_event",
    "heap",
    "events",
    "series",
    "chart",
    "hp",
    "spans",
    "regions",
});

Status check_rewriting(const Profile& profile) {
  if (const Result<Profile> compacted = compact(profile)) TRY(check_model(*compacted));
  if (const Result<Profile> difference = pair_up(profile, profile)) {
    TRY(check_model(*difference));
  }
  if (Profile dropped = profile; drop_uninteresting_frames(dropped, compile_pattern)) {
    TRY(check_model(dropped));
  }
  if (const Result<Profile> again = read_profile(encode_pprof(profile))) TRY(check_model(*again));
  return {};
}

}  // namespace

// The page's decoder checks every ID, column length and order, so it doubles as a check of the
// model.
Status check_model(const Profile& profile) {
  const Result<Profile> decoded = decode_profile(encode_profile(profile));
  if (!decoded) return fail("the profile breaks the model: {}", decoded.error().message);
  return {};
}

Status exercise_request(const Profile& profile, std::string_view request, CodeProvider& code) {
  const std::string_view name = request.substr(0, request.find('?'));
  std::string_view encoded = request.substr(name.size());
  consume_prefix(encoded, "?");
  const Result<Parameters> parameters = Parameters::parse(encoded);
  if (!parameters) return {};
  const Result<Options> options = with_parameters({}, *parameters);
  if (!options) return {};

  const Query query{profile, *options, {.compile = compile_pattern, .code = &code}};
  for (const auto& [report, write] : kFuzzedReports) {
    if (report == name) (void)write(query, parameters->text("match", "."));
  }
  if (!has_view(name)) return {};
  const Result<std::string> json = answer_view(name, {profile, {}, query.environment}, *parameters);
  if (json && !nlohmann::json::accept(*json)) return fail("{} is not JSON: {}", request, *json);
  return {};
}

Status exercise_profile(const Profile& profile, std::optional<size_t> choice) {
  TRY(check_model(profile));
  const auto is_chosen = [&](size_t index) {
    return !choice || *choice % (kFuzzedRequests.size() + 1) == index;
  };
  for (size_t index = 0; index < kFuzzedRequests.size(); ++index) {
    if (is_chosen(index)) TRY(exercise_request(profile, kFuzzedRequests[index], specimen_code()));
  }
  return is_chosen(kFuzzedRequests.size()) ? check_rewriting(profile) : Status();
}

Status fuzz_request(std::string_view bytes, std::optional<size_t>) {
  return exercise_request(specimen_profile(), bytes, specimen_code());
}

}  // namespace profscope
