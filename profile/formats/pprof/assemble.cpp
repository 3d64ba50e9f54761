#include "profile/formats/pprof/assemble.h"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "profile/base/text.h"
#include "profile/formats/pprof/breakdown.h"
#include "profile/formats/pprof/references.h"
#include "profile/formats/pprof/sample_labels.h"
#include "profile/model/base_label.h"

namespace profscope {
namespace {

class Assembler {
 public:
  Assembler(RawProfile raw, const ReadOptions& options)
      : batches_(std::move(raw.batches)), stacks_(std::move(raw.stacks)), options_(options) {}

  Profile assemble() && {
    add_strings();
    for (const Batch& batch : batches_) add_header(batch.header);
    refuse_joined_profiles();
    add_mappings_and_functions();
    skip_functions_without_id();
    add_locations();
    add_stacks();
    add_samples();
    read_base_labels(profile_);
    if (profile_.mappings.empty() && !profile_.locations.empty()) note_flaw("no mappings");
    if (!flaws_.empty()) profile_.notes.push_back("read despite " + join(flaws_, ", "));
    return std::move(profile_);
  }

 private:
  template <class Size>
  size_t total(Size size) const {
    size_t sum = 0;
    for (const Batch& batch : batches_) sum += size(batch);
    if (sum >= INT32_MAX) malformed("the profile has too many rows in one table");
    return sum;
  }

  void note_flaw(const std::string& flaw) {
    if (std::find(flaws_.begin(), flaws_.end(), flaw) == flaws_.end()) flaws_.push_back(flaw);
  }

  std::string text(uint64_t index, std::string_view owner) const {
    return std::string(profile_.text(strings_(index, owner)));
  }

  void add_strings() {
    profile_.strings.reserve(total([](const Batch& batch) { return batch.strings.size(); }) + 1);
    for (Batch& batch : batches_) {
      const auto strings = std::exchange(batch.strings, {});
      for (const uint32_t index : strings.ids()) {
        const std::string_view string(strings[index].data(), strings[index].size());
        if (!is_valid_utf8(string)) note_flaw("invalid UTF-8");
        strings_.ids.push_back(profile_.strings.intern(string));
      }
    }
    if (strings_.ids.empty()) malformed("the profile is cut off or corrupt: it has no strings");
    if (strings_.ids[0] != StringId::kEmpty) {
      malformed("corrupt profile: its first string should be empty");
    }
  }

  SampleType value_type(std::string_view message) const {
    const auto fields = read_numbers<proto::ValueType::kUnit>(message);
    SampleType type{text(fields[proto::ValueType::kType], "a value type"),
                    text(fields[proto::ValueType::kUnit], "a value type")};
    // How our writer spells fixed point: "1e-3 count".
    std::string& unit = type.unit;
    if (unit.starts_with("1e-") && unit.size() >= 5 && is_digit(unit[3]) && unit[4] == ' ') {
      type.decimals = unit[3] - '0';
      unit.erase(0, 5);
    }
    return type;
  }

  void add_header(std::string_view encoded) {
    using Tags = proto::Profile;
    for (Fields fields(encoded); fields.next();) {
      switch (fields.tag()) {
        case Tags::kSampleType:
          profile_.sample_types.push_back(value_type(fields.bytes()));
          break;
        case Tags::kDropFrames:
          profile_.drop_frames = text(fields.number(), "drop_frames");
          break;
        case Tags::kKeepFrames:
          profile_.keep_frames = text(fields.number(), "keep_frames");
          break;
        case Tags::kTimeNanos:
          if (profile_.time_nanos != 0) malformed("this is {}", kJoinedProfiles);
          profile_.time_nanos = static_cast<int64_t>(fields.number());
          break;
        case Tags::kDurationNanos:
          profile_.duration_nanos = static_cast<int64_t>(fields.number());
          break;
        case Tags::kPeriodType:
          profile_.period_type = value_type(fields.bytes());
          break;
        case Tags::kPeriod:
          profile_.period = static_cast<int64_t>(fields.number());
          break;
        case Tags::kComment:
          fields.numbers([&](uint64_t at) { profile_.comments.push_back(text(at, "a comment")); });
          break;
        case Tags::kDefaultSampleType:
          profile_.default_sample_type = text(fields.number(), "default_sample_type");
          break;
        case Tags::kDocUrl:
          profile_.doc_url = text(fields.number(), "doc_url");
          break;
        case Tags::kLabelSet:
          event_label_sets_.push_back(fields.bytes());
          break;
        default:
          fields.skip();
      }
    }
  }

  // Each brings a string table, which begins with an empty string, and sample types of its own.
  void refuse_joined_profiles() const {
    if (std::ranges::count(strings_.ids, StringId::kEmpty) < 2) return;
    for (const Batch& batch : batches_) {
      const size_t width = batch.samples.values.size();
      if (width > 0 && width < profile_.sample_types.size())
        malformed("this is {}", kJoinedProfiles);
    }
  }

  // Lines can still refer to one function with the ID 0. Of several, none is known to be meant.
  void skip_functions_without_id() {
    const auto has_no_id = [](const Function& function) { return function.file_id == 0; };
    const auto& functions = std::as_const(profile_).functions;
    const auto count = std::count_if(functions.begin(), functions.end(), has_no_id);
    if (count == 1) note_flaw("a function ID of 0");
    if (count < 2) return;
    const std::string flaw = fmt::format(
        "{} functions with the ID 0, which are skipped (the first is function {})", count,
        std::find_if(functions.begin(), functions.end(), has_no_id) - functions.begin() + 1);
    if (options_.strict) malformed("-strict refuses {}", flaw);
    note_flaw(flaw);
  }

  void add_mappings_and_functions() {
    using M = proto::Mapping;
    using F = proto::Function;
    profile_.functions.reserve(total([](const Batch& batch) { return batch.functions.size(); }));
    for (Batch& batch : batches_) {
      for (const auto& row : batch.mappings) {
        if (row[M::kId] == 0) note_flaw("a mapping ID of 0");
        profile_.mappings.add({row[M::kId], row[M::kStart], row[M::kLimit], row[M::kOffset],
                               strings_(row[M::kFile], "a mapping"),
                               strings_(row[M::kBuildId], "a mapping"), row[M::kHasFunctions] != 0,
                               row[M::kHasFilenames] != 0, row[M::kHasLineNumbers] != 0,
                               row[M::kHasInlineFrames] != 0});
      }
      for (const auto& row : std::exchange(batch.functions, {})) {
        profile_.functions.add({row[F::kId], strings_(row[F::kName], "a function"),
                                strings_(row[F::kSystemName], "a function"),
                                strings_(row[F::kFile], "a function"),
                                static_cast<int64_t>(row[F::kStartLine])});
      }
    }
  }

  void add_locations() {
    const RowsByFileId mappings(profile_.mappings, "mapping");
    const RowsByFileId functions(profile_.functions, "function");
    profile_.locations.reserve(
        total([](const Batch& batch) { return batch.locations.location_count(); }));
    profile_.lines.reserve(total([](const Batch& batch) { return batch.locations.line_count(); }));
    for (Batch& batch : batches_) {
      RawLocations rows = std::exchange(batch.locations, {});
      for (size_t left = rows.location_count(); left > 0; --left) {
        const RawLocation raw = rows.pop_location();
        if (raw.id == 0) note_flaw("a location ID of 0");
        const MappingId mapping = mappings.find(raw.mapping_id);
        if (mapping == kNone<MappingId> && raw.mapping_id != 0 && !profile_.mappings.empty()) {
          note_flaw("a location in a mapping that is not there");
        }
        const auto first = static_cast<uint32_t>(profile_.lines.size());
        for (uint32_t i = 0; i < raw.line_count; ++i) {
          const auto [function_id, line, column] = rows.pop_line();
          if (const FunctionId id = functions.find(function_id); id != kNone<FunctionId>) {
            profile_.lines.push_back(
                {id, static_cast<int64_t>(line), static_cast<int64_t>(column)});
          } else if (function_id == 0) {
            note_flaw("a function ID of 0");
          } else {
            malformed("corrupt profile: location {} refers to function {}, which is not there",
                      raw.id, function_id);
          }
        }
        profile_.locations.add({raw.id, raw.address, mapping, first,
                                static_cast<uint32_t>(profile_.lines.size() - first),
                                raw.is_folded});
      }
    }
  }

  void add_stacks() {
    const RowsByFileId locations(profile_.locations, "location");
    if (!locations.is_dense() || stacks_.highest_item >= profile_.locations.size()) {
      stacks_.table.edit_locations([&](StackId stack, LocationId& item) {
        const uint64_t file_id = stacks_.file_id(item);
        item = locations.find(file_id);
        if (item != kNone<LocationId>) return;
        malformed("corrupt profile: sample {} refers to location {}, which is not there",
                  first_sample_with(stack), file_id);
      });
    }
    profile_.stacks = std::move(stacks_.table);
  }

  // Counted from 1.
  size_t first_sample_with(StackId stack) const {
    size_t number = 1;
    for (const Batch& batch : batches_) {
      for (size_t row = 0; row < batch.samples.stacks.size(); ++row, ++number) {
        if (batch.samples.stacks[row] == stack) return number;
      }
    }
    return number;
  }

  void add_samples() {
    SampleLabels labels(profile_, strings_, options_.time_label, batches_);
    std::vector<SampleChunk> chunks;
    std::vector<std::vector<RawSamples::Breakdown>> breakdowns;
    size_t first_row = 0;
    for (Batch& batch : batches_) {
      RawSamples raw = std::exchange(batch.samples, {});
      if (raw.stacks.size() == 0) continue;
      if (raw.values.size() != profile_.sample_types.size() || raw.values.empty()) {
        malformed("corrupt profile: sample {} has {} values for {} sample types", first_row + 1,
                  raw.values.size(), profile_.sample_types.size());
      }
      SampleChunk& chunk = chunks.emplace_back();
      chunk.stacks = std::move(raw.stacks);
      chunk.runs = {chunk.size(), RunId::kFirst};
      chunk.values = std::move(raw.values);
      labels.resolve(raw, chunk);
      breakdowns.push_back(std::move(raw.breakdowns));
      first_row += chunk.size();
    }
    labels.set_clock(chunks);
    expand_breakdowns(profile_, chunks, breakdowns, event_label_sets_, strings_);
    for (SampleChunk& chunk : chunks) {
      profile_.chunks.push_back(std::make_shared<SampleChunk>(std::move(chunk)));
    }
  }

  std::vector<Batch> batches_;
  RawStacks stacks_;
  const ReadOptions& options_;
  Profile profile_;
  StringReferences strings_;
  std::vector<std::string_view> event_label_sets_;
  std::vector<std::string> flaws_;
};

}  // namespace

Profile assemble_profile(RawProfile raw, const ReadOptions& options) {
  return Assembler(std::move(raw), options).assemble();
}

}  // namespace profscope
