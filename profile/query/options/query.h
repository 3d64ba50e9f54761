// What every report and view is asked with.
#pragma once

#include <atomic>
#include <functional>
#include <string>

#include "profile/base/executor.h"
#include "profile/base/pattern.h"
#include "profile/model/profile.h"
#include "profile/query/options/options.h"

namespace profscope {

class CodeProvider;
class QueryCache;

// What the engine needs from the program around it.
struct Environment {
  PatternCompiler compile = nullptr;
  Executor* executor = &serial_executor();
  CodeProvider* code = nullptr;  // source text and assembly; null if there is none to be had
  // Hears of such things as a filter that matched nothing.
  std::function<void(std::string)> warn = [](const std::string&) {};
  const std::atomic<bool>* cancel = nullptr;
  QueryCache* cache = nullptr;  // used only by queries on the profile that it is for

  // A long query checks this between steps and gives up with cancelled_error().
  bool cancelled() const { return cancel != nullptr && cancel->load(std::memory_order_relaxed); }
};

inline Error cancelled_error() { return {"cancelled"}; }

struct Query {
  const Profile& profile;
  Options options;
  Environment environment;
};

}  // namespace profscope
