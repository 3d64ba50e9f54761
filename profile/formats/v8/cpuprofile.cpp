// V8's .cpuprofile: a call tree, and the node that was running at each sample. Today's files list
// the "nodes" and give "timeDeltas"; early ones nest them under "head" and give "timestamps".
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <deque>
#include <string_view>
#include <utility>
#include <vector>

#include "profile/formats/json/stream.h"
#include "profile/formats/readers.h"
#include "profile/formats/v8/tree.h"

namespace profscope {
namespace {

class CpuprofileReader {
 public:
  explicit CpuprofileReader(const ReadOptions& options)
      : limits_(options.limits), profile_(options), tree_(profile_, "hitCount") {}

  Profile read(Input& input) && {
    const json::Value document = json::stream(input, limits_, routes());
    const json::Value& fields = unwrap_v8_reply(document);
    const json::Value* const head = json::find(fields, "head");
    if (head != nullptr) {
      tree_.add_nested(*head);
    } else {
      json::require_streamed(fields, "nodes");
    }
    json::streamed_count(fields, "samples");
    check_nodes();
    const int64_t unit = head != nullptr ? 1'000'000'000 : 1000;
    start_ = json::rounded(json::number(fields, "startTime", 0), unit);
    end_ = json::rounded(json::number(fields, "endTime", 0), unit);

    profile_.functions.finish();
    profile_.builder.add_sample_type({"samples", "count"});
    if (!ticks_.empty() && place_ticks(fields)) {
      add_time_type();
      tree_.add_ticks(std::move(ticks_), start_, end_);
    } else {
      add_hit_counts();
    }
    return std::move(profile_.builder).finish();
  }

 private:
  std::vector<json::Route> routes() {
    using json::Value;
    const auto listed = [this](const Value& node) { tree_.add_listed(node); };
    const auto nested = [this](const Value& node) { tree_.add_nested(node); };
    const auto sample = [this](const Value& id) { ticks_.push_back({0, tree_.node_with_id(id)}); };
    const auto into = [](std::deque<int64_t>& times) {
      return [&times](const Value& time) { times.push_back(rounded(json::number(time), 1000)); };
    };
    // clang-format off
    return {{"nodes", listed},                 {"profile/nodes", listed},
            {"head/children", nested, true},   {"profile/head/children", nested, true},
            {"samples", sample},               {"profile/samples", sample},
            {"timeDeltas", into(deltas_)},     {"profile/timeDeltas", into(deltas_)},
            {"timestamps", into(timestamps_)}, {"profile/timestamps", into(timestamps_)}};
    // clang-format on
  }

  void check_nodes() const {
    for (size_t index = 0; index < ticks_.size(); ++index) {
      try {
        tree_.check_added(ticks_[index].node);
      } catch (const json::BadDocument& bad) {
        throw json::BadDocument(fail("samples[{}]: {}", index, bad.what()));
      }
    }
    tree_.check_all_added();
  }

  // Says whether the file has times.
  bool place_ticks(const json::Value& fields) {
    const bool are_deltas = json::streamed_count(fields, "timeDeltas").has_value();
    const std::string_view key = are_deltas ? "timeDeltas" : "timestamps";
    if (!json::streamed_count(fields, key)) return false;
    const std::deque<int64_t> times = std::move(are_deltas ? deltas_ : timestamps_);
    if (times.size() < ticks_.size()) {
      throw json::BadDocument(fail("{} samples but only {} {}", ticks_.size(), times.size(), key));
    }
    int64_t time = start_;
    for (size_t index = 0; index < times.size(); ++index) {
      time = json::rounded(times[index] + (are_deltas ? time : 0));
      if (index < ticks_.size()) ticks_[index].time = time;
      end_ = std::max(end_, time);
    }
    // An early file's start is rounded to a second.
    const int64_t first = std::ranges::min(ticks_, {}, &V8Tick::time).time;
    start_ = are_deltas ? std::min(start_, first) : first;
    return true;
  }

  // With no times, each hit gets an equal share of the duration.
  void add_hit_counts() {
    if (!ticks_.empty()) tree_.recount(ticks_);
    if (end_ > start_) add_time_type();
    const double share = static_cast<double>(end_ - start_) / std::max(tree_.total_count(), 1.0);
    tree_.for_each_count([&](StackId stack, int64_t hits) {
      std::vector values{hits};
      if (end_ > start_) values.push_back(std::llround(static_cast<double>(hits) * share));
      profile_.builder.add_sample(SampleKey{stack}, values);
    });
  }

  void add_time_type() {
    profile_.builder.add_sample_type({"cpu", "nanoseconds"});
    profile_.builder.profile().duration_nanos = end_ - start_;
  }

  const Limits& limits_;
  V8Profile profile_;
  V8Tree tree_;
  std::vector<V8Tick> ticks_;
  std::deque<int64_t> deltas_;
  std::deque<int64_t> timestamps_;
  int64_t start_ = 0;
  int64_t end_ = 0;
};

}  // namespace

bool is_cpuprofile(std::string_view head) {
  const auto has = [&](std::string_view key) { return json::mentions_key(head, key); };
  // Other formats have the same keys deeper down, and a .heapprofile has the same tree.
  const auto has_at_top = [&](std::string_view key) { return mentions_v8_field(head, key); };
  return (has_at_top("nodes") && has("callFrame")) || has_at_top("timeDeltas") ||
         (has_at_top("head") && has("functionName") && !has("selfSize"));
}

Result<Profile> read_cpuprofile(Input& input, const ReadOptions& options) {
  return json::attempt([&] { return CpuprofileReader(options).read(input); });
}

}  // namespace profscope
