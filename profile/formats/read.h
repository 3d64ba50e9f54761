// Reading a profile of any format.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "profile/base/executor.h"
#include "profile/base/limits.h"
#include "profile/base/result.h"
#include "profile/formats/input.h"
#include "profile/model/profile.h"

namespace profscope {

class PerfHost;

struct LocalFile {
  std::string path;  // absolute
  std::string text;
};

struct ReadOptions {
  Limits limits{};
  Executor* executor = &serial_executor();
  std::string time_label{};  // KEY[:UNIT]
  std::string span_start = "START ";
  std::string span_stop = "STOP ";
  std::string format{};   // the name of a format, or empty to tell it by content
  bool strict = false;    // a record that is not understood is an error, not a warning
  bool symbolize = true;  // false if the names in Go's comments are not wanted
  // The content of the file beside the source that has this extension, such as ".prof".
  std::function<std::optional<std::string>(std::string_view extension)> read_sibling{};
  PerfHost* perf_host = nullptr;
  // A script or source map on this machine, by path or URL. Unset if the profile may open no file.
  std::function<std::optional<LocalFile>(std::string_view name)> read_script{};
};

// Tells the format by content. An error gives the place and the cause; the caller adds the name.
Result<Profile> read_profile(Input& input, const ReadOptions& options = {});
Result<Profile> read_profile(std::string_view bytes, const ReadOptions& options = {});

}  // namespace profscope
