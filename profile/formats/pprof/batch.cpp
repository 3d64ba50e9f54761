#include "profile/formats/pprof/batch.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "profile/base/hash.h"
#include "profile/formats/pprof/wire.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace profscope {
namespace {

// One bit for each of 64 bytes, set where a varint ends.
uint64_t varint_ends(const char* bytes) {
  uint64_t continues = 0;
#ifdef __SSE2__
  for (int at = 0; at < 64; at += 16) {
    const __m128i block = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes + at));
    continues |= static_cast<uint64_t>(_mm_movemask_epi8(block)) << at;
  }
#else
  for (int at = 0; at < 64; ++at) continues |= uint64_t{(bytes[at] & 0x80) != 0} << at;
#endif
  return ~continues;
}

// Decodes packed IDs from 1 to 2^28 - 1, less one, and returns the end of the output; or null if
// there is any other. Location IDs are most of a profile, and their lengths defeat a branch
// predictor: this finds all the ends first, and then decodes without branching.
LocationId* decode_small_ids(std::string_view packed, LocationId* out, uint32_t& highest) {
  if constexpr (std::endian::native != std::endian::little) return nullptr;
  constexpr uint32_t kMasks[] = {0x7F, 0x7F7F, 0x7F7F7F, 0x7F7F7F7F};
  size_t start = 0;
  size_t extra_bytes = 0;
  uint32_t top = highest;
  for (size_t block = 0; block < packed.size(); block += 64) {
    uint64_t ends = varint_ends(packed.data() + block);
    if (packed.size() - block < 64) ends &= (uint64_t{1} << (packed.size() - block)) - 1;
    for (; ends != 0; ends &= ends - 1) {
      const size_t last = block + std::countr_zero(ends);
      uint32_t word = 0;
      std::memcpy(&word, packed.data() + start, sizeof word);
      extra_bytes |= last - start;
      word &= kMasks[(last - start) & 3];
      word -= (word & 0x7F007F00) >> 1;
      word = (word & 0x3FFF) | (word >> 16 << 14);
      top = std::max(top, word - 1);
      *out++ = id_at<LocationId>(word - 1);
      start = last + 1;
    }
  }
  if (start != packed.size() || extra_bytes > 3 || top == UINT32_MAX) return nullptr;
  highest = top;
  return out;
}

class BatchDecoder {
 public:
  BatchDecoder(size_t size, const Limits& limits) : limits_(limits) {
    // Each frame takes at least a byte.
    if (frames_.size() < size) frames_.resize(size);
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

  Batch finish() && {
    RawSamples& samples = batch_.samples;
    samples.stacks.items.assign(frames_.data(), frames_end_);
    samples.stacks.offsets.shrink_to_fit();
    samples.values.shrink_to_fit();
    samples.row_shapes.shrink_to_fit();
    samples.numbers.shrink_to_fit();
    batch_.locations.shrink_to_fit();
    batch_.lines.shrink_to_fit();
    return std::move(batch_);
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
      if (LocationId* end = decode_small_ids(ahead.bytes(), frames_end_, samples.highest_item)) {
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
    RawLocation& location = batch_.locations.emplace_back();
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
          batch_.lines.push_back(read_numbers<proto::Line::kColumn>(fields.bytes()));
          ++location.line_count;
          break;
        case proto::Location::kIsFolded:
          location.is_folded = fields.number() != 0;
          break;
        default:
          fields.skip();
      }
    }
  }

  void add_string(std::string_view text) {
    if (std::ssize(text) > limits_.max_string_length) {
      malformed("{}",
                over_limit("a string", "max_string_length", limits_.max_string_length).message);
    }
    batch_.strings.add(text);
  }

  static inline thread_local std::vector<LocationId> frames_;
  LocationId* frames_end_;
  const Limits& limits_;
  Batch batch_;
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

Result<Batch> decode_batch(std::string_view bytes, uint64_t offset, const Limits& limits) {
  BatchDecoder decoder(bytes.size(), limits);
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
  return std::move(decoder).finish();
}

}  // namespace profscope
