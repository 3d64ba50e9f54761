// Writes one report and delivers it: to a file, to standard output or to a viewer.
#pragma once

#include <atomic>
#include <string>

#include "server/cli/report_table.h"

namespace profscope {

struct ReportJob {
  const ReportKind* kind = nullptr;
  std::string argument{};
  Options options{};
  std::string output{};  // a path; empty for the report's usual place
  bool in_shell = false;
  const std::atomic<bool>* cancel = nullptr;
};

// Finds the mistakes that need no profile, so that none is fetched in vain.
Status check_job(const ReportJob& job);

// Returns the report's failed check, or "".
Result<std::string> run_report(const ReportJob& job, const LoadedProfile& loaded,
                               const Flags& flags);

}  // namespace profscope
