// OpenTelemetry profiles. A file is one protobuf message, or JSON documents one after another, or
// what the collector's file exporter writes: messages of either kind, each after its length, and
// each perhaps compressed.
#include <cstdint>
#include <optional>
#include <protozero/varint.hpp>
#include <string>
#include <string_view>
#include <utility>

#include "profile/base/text.h"
#include "profile/formats/json/document.h"
#include "profile/formats/otlp/json_message.h"
#include "profile/formats/otlp/samples.h"
#include "profile/formats/readers.h"

namespace profscope::otlp {
namespace {

constexpr size_t kLengthSize = 4;

struct NestedField {
  int number;
  std::string_view bytes;
};

// Removes a field that has a length from `rest`, which may end inside it. Nothing for other kinds.
std::optional<NestedField> take_nested_field(std::string_view& rest) try {
  if (rest.empty() || rest.front() < 8 || (rest.front() & 7) != 2) return std::nullopt;
  const char* at = rest.data() + 1;
  const uint64_t size = protozero::decode_varint(&at, rest.end());
  const NestedField field{rest.front() >> 3, rest.substr(at - rest.data(), size)};
  rest.remove_prefix(field.bytes.end() - rest.begin());
  return field;
} catch (const protozero::exception&) {
  return std::nullopt;
}

// profile.proto also begins with field 1 or 2. But there the first holds only numbers, and the
// second is a sample, with no field above 4, and fields 1 and 2 at most once as lists.
bool is_bare_protobuf(std::string_view head) {
  constexpr int kResource = 1;
  constexpr int kDictionary = 2;
  while (std::optional<NestedField> outer = take_nested_field(head)) {
    if (outer->number > kDictionary) return false;
    int lists = 0;
    while (const std::optional<NestedField> inner = take_nested_field(outer->bytes)) {
      if (outer->number == kResource && inner->number == 2) return true;
      if (outer->number != kDictionary || inner->number > 7) continue;
      if (inner->number > 4 || (inner->number <= 2 && ++lists > 4)) return true;
    }
    if (outer->number == kDictionary || !outer->bytes.empty()) return false;
  }
  return false;
}

bool is_json(std::string_view head) {
  return json::mentions_key(head, "resourceProfiles", 1) ||
         json::mentions_key(head, "resource_profiles", 1);
}

bool has_length_prefix(std::string_view head) {
  // No text and no bare message begins with so small a byte.
  if (head.size() <= kLengthSize || static_cast<uint8_t>(head.front()) >= '\t') return false;
  const std::string_view message = head.substr(kLengthSize);
  return message.starts_with("\x28\xB5\x2F\xFD") || is_bare_protobuf(message);
}

bool skip_to_next_document(Input& input) {
  while (!input.at_end() && is_space(input.peek(1).front())) input.skip(1);
  return !input.at_end();
}

class FileReader {
 public:
  // JSON names its fields, so `layout` is only for protobuf. With none, each message's is found.
  FileReader(const Limits& limits, std::optional<Layout> layout)
      : limits_(limits), layout_(layout) {}

  Result<Profile> read(Input& input) && {
    const std::string_view head = input.peek(size_t{64} << 10);
    if (has_length_prefix(head)) {
      TRY(read_framed(input));
    } else if (trim(head).starts_with('{') && !is_bare_protobuf(head)) {
      TRY(read_documents(input));
    } else {
      const std::string_view bytes = input.take_all();
      TRY(input.status());
      TRY(add(bytes, layout_));
    }
    TRY_ASSIGN(Profile profile, std::move(samples_).finish());
    if (is_cut_off_) {
      profile.notes.push_back(fmt::format(
          "the file is cut off in message {}; the messages before it were read", count_));
    }
    return profile;
  }

 private:
  Status read_framed(Input& input) {
    while (!input.at_end()) {
      ++count_;
      const uint64_t offset = input.offset();
      size_t size = 0;
      for (const uint8_t byte : input.peek(kLengthSize).substr(0, kLengthSize)) {
        size = size << 8 | byte;
      }
      const std::string_view frame = input.peek(kLengthSize + size);
      if (frame.size() < kLengthSize + size) {
        return cut_off(fail("the first message is cut off after {} bytes", frame.size()));
      }
      const Status added = add_frame(frame.substr(kLengthSize, size));
      if (!added) return fail("message {}, at byte {}: {}", count_, offset, added.error().message);
      input.skip(kLengthSize + size);
    }
    return {};
  }

  Status add_frame(std::string_view frame) {
    Input content(memory_source(frame), limits_);
    const std::string_view bytes = content.peek_all();
    TRY(content.status());
    if (std::cmp_greater(unpacked_size_ += bytes.size(), limits_.max_input_size)) {
      return over_limit("the decompressed size", "max_input_size", limits_.max_input_size);
    }
    if (!bytes.starts_with('{')) return add(bytes, layout_);
    TRY_ASSIGN(const std::string converted, protobuf_from_json(content, limits_));
    return add(converted, Layout::k1_10);
  }

  Status read_documents(Input& input) {
    while (skip_to_next_document(input)) {
      ++count_;
      const Result<std::string> converted = protobuf_from_json(input, limits_);
      if (!converted && input.at_end()) return cut_off(converted.error());
      const Status added = converted ? add(*converted, Layout::k1_10) : converted.error();
      if (!added) return fail("message {}: {}", count_, added.error().message);
    }
    return {};
  }

  // It is an error only if nothing came before.
  Status cut_off(Error in_first_message) {
    is_cut_off_ = true;
    return count_ > 1 ? Status() : std::move(in_first_message);
  }

  Status add(std::string_view bytes, std::optional<Layout> layout) {
    google::protobuf::Arena arena;
    proto::Message& message = *google::protobuf::Arena::CreateMessage<proto::Message>(&arena);
    if (bytes.size() > INT32_MAX) return fail("a message is over protobuf's limit of 2 GiB");
    if (!message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
      return fail("the protobuf is corrupt or cut off, or is not of OTLP profiles 1.8 or later");
    }
    if (message.resources().empty()) return {};  // such as a line of logs in the collector's file
    const auto& stacks = message.dictionary().stacks();
    if (stacks.empty()) {
      return fail("there is no table of stacks: it is cut off, or not OTLP profiles 1.8 or later");
    }
    if (layout) {
      TRY(check_layout(message, *layout));
    } else {
      TRY_ASSIGN(layout, layouts_.find(message));
    }
    return samples_.add(message, *layout);
  }

  const Limits& limits_;
  std::optional<Layout> layout_;
  LayoutFinder layouts_;
  SampleGatherer samples_;
  int64_t count_ = 0;  // of the messages begun
  uint64_t unpacked_size_ = 0;
  bool is_cut_off_ = false;
};

}  // namespace
}  // namespace profscope::otlp

namespace profscope {

bool is_otlp(std::string_view head) {
  return otlp::has_length_prefix(head) || otlp::is_bare_protobuf(head);
}

bool is_otlp_json(std::string_view head) { return otlp::is_json(head); }

Result<Profile> read_otlp(Input& input, const ReadOptions& options) {
  return otlp::FileReader(options.limits, std::nullopt).read(input);
}

Result<Profile> read_otlp_1_9(Input& input, const ReadOptions& options) {
  return otlp::FileReader(options.limits, otlp::Layout::k1_9).read(input);
}

Result<Profile> read_otlp_1_10(Input& input, const ReadOptions& options) {
  return otlp::FileReader(options.limits, otlp::Layout::k1_10).read(input);
}

}  // namespace profscope
