// The .prof file of +RTS -pj.
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "profile/formats/ghc/cost_centre_tree.h"
#include "profile/formats/ghc/names.h"
#include "profile/formats/json/document.h"
#include "profile/model/event_names.h"

namespace profscope {
namespace {

int64_t prof_integer(const json::Value& object, std::string_view key) {
  const int64_t value = json::rounded(json::number(json::member(object, key)));
  if (value < 0) throw json::BadDocument(fail("\"{}\" is negative", key));
  return value;
}

void read_prof_header(const json::Value& document, Profile& profile) {
  profile.period = json::rounded(prof_integer(document, "tick_interval"), 1000);
  profile.time_nanos = parse_ghc_date(json::text(document, "end_time"));
  profile.comments.push_back(std::string(kJobComment).append(json::text(document, "program")));
}

Profile convert_prof(const json::Value& document, const Limits& limits) {
  ProfileBuilder builder;
  CostCentreTree tree(builder, limits);
  read_prof_header(document, builder.profile());

  std::unordered_map<int64_t, LocationId> frames;
  json::for_each(document, "cost_centres", [&](const json::Value& centre, size_t) {
    frames[prof_integer(centre, "id")] = frame_at_span(
        builder, qualified_name(json::text(centre, "module"), json::text(centre, "label")),
        json::text(centre, "src_loc"));
  });

  std::vector<std::pair<const json::Value*, size_t>> todo = {
      {&json::member(document, "profile"), 0}};
  while (!todo.empty()) {
    const auto [node, depth] = todo.back();
    todo.pop_back();
    const int64_t id = prof_integer(*node, "id");
    const auto frame = frames.find(id);
    if (frame == frames.end()) throw json::BadDocument(fail("cost centre {} is not defined", id));
    json::check(tree.add(depth, frame->second,
                         {prof_integer(*node, "ticks"), prof_integer(*node, "alloc"),
                          prof_integer(*node, "entries")}));
    const json::Value& children = json::list(*node, "children");
    for (size_t child = children.size(); child-- > 0;)
      todo.emplace_back(&children[child], depth + 1);
  }
  return std::move(builder).finish();
}

}  // namespace

Result<Profile> read_json_prof(Input& input, const ReadOptions& options) {
  return json::read_json(input, options.limits, [&](const json::Value& document) {
    return convert_prof(document, options.limits);
  });
}

}  // namespace profscope
