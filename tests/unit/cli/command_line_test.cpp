#include "server/cli/command_line.h"

#include <set>
#include <string>
#include <vector>

#include "profile/base/text.h"
#include "server/cli/manual_content.h"
#include "tests/unit/support/support.h"

namespace profscope {
namespace {

Result<CommandLine> parse_words(std::string_view line) {
  const std::vector<std::string_view> words = split_fields(line);
  return parse_command_line(std::vector<std::string>(words.begin(), words.end()));
}

TEST_CASE("flags parse as Go's do, and may follow the sources") {
  const CommandLine line =
      must(parse_words("a --nodecount=3 -unit ms - -trim=false -peek x -- -b"));
  CHECK(join(line.invocation.sources, " ") == "a - -b");
  CHECK(line.invocation.options.nodecount == 3);
  CHECK(line.invocation.options.unit == "ms");
  CHECK_FALSE(line.invocation.options.trim);
  CHECK(line.report->name == "peek");
  CHECK(line.report_argument == "x");
}

TEST_CASE("a report can be switched off again") {
  CHECK(must(parse_words("-top -top=false -list= -tree a")).report->name == "tree");
}

TEST_CASE("shortcuts set their options") {
  const Options options = must(parse_words("-cum -lines -mean_delay a")).invocation.options;
  CHECK(options.sort == "cum");
  CHECK(options.granularity == "lines");
  CHECK(options.sample_index == "delay");
  CHECK(options.mean);

  const CommandLine both = must(parse_words("-alloc_space -sample_index=1 a"));
  CHECK(both.invocation.options.sample_index == "1");
  CHECK(join(both.warnings, "") == "Multiple value selections, ignoring -alloc_space");
}

TEST_CASE("-chart is a report alone and a modifier of -spans") {
  CHECK(must(parse_words("-chart a")).report->name == "chart");
  const CommandLine line = must(parse_words("-chart -spans a"));
  CHECK(line.report->name == "spans");
  CHECK(line.invocation.options.chart);
}

TEST_CASE("what follows -- is the program under -region") {
  const Invocation invocation = must(parse_words("-region=parse -top -- ./app -v")).invocation;
  CHECK(join(invocation.program, " ") == "./app -v");
  CHECK(invocation.sources.empty());
}

TEST_CASE("the demo and live sources are served unless a report is asked for") {
  CHECK(must(parse_words("-demo")).invocation.flags.http == "localhost:");
  CHECK(must(parse_words("-follow a")).invocation.flags.http == "localhost:");
  CHECK(must(parse_words("-demo -top")).invocation.flags.http.empty());
}

TEST_CASE("a bad command line is explained") {
  const auto [line, message] = GENERATE(table<std::string, std::string>({
      {"-top", "no profile source specified"},
      {"-focsu=x a", "unknown flag -focsu; did you mean -focus?"},
      {"-diffbase=x a", "did you mean -diff_base?"},
      {"-zzzzzzzz a", "-help lists the flags"},
      {"a -focus", "-focus needs a value"},
      {"-nodecount=many a", "many"},
      {"-top=maybe a", "not true or false"},
      {"-top -tree a", "choose one report"},
      {"-lines -files a", "-files and -lines cannot both be given"},
      {"-top -http=: a", "-http and -top cannot both be given"},
      {"-base=a -diff_base=b c", "-base and -diff_base cannot both be given"},
      {"-normalize a", "needs a base profile"},
      {"-symbolize=local:fast a", "unknown mode"},
      {"-max_stack_depth=-1 a", "cannot be negative"},
  }));
  CHECK_THAT(error_of(parse_words(line)), Catch::Contains(message));
}

TEST_CASE("no flag is declared twice") {
  std::set<std::string> names;
  for (const ManualSection& section : flag_sections()) {
    for (const ManualEntry& entry : section.entries) {
      INFO(entry.name);
      CHECK(names.insert(entry.name).second);
    }
  }
}

}  // namespace
}  // namespace profscope
