// The options that the shell keeps from one command to the next.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "profile/base/result.h"
#include "profile/model/profile.h"
#include "server/cli/run_report.h"

namespace profscope {

class ShellSettings {
 public:
  ShellSettings(const Profile& profile, const Invocation& invocation);

  const ReportJob& job() const { return job_; }

  // Whether `name` is an option, a shortcut such as "cum", or a sample type such as "mean_delay".
  bool has(std::string_view name) const;
  // After a failure nothing has changed. A switch needs no value.
  Status set(std::string_view name, std::optional<std::string_view> value);
  void clear_filters();

  // What `o` prints.
  std::string describe() const;

 private:
  Status set_in(ReportJob& job, std::string_view name, std::optional<std::string_view> value) const;
  bool choose_sample_type(Options& options, std::string_view name) const;
  std::string choices_of(const Option& option) const;

  const Profile& profile_;
  ReportJob job_;
};

}  // namespace profscope
