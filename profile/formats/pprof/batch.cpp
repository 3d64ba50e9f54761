#include "profile/formats/pprof/batch.h"

#include <algorithm>
#include <utility>

#include "profile/base/hash.h"
#include "profile/formats/pprof/wire.h"

namespace profscope {
namespace {

class BatchDecoder {
 public:
  BatchDecoder(size_t size, const Limits& limits, BatchScratch& scratch)
      : frames_(scratch.frames), limits_(limits), batch_(scratch.batch) {
    const Batch empty;
    batch_ = empty;  // a copy, which keeps the capacity
    // Each frame takes at least a byte.
    frames_.resize(std::max(frames_.size(), size + kSmallIdsOverwrite));
    frames_end_ = frames_.data();
  }

  void decode_field(Fields& fields, std::string_view from_field) {
    switch (fields.tag()) {
      case proto::Profile::kSample:
        return decode_sample(fields.bytes());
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
    exact.samples.stacks.items.assign(frames_.data(), frames_end_);
    return exact;
  }

 private:
  void decode_sample(std::string_view message) {
    RawSamples& samples = batch_.samples;
    const LocationId* leaf = frames_end_;
    const size_t first_value = samples.values.size();
    const auto row = static_cast<uint32_t>(samples.row_shapes.size());
    shape_.clear();
    for (Fields fields(message); fields.next();) {
      if (fields.tag() == proto::Sample::kLocationId) {
        decode_frames(fields);
      } else if (fields.tag() == proto::Sample::kValue) {
        fields.numbers(
            [&](uint64_t bits) { samples.values.push_back(static_cast<int64_t>(bits)); });
      } else if (fields.tag() == proto::Sample::kLabel) {
        decode_label(fields.bytes(), shape_, samples.numbers);
      } else if (fields.tag() == proto::Sample::kBreakdown && !fields.is_number()) {
        samples.breakdowns.push_back({row, std::string(fields.bytes())});
      } else {
        fields.skip();
      }
    }
    const size_t width = samples.values.size() - first_value;
    if (row > 0 && width != samples.width) {
      malformed("a sample has {} values, but the one before has {}", width, samples.width);
    }
    if (frames_end_ - leaf > limits_.max_stack_depth) {
      malformed("{}", over_limit("a stack", "max_stack_depth", limits_.max_stack_depth).message);
    }
    samples.width = width;
    samples.stacks.offsets.push_back(static_cast<uint32_t>(frames_end_ - frames_.data()));
    samples.row_shapes.push_back(intern_shape());
  }

  void decode_frames(Fields& fields) {
    RawSamples& samples = batch_.samples;
    if (Fields ahead = fields; !ahead.is_number()) {
      if (LocationId* end = decode_small_ids_(ahead.bytes(), frames_end_, samples.highest_item)) {
        frames_end_ = end;
        fields = ahead;
        return;
      }
    }
    fields.numbers([&](uint64_t id) {
      uint64_t item = id - 1;
      if (item >= RawSamples::kFirstLargeId) {
        item = RawSamples::kFirstLargeId + samples.large_ids.size();
        samples.large_ids.push_back(id);
      }
      samples.highest_item = std::max(samples.highest_item, static_cast<uint32_t>(item));
      *frames_end_++ = id_at<LocationId>(item);
    });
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

  std::vector<LocationId>& frames_;
  LocationId* frames_end_;
  const SmallIdDecoder decode_small_ids_ = small_id_decoders().front();
  const Limits& limits_;
  Batch& batch_;
  std::vector<RawLabel> shape_;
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
  BatchDecoder decoder(bytes.size(), limits, scratch);
  std::string_view rest = bytes;
  const auto corrupt = [&](std::string_view cause) {
    return fail("byte {}: corrupt profile: {}", offset + (bytes.size() - rest.size()), cause);
  };
  try {
    for (Fields fields(bytes); fields.next(); rest = bytes.substr(bytes.size() - fields.unread())) {
      decoder.decode_field(fields, rest);
    }
  } catch (const protozero::exception& problem) {
    return corrupt(describe(problem));
  } catch (const std::runtime_error& problem) {
    return corrupt(problem.what());
  }
  return decoder.finish();
}

}  // namespace profscope
