// The native side of the engine's interfaces.
#pragma once

#include <memory>
#include <string_view>

#include "profile/base/executor.h"
#include "profile/base/pattern.h"
#include "profile/query/options/query.h"
#include "profile/query/options/query_cache.h"

namespace profscope {

// With RE2.
Result<std::unique_ptr<Pattern>> compile_pattern(std::string_view expression);

// One worker for each core, shared by the whole process and started on first use.
Executor& thread_pool();

// One that the threads of a server can share.
std::unique_ptr<QueryCache> thread_safe_cache(const Profile& profile);

inline Environment native_environment() { return {compile_pattern, &thread_pool()}; }

}  // namespace profscope
