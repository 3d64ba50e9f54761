#include "server/workspace/pprof_index.h"

#include <re2/re2.h>

#include <set>

#include "profile/base/text.h"

namespace profscope {

std::optional<std::string> pprof_index_url(std::string_view url) {
  consume_suffix(url, "/");
  if (!url.ends_with("/debug/pprof")) return std::nullopt;
  return std::string(url) + "/";
}

std::vector<ProfileChoice> pprof_index_choices(const std::string& index_url,
                                               std::string_view html) {
  static const RE2 link(R"(<a href=["']?(?:/debug/pprof/)?(\w[\w.-]*)[?"'>])");
  std::set<std::string> seen = {"cmdline", "symbol", "trace"};  // these are not profiles
  std::vector<ProfileChoice> choices;
  re2::StringPiece rest(html.data(), html.size());
  for (std::string name; RE2::FindAndConsume(&rest, link, &name);) {
    if (!seen.insert(name).second) continue;
    choices.push_back({name, index_url + name + (name == "profile" ? "?seconds=10" : "")});
  }
  return choices;
}

}  // namespace profscope
