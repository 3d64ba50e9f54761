// Parca's REST gateway.
#include <re2/re2.h>

#include <utility>

#include "profile/base/parameters.h"
#include "profile/formats/base64.h"
#include "server/stores/json_reply.h"
#include "server/stores/protocol.h"

namespace profscope {
namespace {

// The last nanosecond before `time`. Parca includes both ends of a range when it adds profiles up,
// and neither when it lists types and labels.
std::string just_before(int64_t time) {
  const int64_t last = time - 1;
  std::string text = format_instant(last - last % 1000);
  return text.insert(text.size() - 1, fmt::format(".{:03}999999", last % 1000));
}

// Parca's regular expressions match any part of a value, and Pyroscope's the whole.
std::string parca_query(Selector selector) {
  for (Matcher& matcher : selector.matchers) {
    if (matcher.relation.ends_with('~')) matcher.value = fmt::format("^(?:{})$", matcher.value);
  }
  return selector.text();
}

Parameters listing_range(Window window) {
  return {{{"start", just_before(window.from)}, {"end", format_instant(window.until)}}};
}

// Parca means to answer an empty query_range with a 404, but its web UI takes over every 404.
bool found_no_series(const Result<std::string>& reply) {
  return reply ? trim(*reply).starts_with('<') : contains(reply.error().message, "response: 404");
}

// From {"pprof": "BASE64", ...}. A JSON parser would take longer than reading the profile does.
std::optional<std::string> embedded_profile(std::string_view reply) {
  static const RE2 opening(R"("pprof"\s*:\s*")");
  re2::StringPiece rest(reply.data(), reply.size());
  if (!RE2::FindAndConsume(&rest, opening)) return std::nullopt;
  reply.remove_prefix(reply.size() - rest.size());
  return decode_base64(reply.substr(0, reply.find('"')));
}

StoredType parca_type(const Json& type) {
  const std::string name = type.value("sampleType", "");
  const std::string unit = type.value("sampleUnit", "");
  const std::string period_unit = type.value("periodUnit", "");
  const bool is_delta = type.value("delta", false);
  const bool counts_periods = name == "samples" && unit == "count";  // Parca multiplies them out
  return {fmt::format("{}:{}:{}:{}:{}{}", type.value("name", ""), name, unit,
                      type.value("periodType", ""), period_unit, is_delta ? ":delta" : ""),
          name, counts_periods ? period_unit : unit, !is_delta && !counts_periods && name != "cpu"};
}

class Parca final : public StoreProtocol {
 public:
  explicit Parca(const StoreClient& client) : client_(client) {}

  Result<std::vector<StoredType>> types(Window window) override {
    TRY_ASSIGN(const Json reply, ask("types", listing_range(window)));
    std::vector<StoredType> types;
    for (const Json& type : json_field(reply, "types")) types.push_back(parca_type(type));
    return types;
  }

  // Parca narrows these by the type, but not by other labels.
  Result<std::vector<std::string>> labels(const Selector& selector, Window window,
                                          const std::string& label) override {
    Parameters request = listing_range(window);
    if (!selector.type.empty()) request.entries.emplace_back("profile_type", selector.type);
    const std::string encoded = Parameters{{{"", label}}}.encode().substr(1);
    TRY_ASSIGN(const Json reply,
               ask(label.empty() ? "labels" : fmt::format("labels/{}/values", encoded), request));
    return json_strings(reply, label.empty() ? "labelNames" : "labelValues");
  }

  Result<std::vector<StoredTotal>> totals(const TotalsRequest& wanted) override {
    Parameters request{{{"query", parca_query(wanted.selector)},
                        {"start", format_instant(wanted.window.from)},
                        {"end", just_before(wanted.window.until)},
                        {"step", fmt::format("{}s", wanted.step / 1000)}}};
    if (!wanted.by.empty()) request.entries.emplace_back("sum_by", wanted.by);
    const Result<std::string> body = get("query_range", request);
    std::vector<StoredTotal> totals;
    if (found_no_series(body)) return totals;
    TRY_ASSIGN(const Json reply, parse_json_reply(body));
    for (const Json& series : json_field(reply, "series")) {
      const std::string group = json_label(json_field(series, "labelset"), wanted.by);
      for (const Json& point : json_field(series, "samples")) {
        const std::string written = point.value("timestamp", "");
        const std::optional<int64_t> time = parse_instant(written, 0);
        if (!time) return not_a_stores_reply(written);
        totals.push_back({group, *time / wanted.step * wanted.step, json_number(point, "value")});
      }
    }
    return totals;
  }

  Result<std::string> merge(const Selector& selector, Window window) override {
    const Result<std::string> reply = get("query", {{{"mode", "MODE_MERGE"},
                                                     {"report_type", "REPORT_TYPE_PPROF"},
                                                     {"merge.query", parca_query(selector)},
                                                     {"merge.start", format_instant(window.from)},
                                                     {"merge.end", just_before(window.until)}}});
    TRY(reply);
    std::optional<std::string> profile = embedded_profile(*reply);
    if (!profile) return not_a_stores_reply(*reply);
    return *std::move(profile);
  }

  // Parca calls every mapping symbolized, which would keep local binaries from naming addresses.
  void mend(Profile& merged) const override {
    for (const Location& location : merged.locations) {
      if (location.line_count > 0 || location.mapping == kNone<MappingId>) continue;
      merged.mappings[location.mapping].has_functions = false;
    }
  }

  Status push(const Selector& labels, std::string_view profile) override {
    Json series;
    Json& pairs = series["labels"]["labels"];
    pairs.push_back({{"name", "__name__"}, {"value", labels.type}});
    for (const Matcher& matcher : labels.matchers) {
      pairs.push_back({{"name", matcher.label}, {"value", matcher.value}});
    }
    series["samples"].push_back({{"rawProfile", encode_base64(profile)}});
    Json request;
    request["series"].push_back(std::move(series));
    TRY(parse_json_reply(client_.send(
        {.path = "/api/profiles/writeraw", .body = request.dump(), .is_write = true})));
    return {};
  }

 private:
  Result<std::string> get(std::string_view method, const Parameters& request) const {
    return client_.send({fmt::format("/api/profiles/{}?{}", method, request.encode())});
  }
  Result<Json> ask(std::string_view method, const Parameters& request) const {
    return parse_json_reply(get(method, request));
  }

  const StoreClient& client_;
};

}  // namespace

std::unique_ptr<StoreProtocol> parca_protocol(const StoreClient& client) {
  return std::make_unique<Parca>(client);
}

}  // namespace profscope
