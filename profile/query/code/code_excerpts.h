// The source text and the assembly that a saved page carries.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "profile/base/result.h"
#include "profile/query/options/query.h"

namespace profscope {

struct CodeExcerpts {
  std::string encoded;             // versioned, since saved pages hold it
  std::vector<std::string> files;  // the local files that it draws on
};

// What the environment's provider has for the profile's sampled functions, under any filter.
Result<CodeExcerpts> collect_excerpts(const Query& query);

// A provider that answers from CodeExcerpts::encoded. An empty text holds nothing.
Result<std::shared_ptr<CodeProvider>> open_excerpts(std::string_view encoded);

}  // namespace profscope
