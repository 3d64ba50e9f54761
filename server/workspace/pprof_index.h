// The page that a Go program serves at /debug/pprof/.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace profscope {

struct ProfileChoice {
  std::string name;
  std::string url;
};

// `url` with its final slash, if it is such a page's.
std::optional<std::string> pprof_index_url(std::string_view url);

// The profiles that the page links to.
std::vector<ProfileChoice> pprof_index_choices(const std::string& index_url, std::string_view html);

}  // namespace profscope
