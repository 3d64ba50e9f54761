// The encoding is a heading, and then numbers as "12," and texts as "5,hello". A list is its length
// and its items. transfer() below gives the order of the fields, for writing and for reading.

#include "profile/query/code/code_excerpts.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <type_traits>
#include <utility>

#include "profile/base/text.h"
#include "profile/query/code/assembly_listing.h"
#include "profile/query/code/line_costs.h"
#include "profile/query/code/source_listing.h"
#include "profile/query/options/code_provider.h"
#include "profile/query/select/selection.h"

namespace profscope {
namespace {

constexpr std::string_view kExcerptsHeading = "profscope excerpts 2\n";
// Version 1 has no diffs.
constexpr std::string_view kFirstExcerptsHeading = "profscope excerpts 1\n";
// Assembly is kept for the hottest functions only: it is some 100 bytes an instruction.
constexpr size_t kMaxDisassembledFunctions = 20;
constexpr size_t kMaxSavedInstructions = 10'000;

struct SavedSource {
  std::string path;
  SourceText text;
};

struct SavedRoutine {
  std::string binary;
  Routine routine;
};

struct SavedCode {
  std::vector<SavedSource> sources;  // by path
  std::vector<SavedRoutine> routines;
};

struct ExcerptWriter {
  std::string bytes;
  bool has_diffs = true;

  bool number(uint64_t value) {
    bytes += fmt::format("{},", value);
    return true;
  }
  bool text(const std::string& value) {
    number(value.size());
    bytes += value;
    return true;
  }
};

struct ExcerptReader {
  std::string_view bytes;
  bool has_diffs = true;

  bool number(uint64_t& value) {
    const size_t comma = bytes.find(',');
    const std::optional<uint64_t> parsed = parse_uint(bytes.substr(0, comma));
    if (!parsed || comma == std::string_view::npos) return false;
    value = *parsed;
    bytes.remove_prefix(comma + 1);
    return true;
  }
  bool text(std::string& value) {
    uint64_t size = 0;
    if (!number(size) || size > bytes.size()) return false;
    value = bytes.substr(0, static_cast<size_t>(size));
    bytes.remove_prefix(value.size());
    return true;
  }
};

template <class Stream, class T>
bool transfer(Stream& stream, T& value) {
  const auto fields = [&](auto&... each) { return (transfer(stream, each) && ...); };
  if constexpr (std::is_integral_v<T>) {
    auto bits = static_cast<uint64_t>(value);
    if (!stream.number(bits)) return false;
    value = static_cast<T>(bits);
    return true;
  } else if constexpr (std::is_same_v<T, std::string>) {
    return stream.text(value);
  } else if constexpr (std::is_same_v<T, SourceLine>) {
    return fields(value.number, value.text);
  } else if constexpr (std::is_same_v<T, SavedSource>) {
    SourceText& text = value.text;
    return fields(value.path, text.local_path, text.line_count, text.lines, text.tried,
                  text.ties) &&
           (!stream.has_diffs || fields(text.diff.revision, text.diff.removed, text.diff.added));
  } else if constexpr (std::is_same_v<T, SourcePosition>) {
    return fields(value.function, value.file, value.line);
  } else if constexpr (std::is_same_v<T, Instruction>) {
    return fields(value.address, value.text, value.positions);
  } else if constexpr (std::is_same_v<T, SavedRoutine>) {
    Routine& code = value.routine;
    return fields(value.binary, code.name, code.start, code.end, code.bias, code.instructions);
  } else if constexpr (std::is_same_v<T, SavedCode>) {
    return fields(value.sources, value.routines);
  } else {
    // A list grows as its items arrive, never on the word of its length.
    uint64_t count = value.size();
    if (!stream.number(count)) return false;
    for (size_t index = 0; index < count; ++index) {
      if (index == value.size()) value.emplace_back();
      if (!transfer(stream, value[index])) return false;
    }
    return true;
  }
}

class SavedCodeProvider final : public CodeProvider {
 public:
  explicit SavedCodeProvider(SavedCode code) : code_(std::move(code)) {}

  SourceText source(std::string_view path, std::string_view /*build_id*/) override {
    const auto found = std::partition_point(code_.sources.begin(), code_.sources.end(),
                                            [&](const SavedSource& at) { return at.path < path; });
    return found != code_.sources.end() && found->path == path ? found->text : SourceText();
  }

  bool has_base_revision() const override {
    return std::any_of(code_.sources.begin(), code_.sources.end(), [](const SavedSource& source) {
      return !source.text.diff.revision.empty();
    });
  }

  Result<std::vector<Routine>> routines(const MappedFile& mapping,
                                        std::span<const uint64_t> addresses,
                                        AssemblySyntax /*syntax*/) override {
    std::vector<Routine> found;
    for (const SavedRoutine& saved : code_.routines) {
      const auto holds = [&](uint64_t address) { return saved.routine.holds(address); };
      if (saved.binary == mapping.file && std::any_of(addresses.begin(), addresses.end(), holds)) {
        found.push_back(saved.routine);
      }
    }
    if (found.empty()) return Error{"the assembly of this code was not saved"};
    std::sort(found.begin(), found.end(), [](const Routine& a, const Routine& b) {
      return a.start + a.bias < b.start + b.bias;
    });
    return found;
  }

 private:
  SavedCode code_;
};

struct SampledFile {
  std::string_view build_id;
  std::map<StringId, ShownLines> functions;
  std::map<StringId, ShownLines> baseline_functions;  // by the baseline's numbers
  std::set<int64_t> lines_without_start;

  void add(const Function& function, int64_t line, const Placement& placement) {
    // Even where the sides are apart: the page needs the text that showed them to disagree.
    const std::optional<int64_t> place = placement.guess(line);
    if (!place) return baseline_functions[function.name].add_sampled(line, function.start_line);
    const int64_t start = placement.guess(function.start_line).value_or(0);
    functions[function.name].add_sampled(*place, start);
    if (start <= 0) lines_without_start.insert(*place);
  }
};

// Filters only ever narrow these ranges.
Result<std::map<std::string_view, SampledFile>> sampled_files(const Query& query) {
  const Profile& profile = query.profile;
  TRY_ASSIGN(LineAlignment alignment, LineAlignment::of(query));
  std::vector<FunctionId> functions;
  for (const FunctionId id : profile.functions.ids()) functions.push_back(id);
  TRY(alignment.align(query, functions));

  const Table<LocationId, BySide<bool>> sampled = sampled_locations(profile);
  std::map<std::string_view, SampledFile> files;
  for (const LocationId id : profile.locations.ids()) {
    if (!sampled[id].before && !sampled[id].after) continue;
    for (const Line& line : profile.lines_of(id)) {
      const Function& function = profile.functions[line.function];
      if (function.file == StringId::kEmpty || function.name == StringId::kEmpty) continue;
      const FunctionVersions::Record* version = alignment.versions().find(line.function);
      SampledFile& file = files[profile.text(version != nullptr ? version->file : function.file)];
      file.build_id = MappedFile::of(profile, profile.locations[id].mapping).build_id;
      if (sampled[id].after) file.add(function, line.line, {});
      if (sampled[id].before) file.add(function, line.line, alignment.placement(line.function));
    }
  }
  return files;
}

// The page needs every removed line's number, but the text only of those that it can show.
void blank_unshown_removals(SampledFile file, SourceDiff& diff) {
  for (const auto& [name, shown] : file.baseline_functions) file.functions.try_emplace(name);
  std::set<const SourceLine*> kept;
  for (const auto& [name, shown] : file.functions) {
    for (const SourceLine* line : shown_removals(diff, shown, file.baseline_functions[name]))
      kept.insert(line);
  }
  for (SourceLine& line : diff.removed) {
    if (!kept.contains(&line)) line.text.clear();
  }
}

Status save_sources(const Query& query, SavedCode& code) {
  TRY_ASSIGN(const auto files, sampled_files(query));
  for (const auto& [path, file] : files) {
    if (query.environment.cancelled()) return cancelled_error();
    SourceText text = query.environment.code->source(path, file.build_id);
    if (text.has_changed) text = {};  // a page could not warn of it
    std::set<int64_t> kept;
    for (const auto& [name, shown] : file.functions) {
      for (const SourceLine* line : shown_text(text, shown)) kept.insert(line->number);
    }
    // With these, the page doubts the same files as the server does.
    for (const int64_t number : file.lines_without_start) {
      if (const SourceLine* heading = go_heading_above(text, number)) kept.insert(heading->number);
    }
    std::erase_if(text.lines, [&](const SourceLine& line) { return !kept.contains(line.number); });
    blank_unshown_removals(file, text.diff);
    // The places come from environment variables, such as GOMODCACHE.
    if (!text.tried.empty()) text.tried = {"places that a saved page does not record"};
    code.sources.push_back({std::string(path), std::move(text)});
  }
  return {};
}

Status save_assembly(const Query& query, SavedCode& code) {
  if (query.profile.mappings.empty()) return {};
  Query unfiltered{query.profile, {}, query.environment};
  unfiltered.options.sample_index = query.options.sample_index;
  unfiltered.options.intel_syntax = query.options.intel_syntax;
  TRY_ASSIGN(const Selection selection, select_samples(unfiltered));
  TRY_ASSIGN(const LineCosts hottest,
             line_costs(selection, unfiltered, {.limit = kMaxDisassembledFunctions}));
  TRY_ASSIGN(
      AssemblyListing listing,
      list_assembly(selection, unfiltered, addresses_of(selection.profile, hottest.functions)));
  size_t room = kMaxSavedInstructions;
  for (RoutineCosts& listed : listing.routines) {
    if (listed.routine.instructions.size() > room) continue;
    room -= listed.routine.instructions.size();
    code.routines.push_back({std::string(listed.binary), std::move(listed.routine)});
  }
  return {};
}

}  // namespace

Result<CodeExcerpts> collect_excerpts(const Query& query) {
  SavedCode code;
  if (query.environment.code != nullptr) {
    TRY(save_sources(query, code));
    TRY(save_assembly(query, code));
  }
  std::set<std::string> files;
  for (const SavedSource& source : code.sources) {
    if (!source.text.lines.empty() || !source.text.diff.removed.empty())
      files.insert(source.text.local_path);
  }
  ExcerptWriter writer{std::string(kExcerptsHeading)};
  transfer(writer, code);
  return CodeExcerpts{std::move(writer.bytes), {files.begin(), files.end()}};
}

Result<std::shared_ptr<CodeProvider>> open_excerpts(std::string_view encoded) {
  SavedCode code;
  ExcerptReader reader{encoded};
  if (!encoded.empty()) {
    reader.has_diffs = consume_prefix(reader.bytes, kExcerptsHeading);
    if (!reader.has_diffs && !consume_prefix(reader.bytes, kFirstExcerptsHeading)) {
      return fail("the saved source text is of an unknown version; use a newer profscope");
    }
    if (!transfer(reader, code) || !reader.bytes.empty()) {
      return fail("the saved source text is damaged at byte {}",
                  encoded.size() - reader.bytes.size());
    }
  }
  return std::shared_ptr<CodeProvider>(std::make_shared<SavedCodeProvider>(std::move(code)));
}

}  // namespace profscope
