// Every report: a flag on the command line, and a command in the shell.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "profile/report/reports.h"
#include "server/flags.h"
#include "server/load/load.h"

namespace profscope {

struct ReportInput {
  const LoadedProfile& loaded;
  const Flags& flags;
  const Query& query;
  std::string_view argument;
};

struct ReportKind {
  enum Trait : uint8_t {
    kPlain = 0,
    kTakesPattern = 1,  // the argument is a regular expression for functions
    kNeedsCode = 2,
    kTabular = 4,  // -csv and -json apply
    kAsPprof = 8,  // it has pprof's bytes or samples, and so its rounding under -normalize
    kJson = 16,    // -json applies, though it is no table
    kMarkdown = 32,
  };

  std::string_view name;
  std::string_view help;
  Result<Report> (*write)(const ReportInput& input);
  int traits = kPlain;
  // Of the file that it is written to where it would otherwise fill a terminal, or is viewed.
  std::string_view extension{};
  std::string_view viewer{};  // a command, or kBrowser

  bool has(Trait trait) const { return (traits & trait) != 0; }
};

inline constexpr std::string_view kBrowser = "(browser)";

std::span<const ReportKind> report_table();
const ReportKind* find_report(std::string_view name);

}  // namespace profscope
