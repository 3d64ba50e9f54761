#include "profile/formats/pprof/writer.h"

#include <fmt/core.h>

#include <protozero/pbf_writer.hpp>
#include <vector>

#include "profile/formats/pprof/schema.h"
#include "profile/model/base_label.h"

namespace profscope {
namespace {

using protozero::pbf_writer;

// Rows are numbered from 1 in their tables' order.
class PprofWriter {
 public:
  explicit PprofWriter(const Profile& profile) : profile_(profile), strings_(profile.strings) {
    clock_ = profile.time_label.value_or(TimeLabel{strings_.intern("time")});
  }

  std::string write() && {
    write_header();
    for (const auto& chunk : profile_.chunks) {
      for (uint32_t row = 0; row < chunk->size(); ++row) write_sample(*chunk, row);
    }
    for (const MappingId id : profile_.mappings.ids()) write_mapping(id);
    for (const LocationId id : profile_.locations.ids()) write_location(id);
    for (const FunctionId id : profile_.functions.ids()) write_function(id);
    for (const StringId id : used_strings_) {
      out_.add_string(proto::Profile::kString, strings_[id].data(), strings_[id].size());
    }
    return std::move(bytes_);
  }

 private:
  template <class Number>
  static void put(pbf_writer& message, uint32_t tag, Number number) {
    if (number != Number()) message.add_uint64(tag, static_cast<uint64_t>(number));
  }

  // Only the strings in use are written: -taghide must not leave a label's values behind.
  uint32_t index(StringId id) {
    string_indexes_.resize(strings_.size());
    if (string_indexes_[id] == 0 && id != StringId::kEmpty) {
      string_indexes_[id] = static_cast<uint32_t>(used_strings_.size());
      used_strings_.push_back(id);
    }
    return string_indexes_[id];
  }
  uint32_t index(std::string_view text) { return index(strings_.intern(text)); }

  void write_type(uint32_t tag, const SampleType& type) {
    // The format has no fractions, so the unit says what the integers count.
    const std::string unit =
        type.decimals == 0 ? type.unit : fmt::format("1e-{} {}", type.decimals, type.unit);
    pbf_writer message(out_, tag);
    message.add_uint64(proto::ValueType::kType, index(type.type));
    put(message, proto::ValueType::kUnit, index(unit));
  }

  void write_header() {
    using Tags = proto::Profile;
    for (const SampleType& type : profile_.sample_types) write_type(Tags::kSampleType, type);
    if (!profile_.period_type.type.empty() || !profile_.period_type.unit.empty()) {
      write_type(Tags::kPeriodType, profile_.period_type);
    }
    put(out_, Tags::kDropFrames, index(profile_.drop_frames));
    put(out_, Tags::kKeepFrames, index(profile_.keep_frames));
    put(out_, Tags::kTimeNanos, profile_.time_nanos);
    put(out_, Tags::kDurationNanos, profile_.duration_nanos);
    put(out_, Tags::kPeriod, profile_.period);
    for (const std::string& text : profile_.comments) out_.add_uint64(Tags::kComment, index(text));
    put(out_, Tags::kDefaultSampleType, index(profile_.default_sample_type));
    put(out_, Tags::kDocUrl, index(profile_.doc_url));
  }

  void write_sample(const SampleChunk& chunk, uint32_t row) {
    pbf_writer sample(out_, proto::Profile::kSample);
    {
      protozero::packed_field_uint32 ids(sample, proto::Sample::kLocationId);
      for (const LocationId id : profile_.stacks[chunk.stacks[row]])
        ids.add_element(index_of(id) + 1);
    }
    chunk.read_values(row, values_);
    sample.add_packed_int64(proto::Sample::kValue, values_.begin(), values_.end());
    const LabelSetId labels = chunk.labels[row];
    for (const Label& label : profile_.label_sets[labels]) write_label(sample, label);
    if (chunk.times[row] != kNoTime && profile_.label_sets.find(labels, clock_.key) == nullptr) {
      write_label(sample, clock_.at(chunk.times[row]));
    }
  }

  void write_label(pbf_writer& sample, const Label& label) {
    pbf_writer message(sample, proto::Sample::kLabel);
    put(message, proto::Label::kKey, index(label.key));
    put(message, proto::Label::kText, index(label.text));
    if (label.is_number()) message.add_int64(proto::Label::kNumber, label.number);  // even a zero
    put(message, proto::Label::kUnit, index(label.unit));
  }

  void write_mapping(MappingId id) {
    using Tags = proto::Mapping;
    const Mapping& mapping = profile_.mappings[id];
    pbf_writer message(out_, proto::Profile::kMapping);
    put(message, Tags::kId, index_of(id) + 1);
    put(message, Tags::kStart, mapping.start);
    put(message, Tags::kLimit, mapping.limit);
    put(message, Tags::kOffset, mapping.offset);
    put(message, Tags::kFile, index(mapping.file));
    put(message, Tags::kBuildId, index(mapping.build_id));
    put(message, Tags::kHasFunctions, mapping.has_functions);
    put(message, Tags::kHasFilenames, mapping.has_filenames);
    put(message, Tags::kHasLineNumbers, mapping.has_line_numbers);
    put(message, Tags::kHasInlineFrames, mapping.has_inline_frames);
  }

  void write_location(LocationId id) {
    using Tags = proto::Location;
    const Location& location = profile_.locations[id];
    pbf_writer message(out_, proto::Profile::kLocation);
    put(message, Tags::kId, index_of(id) + 1);
    put(message, Tags::kMappingId, index_of(location.mapping) + 1);  // kNone wraps round to 0
    put(message, Tags::kAddress, location.address);
    for (const Line& line : profile_.lines_of(id)) {
      pbf_writer entry(message, Tags::kLine);
      put(entry, proto::Line::kFunctionId, index_of(line.function) + 1);
      put(entry, proto::Line::kLine, line.line);
      put(entry, proto::Line::kColumn, line.column);
    }
    put(message, Tags::kIsFolded, location.is_folded);
  }

  void write_function(FunctionId id) {
    using Tags = proto::Function;
    const Function& function = profile_.functions[id];
    pbf_writer message(out_, proto::Profile::kFunction);
    put(message, Tags::kId, index_of(id) + 1);
    put(message, Tags::kName, index(function.name));
    put(message, Tags::kSystemName, index(function.system_name));
    put(message, Tags::kFile, index(function.file));
    put(message, Tags::kStartLine, function.start_line);
  }

  const Profile& profile_;
  StringTable strings_;
  Table<StringId, uint32_t> string_indexes_;
  std::vector<StringId> used_strings_ = {StringId::kEmpty};
  TimeLabel clock_;
  std::vector<int64_t> values_;
  std::string bytes_;
  pbf_writer out_{bytes_};
};

}  // namespace

std::string encode_pprof(Profile profile) {
  write_base_labels(profile);
  return PprofWriter(profile).write();
}

}  // namespace profscope
