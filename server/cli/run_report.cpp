#include "server/cli/run_report.h"

#include <unistd.h>

#include <memory>
#include <string_view>
#include <utility>
#include <variant>

#include "profile/base/text.h"
#include "profile/host/files.h"
#include "profile/host/native.h"
#include "profile/model/estimates.h"
#include "profile/report/compare.h"
#include "server/cli/console.h"
#include "server/cli/viewers.h"

namespace profscope {
namespace {

Status show_in_viewer(const ReportKind& kind, std::string_view content) {
  // The file stays: a browser may read it long after the command that opened it has returned.
  TRY_ASSIGN(const std::string path,
             write_numbered_file(temporary_root() + "/pprof", fmt::format(".{}", kind.extension),
                                 content));
  const Status opened =
      kind.viewer == kBrowser ? open_in_browser(path) : open_in_viewer(kind.viewer, path);
  if (!opened) return fail("{}; the report is in {}", opened.error().message, path);
  return {};
}

// In pieces, so that Ctrl-C stops a long report on its way to the terminal.
Status print_until_cancelled(std::string_view content, const std::atomic<bool>* cancel) {
  const size_t piece = cancel != nullptr ? 4096 : content.size();
  for (size_t at = 0; at < content.size(); at += piece) {
    if (cancel != nullptr && *cancel) return cancelled_error();
    TRY(print_output(content.substr(at, piece)));
  }
  return {};
}

Status deliver(const ReportJob& job, std::string_view content) {
  if (job.output == "-" || job.output == "/dev/stdout") return print_output(content);
  if (!job.output.empty()) {
    TRY(write_file_atomically(job.output, content));
    print_message("Generating report in " + job.output);
    return {};
  }
  const ReportKind& kind = *job.kind;
  if (!kind.viewer.empty()) return show_in_viewer(kind, content);
  if (kind.extension.empty() || (!job.in_shell && isatty(STDOUT_FILENO) == 0)) {
    return print_until_cancelled(content, job.cancel);
  }
  TRY_ASSIGN(const std::string path,
             write_numbered_file("profile", fmt::format(".{}", kind.extension), content));
  print_message("Generating report in " + path);
  return {};
}

Status check_pattern(std::string_view flag, const std::string& expression) {
  const auto compiled = compile_pattern(expression);
  if (!compiled) return fail("-{}: {}", flag, compiled.error().message);
  return {};
}

// In the shell, a form that was set stays set, and the reports that lack it ignore it.
Status check_output_form(const ReportJob& job) {
  const Options& options = job.options;
  const ReportKind& kind = *job.kind;
  if (options.csv && options.json) return fail("-csv and -json cannot both be given");
  if (options.markdown && (options.csv || options.json)) {
    return fail("-markdown and -{} cannot both be given", options.csv ? "csv" : "json");
  }
  if (job.in_shell) return {};
  if (options.markdown && !kind.has(ReportKind::kMarkdown)) {
    return fail("-markdown applies to -summary, -compare, -trend and -top, not to -{}", kind.name);
  }
  if ((options.csv || (options.json && !kind.has(ReportKind::kJson))) &&
      !kind.has(ReportKind::kTabular)) {
    return fail("-{} applies to tables such as -top, not to -{}", options.csv ? "csv" : "json",
                kind.name);
  }
  return {};
}

const Profile& profile_for(const ReportJob& job, const LoadedProfile& loaded) {
  const Options& options = job.options;
  const bool is_pprofs = job.kind->has(ReportKind::kAsPprof) && !options.swap &&
                         !(job.kind->has(ReportKind::kTabular) && (options.csv || options.json)) &&
                         !options.markdown;
  return is_pprofs && options.normalize && loaded.normalized_by_sample
             ? *loaded.normalized_by_sample
             : *loaded.profile;
}

}  // namespace

Status check_job(const ReportJob& job) {
  Options options = job.options;
  for (const Option& option : option_table(options)) {
    Filter* const* filter = std::get_if<Filter*>(&option.field);
    // These two have a syntax of their own.
    if (filter == nullptr || *filter == &options.tagfocus || *filter == &options.tagignore)
      continue;
    for (const std::string& expression : (*filter)->expressions) {
      if (!expression.starts_with('?')) TRY(check_pattern(option.flag, expression));  // or exact
    }
  }
  if (!options.max_increase.empty()) TRY(parse_max_increase(options.max_increase));
  if (job.kind == nullptr) return {};
  if (job.kind->has(ReportKind::kTakesPattern)) TRY(check_pattern(job.kind->name, job.argument));
  return check_output_form(job);
}

Result<std::string> run_report(const ReportJob& job, const LoadedProfile& loaded,
                               const Flags& flags) {
  Query query{*loaded.profile, job.options, native_environment()};
  query.environment.warn = print_message;
  query.environment.cancel = job.cancel;
  std::shared_ptr<CodeProvider> code;
  if (job.kind->has(ReportKind::kNeedsCode)) {
    TRY_ASSIGN(code, code_for(loaded, flags, job.options));
    query.environment.code = code.get();
  }
  if (!flags.base_revision.empty() && !query.profile.is_comparison()) {
    print_message("-base_revision has no effect without -diff_base");
  }
  const Query shown{profile_for(job, loaded), query.options, query.environment};
  Result<Report> report = job.kind->write({loaded, flags, shown, job.argument});
  if (query.environment.cancelled()) return cancelled_error();
  TRY(report);
  // A gate must hold whichever report is shown beside it.
  TRY_ASSIGN(std::string failed_check, check_max_increase(query));
  // Some reports, such as -folded, have no heading to say it in.
  if (has_estimated_stacks(query.profile) && !contains(report->content, kEstimatedStacks)) {
    print_error(kEstimatedStacks);
  }
  TRY(deliver(job, report->content));
  return failed_check;
}

}  // namespace profscope
