#include "server/shell/completer.h"

#include <algorithm>
#include <set>
#include <variant>

#include "profile/base/escape.h"
#include "profile/base/text.h"
#include "profile/query/options/options.h"
#include "server/cli/manual_content.h"

namespace profscope {
namespace {

Completion choose_among(std::string_view word, const std::vector<std::string>& names) {
  std::set<std::string> fitting;
  for (const std::string& name : names) {
    if (name.starts_with(word)) fitting.insert(name);
  }
  Completion completion{std::string(word), std::string(word), {fitting.begin(), fitting.end()}};
  if (fitting.empty()) return completion;
  const std::string& first = completion.candidates.front();
  const std::string& last = completion.candidates.back();
  const auto shared = std::mismatch(first.begin(), first.end(), last.begin(), last.end()).first;
  completion.replacement.assign(first.begin(), shared);
  return completion;
}

// A pattern for `name` that is one word of a command. Dots stay, since they match themselves.
std::string name_as_pattern(std::string_view name) {
  std::vector<std::string> pieces;
  std::string dotted(name);
  std::replace_if(
      dotted.begin(), dotted.end(), [](unsigned char c) { return c <= ' '; }, '.');
  for (const std::string_view piece : split(dotted, '.')) pieces.push_back(escape_pattern(piece));
  return join(pieces, ".");
}

// By the start of the name, or failing that by any part of it, as in pprof.
Completion complete_function(std::string_view word, const Profile& profile) {
  std::vector<std::string> patterns;
  for (const Function& function : profile.functions) {
    const std::string_view name = profile.text(function.name);
    std::string pattern = name_as_pattern(name);
    if (contains(pattern, word) || contains(name, word)) patterns.push_back(std::move(pattern));
  }
  Completion completion = choose_among(word, patterns);
  if (!completion.candidates.empty()) return completion;
  completion.candidates = choose_among("", patterns).candidates;
  if (completion.candidates.size() == 1) completion.replacement = completion.candidates[0];
  return completion;
}

std::vector<std::string> sample_type_names(const Profile& profile) {
  std::vector<std::string> names;
  for (const SampleType& type : profile.sample_types) names.push_back(type.type);
  return names;
}

Completion complete_value(const Option& option, std::string_view value, const Profile& profile) {
  if (option.flag == "sample_index") return choose_among(value, sample_type_names(profile));
  if (std::holds_alternative<Filter*>(option.field) && !option.flag.starts_with("tag")) {
    return complete_function(value.substr(value.rfind('|') + 1), profile);
  }
  if (option.is_switch()) return choose_among(value, {"true", "false"});
  const std::vector<std::string_view> choices = option.choices();
  return choose_among(value, {choices.begin(), choices.end()});
}

}  // namespace

std::vector<std::string> shell_words(const Profile& profile) {
  std::vector<std::string> words;
  for (const ManualSection& section : query_sections()) {
    for (const ManualEntry& entry : section.entries) words.push_back(entry.name);
  }
  words.insert(words.end(), {"help", "options", "output", "quit", "exit"});
  for (const std::string& type : sample_type_names(profile)) words.push_back(type);
  return words;
}

Completion complete_line(std::string_view line, const Profile& profile) {
  if (const size_t equals = line.find('='); equals != std::string_view::npos) {
    Options options;
    const std::vector<Option> table = option_table(options);
    if (const Option* option = find_option(table, trim(line.substr(0, equals)))) {
      return complete_value(*option, line.substr(line.find_last_of("= ") + 1), profile);
    }
  }
  std::string_view word = line.substr(line.find_last_of(" \t") + 1);
  const std::string_view before = trim(line.substr(0, line.size() - word.size()));
  if (before.empty() || before == "help") return choose_among(word, shell_words(profile));
  if (before.starts_with("tags") || before.ends_with('>') || word.starts_with('>')) return {};
  consume_prefix(word, "-");
  return complete_function(word, profile);
}

}  // namespace profscope
