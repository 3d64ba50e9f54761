#include "profile/formats/pprof/batch.h"

#include <algorithm>
#include <utility>

#include "profile/base/hash.h"
#include "profile/formats/pprof/wire.h"

namespace profscope {
namespace {

class BatchDecoder {
 public:
  BatchDecoder(const Limits& limits, BatchScratch& scratch)
      : limits_(limits), scratch_(scratch), batch_(scratch.batch) {
    const Batch empty;
    batch_ = empty;  // a copy, which keeps the capacity
    scratch.stacks.clear();
    scratch.row_shapes.clear();
    for (std::vector<int64_t>& column : scratch.values) column.clear();
    for (std::vector<int64_t>& column : scratch.numbers) column.clear();
  }

  void decode_field(Fields& fields, std::string_view from_field, uint64_t offset) {
    switch (fields.tag()) {
      case proto::Profile::kSample:
        return decode_sample(fields.bytes(), offset);
      case proto::Profile::kLocation:
        return decode_location(fields.bytes());
      case proto::Profile::kFunction:
        return batch_.functions.push_back(
            read_numbers<proto::Function::kStartLine>(fields.bytes()));
      case proto::Profile::kMapping:
        return batch_.mappings.push_back(
            read_numbers<proto::Mapping::kHasInlineFrames>(fields.bytes()));
      case proto::Profile::kString:
        return add_string(fields.bytes());
      default:
        fields.skip();
        batch_.header += from_field.substr(0, from_field.size() - fields.unread());
    }
  }

  Batch finish() const {
    Batch exact = batch_;
    exact.samples.row_shapes = Column<LabelSetId>(scratch_.row_shapes);
    exact.samples.values = pack(scratch_.values);
    exact.samples.numbers = pack(scratch_.numbers);
    return exact;
  }

 private:
  static void append(std::vector<std::vector<int64_t>>& columns, size_t column, int64_t number) {
    if (column == columns.size()) columns.emplace_back();
    columns[column].push_back(number);
  }

  static std::vector<Column<int64_t>> pack(const std::vector<std::vector<int64_t>>& columns) {
    std::vector<Column<int64_t>> packed;
    for (size_t at = 0; at < columns.size() && !columns[at].empty(); ++at) {
      packed.emplace_back(columns[at]);
    }
    return packed;
  }

  void decode_sample(std::string_view message, uint64_t offset) {
    const auto row = static_cast<uint32_t>(scratch_.row_shapes.size());
    size_t width = 0;
    shape_.clear();
    numbers_.clear();
    for (Fields fields(message); fields.next();) {
      if (fields.tag() == proto::Sample::kLocationId) {
        scratch_.stacks.add_ids(fields);
      } else if (fields.tag() == proto::Sample::kValue) {
        fields.numbers(
            [&](uint64_t bits) { append(scratch_.values, width++, static_cast<int64_t>(bits)); });
      } else if (fields.tag() == proto::Sample::kLabel) {
        decode_label(fields.bytes(), shape_, numbers_);
      } else if (fields.tag() == proto::Sample::kBreakdown && !fields.is_number()) {
        batch_.samples.breakdowns.push_back({row, std::string(fields.bytes())});
      } else {
        fields.skip();
      }
    }
    if (row > 0 && width != width_) {
      malformed("a sample has {} values, but the one before has {}; this may be {}", width, width_,
                kJoinedProfiles);
    }
    width_ = width;
    for (size_t at = 0; at < numbers_.size(); ++at) append(scratch_.numbers, at, numbers_[at]);
    scratch_.stacks.close_stack(offset);
    scratch_.row_shapes.push_back(intern_shape());
  }

  LabelSetId intern_shape() {
    auto& shapes = batch_.samples.shapes;
    const auto equals = [&](LabelSetId id) {
      return std::equal(shape_.begin(), shape_.end(), shapes[id].begin(), shapes[id].end());
    };
    uint64_t hash = 0;
    for (const RawLabel& label : shape_) hash = hash_fields(hash, label.key, label.text);
    return shape_index_.find_or_add(hash, equals, [&] { return shapes.add(shape_); });
  }

  void decode_location(std::string_view message) {
    RawLocation location;
    for (Fields fields(message); fields.next();) {
      switch (fields.tag()) {
        case proto::Location::kId:
          location.id = fields.number();
          break;
        case proto::Location::kMappingId:
          location.mapping_id = fields.number();
          break;
        case proto::Location::kAddress:
          location.address = fields.number();
          break;
        case proto::Location::kLine:
          decode_line(fields.bytes());
          ++location.line_count;
          break;
        case proto::Location::kIsFolded:
          location.is_folded = fields.number() != 0;
          break;
        default:
          fields.skip();
      }
    }
    batch_.locations.push(location);
  }

  void decode_line(std::string_view message) {
    using L = proto::Line;
    const auto fields = read_numbers<L::kColumn>(message);
    batch_.locations.push(RawLine{fields[L::kFunctionId], fields[L::kLine], fields[L::kColumn]});
  }

  void add_string(std::string_view text) {
    if (std::ssize(text) > limits_.max_string_length) {
      malformed("{}",
                over_limit("a string", "max_string_length", limits_.max_string_length).message);
    }
    batch_.strings.add(text);
  }

  const Limits& limits_;
  BatchScratch& scratch_;
  Batch& batch_;
  size_t width_ = 0;  // how many values each sample has
  std::vector<RawLabel> shape_;
  std::vector<int64_t> numbers_;
  HashIndex<LabelSetId> shape_index_;
};

}  // namespace

void decode_label(std::string_view message, std::vector<RawLabel>& labels,
                  std::vector<int64_t>& numbers) {
  RawLabel label;
  uint64_t number = 0;
  for (Fields fields(message); fields.next();) {
    if (fields.tag() == proto::Label::kKey) {
      label.key = fields.number();
    } else if (fields.tag() == proto::Label::kText) {
      label.text = fields.number();
    } else if (fields.tag() == proto::Label::kNumber) {
      number = fields.number();
      label.has_number = 1;
    } else if (fields.tag() == proto::Label::kUnit) {
      label.unit = fields.number();
    } else {
      fields.skip();
    }
  }
  label.has_number = label.text == 0 && (label.has_number != 0 || label.unit != 0);
  if (label.has_number != 0) numbers.push_back(static_cast<int64_t>(number));
  if (label.has_number != 0 || label.text != 0) labels.push_back(label);
}

Result<Batch> decode_batch(std::string_view bytes, uint64_t offset, const Limits& limits,
                           BatchScratch& scratch) {
  BatchDecoder decoder(limits, scratch);
  std::string_view rest = bytes;
  const auto place = [&] { return offset + (bytes.size() - rest.size()); };
  try {
    for (Fields fields(bytes); fields.next(); rest = bytes.substr(bytes.size() - fields.unread())) {
      decoder.decode_field(fields, rest, place());
    }
  } catch (const protozero::exception& problem) {
    return corrupt_at(place(), describe(problem));
  } catch (const std::runtime_error& problem) {
    return corrupt_at(place(), problem.what());
  }
  return decoder.finish();
}

}  // namespace profscope
