// Pyroscope's Connect API: JSON for what is small, and protobuf for profiles.
#include <re2/re2.h>

#include <algorithm>
#include <atomic>

#include "server/stores/json_reply.h"
#include "server/stores/protocol.h"
#include "server/stores/pyroscope.pb.h"

namespace profscope {
namespace {

constexpr std::string_view kQuerier = "/querier.v1.QuerierService/";
constexpr std::string_view kConnectProto = "application/proto";

// Pyroscope includes both ends of a range, in milliseconds, but keeps times in nanoseconds. Ending
// a range 1 ms early would lose profiles between adjacent windows, so both ends move.
Window inclusive_range(Window window) { return {window.from - 1, window.until - 1}; }

class Pyroscope final : public StoreProtocol {
 public:
  explicit Pyroscope(const StoreClient& client) : client_(client) {}

  Result<std::vector<StoredType>> types(Window window) override {
    TRY_ASSIGN(const Json reply, ask("ProfileTypes", inclusive_range(window), Json::object()));
    std::vector<StoredType> types;
    for (const Json& type : json_field(reply, "profileTypes")) {
      const std::string name = type.value("sampleType", "");
      const bool is_snapshot = name.starts_with("inuse_") || name.starts_with("heap_") ||
                               name.starts_with("goroutine") || name == "live";
      types.push_back({type.value("ID", ""), name, type.value("sampleUnit", ""), is_snapshot});
    }
    return types;
  }

  Result<std::vector<std::string>> labels(const Selector& selector, Window window,
                                          const std::string& label) override {
    Selector series = selector;
    if (!series.type.empty()) series.matchers.push_back({"__profile_type__", "=", series.type});
    Json request = Json::object();
    if (!series.matchers.empty()) request["matchers"] = Json::array({series.braces()});
    if (!label.empty()) request["name"] = label;
    TRY_ASSIGN(const Json reply, ask(label.empty() ? "LabelNames" : "LabelValues",
                                     inclusive_range(window), std::move(request)));
    return json_strings(reply, "names");
  }

  Result<std::vector<StoredTotal>> totals(const TotalsRequest& wanted) override {
    Json request = {{"profileTypeID", wanted.selector.type},
                    {"labelSelector", wanted.selector.braces()},
                    {"step", static_cast<double>(wanted.step) / 1000}};
    if (!wanted.by.empty()) request["groupBy"] = Json::array({wanted.by});
    // A point, and so the start of the range, is the end of a step.
    Window points = inclusive_range(wanted.window);
    points.from += wanted.step;
    TRY_ASSIGN(const Json reply, ask("SelectSeries", points, std::move(request)));
    std::vector<StoredTotal> totals;
    for (const Json& series : json_field(reply, "series")) {
      const std::string group = json_label(series, wanted.by);
      for (const Json& point : json_field(series, "points")) {
        const auto end =
            static_cast<int64_t>(std::clamp(json_number(point, "timestamp"), 0.0, 1e15));
        totals.push_back({group, end / wanted.step * wanted.step, json_number(point, "value")});
      }
    }
    return totals;
  }

  Result<std::string> merge(const Selector& selector, Window window) override {
    // A store that limits the nodes of a profile refuses to send all, and names its limit.
    static const RE2 node_limit(R"(nodes limit must be set \(max allowed (\d+)\))");
    Result<std::string> reply = merge_nodes(selector, window, max_nodes_);
    int64_t limit = 0;
    if (reply || !RE2::PartialMatch(reply.error().message, node_limit, &limit)) return reply;
    max_nodes_ = limit;
    return merge_nodes(selector, window, limit);
  }

  void mend(Profile& merged) const override {
    const auto is_stub = [&](const Function& function) {
      return merged.text(function.name) == "other" && function.file == StringId::kEmpty;
    };
    if (std::none_of(merged.functions.begin(), merged.functions.end(), is_stub)) return;
    merged.notes.push_back(fmt::format(
        "Pyroscope trims a profile to its node limit{}: the function \"other\" stands for the "
        "frames that it cut off",
        max_nodes_ > 0 ? fmt::format(" of {}", max_nodes_.load()) : ""));
  }

  Status push(const Selector& labels, std::string_view profile) override {
    pyroscope::PushRequest request;
    pyroscope::PushRequest::Series& series = *request.add_series();
    const auto add_label = [&](const std::string& name, const std::string& value) {
      pyroscope::PushRequest::Label& label = *series.add_labels();
      label.set_name(name);
      label.set_value(value);
    };
    add_label("__name__", labels.type);
    // Otherwise the older storage engine keeps only what was allocated since the previous push.
    add_label("__delta__", "false");
    for (const Matcher& matcher : labels.matchers) add_label(matcher.label, matcher.value);
    series.add_samples()->set_profile(std::string(profile));
    TRY_ASSIGN(const std::string reply,
               client_.send({"/push.v1.PusherService/Push", request.SerializeAsString(),
                             kConnectProto, true}));
    if (!reply.empty()) return not_a_stores_reply(reply);
    return {};
  }

 private:
  Result<Json> ask(std::string_view method, Window range, Json request) const {
    request["start"] = range.from;
    request["end"] = range.until;
    return parse_json_reply(client_.send({fmt::format("{}{}", kQuerier, method), request.dump()}));
  }

  Result<std::string> merge_nodes(const Selector& selector, Window window, int64_t nodes) const {
    pyroscope::MergeRequest request;
    request.set_profile_type(selector.type);
    request.set_label_selector(selector.braces());
    request.set_start(inclusive_range(window).from);
    request.set_end(inclusive_range(window).until);
    request.set_max_nodes(nodes);
    return client_.send({.path = fmt::format("{}SelectMergeProfile", kQuerier),
                         .body = request.SerializeAsString(),
                         .content_type = kConnectProto,
                         .keeps_compressed = true});
  }

  const StoreClient& client_;
  std::atomic<int64_t> max_nodes_ = -1;  // all of them
};

}  // namespace

std::unique_ptr<StoreProtocol> pyroscope_protocol(const StoreClient& client) {
  return std::make_unique<Pyroscope>(client);
}

}  // namespace profscope
