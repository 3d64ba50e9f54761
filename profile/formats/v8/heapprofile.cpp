// V8's .heapprofile: a call tree, with the bytes that each node allocated and that are still live.
#include <array>
#include <utility>

#include "profile/formats/json/stream.h"
#include "profile/formats/readers.h"
#include "profile/formats/v8/tree.h"

namespace profscope {

bool is_heapprofile(std::string_view head) {
  return mentions_v8_field(head, "head") && json::mentions_key(head, "selfSize");
}

Result<Profile> read_heapprofile(Input& input, const ReadOptions& options) {
  return json::attempt([&] {
    V8Profile profile(options);
    V8Tree tree(profile, "selfSize");
    const auto add = [&](const json::Value& node) { tree.add_nested(node); };
    // The "samples" repeat the tree's allocations one by one, rounded in another way.
    const json::Value document = json::stream(input, options.limits,
                                              {{"head/children", add, true},
                                               {"profile/head/children", add, true},
                                               {"samples"},
                                               {"profile/samples"}});
    add(json::member(unwrap_v8_reply(document), "head"));

    profile.functions.finish();
    profile.builder.add_sample_type({"inuse_space", "bytes"});
    tree.for_each_count([&](StackId stack, int64_t bytes) {
      profile.builder.add_sample(SampleKey{stack}, std::array{bytes});
    });
    return std::move(profile.builder).finish();
  });
}

}  // namespace profscope
