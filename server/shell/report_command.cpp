#include "server/shell/report_command.h"

#include <optional>
#include <string>
#include <vector>

#include "profile/base/text.h"

namespace profscope {
namespace {

// "top" of "top10".
std::string_view without_count(std::string_view word) {
  while (!word.empty() && is_digit(word.back())) word.remove_suffix(1);
  return word;
}

void replace_filter(Filter& filter, const std::vector<std::string>& alternatives) {
  if (!alternatives.empty()) filter.expressions = {join(alternatives, "|")};
}

}  // namespace

bool is_report_command(std::string_view word) {
  return find_report(without_count(word)) != nullptr;
}

Result<ReportJob> parse_report_command(std::span<const std::string_view> words, ReportJob job) {
  Options& options = job.options;
  const std::string_view name = without_count(words[0]);
  job.kind = find_report(name);
  options.nodecount = parse_int(words[0].substr(name.size())).value_or(options.nodecount);

  size_t next = 1;
  if (job.kind->has(ReportKind::kTakesPattern)) {
    if (next == words.size()) return fail("{0} needs an argument: {0} REGEX", name);
    job.argument = words[next++];
  }
  std::vector<std::string> focus;
  std::vector<std::string> ignore;
  while (next < words.size()) {
    std::string_view word = words[next++];
    if (const std::optional<int64_t> count = parse_int(word)) {
      options.nodecount = *count;
    } else if (consume_prefix(word, ">")) {
      if (word.empty() && next == words.size()) return fail("a file name must follow >");
      job.output = word.empty() ? words[next++] : word;
    } else if (word == "-cum" || word == "--cum") {
      options.sort = "cum";
    } else if (!consume_prefix(word, "-")) {
      focus.emplace_back(word);
    } else if (!word.empty()) {
      ignore.emplace_back(word);
    }
  }
  replace_filter(name == "tags" ? options.tagfocus : options.focus, focus);
  replace_filter(name == "tags" ? options.tagignore : options.ignore, ignore);
  if (options.nodecount == -1 && (name == "top" || name == "text")) options.nodecount = 10;
  return job;
}

}  // namespace profscope
