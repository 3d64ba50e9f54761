#pragma once

#include <memory>

#include "profile/query/options/code_provider.h"

namespace profscope {

// Prefers the source text that came with a profile, which is what was compiled, to that of `rest`.
std::shared_ptr<CodeProvider> with_embedded_sources(EmbeddedSources sources,
                                                    std::shared_ptr<CodeProvider> rest);

}  // namespace profscope
