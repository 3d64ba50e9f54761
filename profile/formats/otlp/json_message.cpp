#include "profile/formats/otlp/json_message.h"

#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <iterator>
#include <nlohmann/json.hpp>
#include <optional>
#include <protozero/pbf_writer.hpp>
#include <string_view>
#include <utility>
#include <vector>

#include "profile/base/text.h"
#include "profile/formats/base64.h"

namespace profscope::otlp {
namespace {

enum class Wire : uint8_t { kVarint, kFixed, kDouble, kText, kBase64, kId, kMessage };

struct JsonField {
  std::string_view owner;
  std::string_view name;
  uint32_t number;
  Wire wire = Wire::kVarint;
  std::string_view message{};
};

// The fields of profiles.proto by their names in JSON. "sample" and "line" are those of OTLP 1.8.
constexpr JsonField kJsonFields[] = {
    {"Sample", "stackIndex", 1},
    {"Sample", "attributeIndices", 2},
    {"Sample", "linkIndex", 3},
    {"Sample", "values", 4},
    {"Sample", "timestampsUnixNano", 5, Wire::kFixed},
    {"Stack", "locationIndices", 1},
    {"Location", "mappingIndex", 1},
    {"Location", "address", 2},
    {"Location", "lines", 3, Wire::kMessage, "Line"},
    {"Location", "line", 3, Wire::kMessage, "Line"},
    {"Location", "attributeIndices", 4},
    {"Line", "functionIndex", 1},
    {"Line", "line", 2},
    {"Line", "column", 3},
    {"Function", "nameStrindex", 1},
    {"Function", "systemNameStrindex", 2},
    {"Function", "filenameStrindex", 3},
    {"Function", "startLine", 4},
    {"Mapping", "memoryStart", 1},
    {"Mapping", "memoryLimit", 2},
    {"Mapping", "fileOffset", 3},
    {"Mapping", "filenameStrindex", 4},
    {"Mapping", "attributeIndices", 5},
    {"Link", "traceId", 1, Wire::kId},
    {"Link", "spanId", 2, Wire::kId},
    {"Attribute", "keyStrindex", 1},
    {"Attribute", "value", 2, Wire::kMessage, "AnyValue"},
    {"Attribute", "unitStrindex", 3},
    {"AnyValue", "stringValue", 1, Wire::kText},
    {"AnyValue", "boolValue", 2},
    {"AnyValue", "intValue", 3},
    {"AnyValue", "doubleValue", 4, Wire::kDouble},
    {"AnyValue", "arrayValue", 5, Wire::kMessage, "AnyValues"},
    {"AnyValue", "kvlistValue", 6, Wire::kMessage, "KeyValues"},
    {"AnyValue", "bytesValue", 7, Wire::kBase64},
    {"AnyValue", "stringValueStrindex", 8},
    {"AnyValues", "values", 1, Wire::kMessage, "AnyValue"},
    {"KeyValues", "values", 1, Wire::kMessage, "KeyValue"},
    {"KeyValues", "attributes", 1, Wire::kMessage, "KeyValue"},
    {"KeyValue", "key", 1, Wire::kText},
    {"KeyValue", "value", 2, Wire::kMessage, "AnyValue"},
    {"KeyValue", "keyStrindex", 3},
    {"ValueType", "typeStrindex", 1},
    {"ValueType", "unitStrindex", 2},
    {"Profile", "sampleType", 1, Wire::kMessage, "ValueType"},
    {"Profile", "samples", 2, Wire::kMessage, "Sample"},
    {"Profile", "sample", 2, Wire::kMessage, "Sample"},
    {"Profile", "timeUnixNano", 3, Wire::kFixed},
    {"Profile", "durationNano", 4},
    {"Profile", "periodType", 5, Wire::kMessage, "ValueType"},
    {"Profile", "period", 6},
    {"Profile", "attributeIndices", 11},
    {"ScopeProfiles", "profiles", 2, Wire::kMessage, "Profile"},
    {"ResourceProfiles", "resource", 1, Wire::kMessage, "KeyValues"},
    {"ResourceProfiles", "scopeProfiles", 2, Wire::kMessage, "ScopeProfiles"},
    {"Dictionary", "mappingTable", 1, Wire::kMessage, "Mapping"},
    {"Dictionary", "locationTable", 2, Wire::kMessage, "Location"},
    {"Dictionary", "functionTable", 3, Wire::kMessage, "Function"},
    {"Dictionary", "linkTable", 4, Wire::kMessage, "Link"},
    {"Dictionary", "stringTable", 5, Wire::kText},
    {"Dictionary", "attributeTable", 6, Wire::kMessage, "Attribute"},
    {"Dictionary", "stackTable", 7, Wire::kMessage, "Stack"},
    {"Message", "resourceProfiles", 1, Wire::kMessage, "ResourceProfiles"},
    {"Message", "dictionary", 2, Wire::kMessage, "Dictionary"},
};
constexpr JsonField kDocument{"", "the document", 0, Wire::kMessage, "Message"};

// Null for a field that is not read. Some writers keep the .proto's spelling, "stack_index".
const JsonField* find_json_field(std::string_view owner, std::string key) {
  for (size_t at = 0; (at = key.find('_', at)) != std::string::npos && at + 1 < key.size(); ++at) {
    key.replace(at, 2, 1, static_cast<char>(key[at + 1] & ~0x20));
  }
  for (const JsonField& field : kJsonFields) {
    if (field.owner == owner && field.name == key) return &field;
  }
  return nullptr;
}

// OTLP writes an ID in hex, but protobuf's own JSON in base64, which has another length.
std::optional<std::string> decode_id(std::string_view text) {
  if (text.size() != 16 && text.size() != 32) return decode_base64(text);
  std::string bytes;
  for (size_t at = 0; at < text.size(); at += 2) {
    const std::optional<uint64_t> byte = parse_uint(text.substr(at, 2), 16);
    if (!byte) return std::nullopt;
    bytes += static_cast<char>(*byte);
  }
  return bytes;
}

// The bytes of an Input, for the parser. All iterators at the end are equal.
struct InputBytes {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = char;

  Input* input = nullptr;

  char operator*() const { return input->peek(1).front(); }
  InputBytes& operator++() {
    input->skip(1);
    return *this;
  }
  bool operator==(const InputBytes& other) const { return at_end() == other.at_end(); }
  bool at_end() const { return input == nullptr || input->at_end(); }
};

// Takes the parser's events. A list needs no action: in protobuf, a repeated field just repeats.
class Transcoder final : public nlohmann::json::json_sax_t {
 public:
  explicit Transcoder(const Limits& limits) : limits_(limits) {}

  Result<std::string> finish(bool is_parsed) && {
    if (!is_parsed) return std::move(problem_);
    return std::move(message_);
  }

  bool null() override { return true; }
  bool boolean(bool flag) override { return add_integer(flag ? 1 : 0); }
  bool number_integer(int64_t number) override {
    return is(Wire::kDouble) ? add_real(static_cast<double>(number)) : add_integer(number);
  }
  bool number_unsigned(uint64_t number) override {
    return is(Wire::kDouble) ? add_real(static_cast<double>(number)) : add_integer(number);
  }
  bool number_float(double number, const std::string&) override {
    const bool is_exact_integer = std::abs(number) < 0x1p53 && number == std::trunc(number);
    return is_exact_integer ? number_integer(static_cast<int64_t>(number)) : add_real(number);
  }
  bool binary(binary_t&) override { return false; }

  bool string(std::string& text) override {
    if (std::cmp_greater(text.size(), limits_.max_string_length)) {
      return refuse(
          over_limit("the length of a string", "max_string_length", limits_.max_string_length));
    }
    if (is(Wire::kText)) return add_bytes(text);
    if (is(Wire::kId)) return add_bytes(decode_id(text));
    if (is(Wire::kBase64)) return add_bytes(decode_base64(text));
    if (is(Wire::kDouble)) {
      char* end = nullptr;
      const double number = std::strtod(text.c_str(), &end);  // also "NaN" and "Infinity"
      return *end == '\0' && !text.empty() ? add_real(number) : wrong_value();
    }
    if (const std::optional<int64_t> number = parse_int(text)) return add_integer(*number);
    if (const std::optional<uint64_t> number = parse_uint(text)) return add_integer(*number);
    return field() == nullptr || wrong_value();
  }

  bool start_object(size_t) override {
    if (field() != nullptr && !is(Wire::kMessage)) return wrong_value();
    open_.push_back({.type = field() == nullptr ? "" : field()->message});
    return descend();
  }
  bool key(std::string& name) override {
    open_.back().field = find_json_field(open_.back().type, std::move(name));
    return true;
  }
  bool end_object() override {
    --depth_;
    std::string bytes = std::move(open_.back().bytes);
    open_.pop_back();
    if (open_.size() > 1) return add_bytes(std::move(bytes));
    message_ = std::move(bytes);
    return true;
  }
  bool start_array(size_t) override { return open_.size() == 1 ? wrong_value() : descend(); }
  bool end_array() override {
    --depth_;
    return true;
  }

  bool parse_error(size_t, const std::string&, const nlohmann::json::exception& error) override {
    std::string_view cause = error.what();
    cause = cause.substr(0, cause.find("; last read"));
    return refuse({std::string(trim(cause.substr(cause.find(':') + 1, 200)))});
  }

 private:
  struct Object {
    std::string_view type;             // empty if it is not read
    const JsonField* field = nullptr;  // of the last key
    std::string bytes{};
  };

  const JsonField* field() const { return open_.back().field; }
  bool is(Wire wire) const { return field() != nullptr && field()->wire == wire; }
  protozero::pbf_writer writer() { return protozero::pbf_writer(open_.back().bytes); }

  bool add_integer(uint64_t number) {
    if (is(Wire::kVarint)) writer().add_uint64(field()->number, number);
    if (is(Wire::kFixed)) writer().add_fixed64(field()->number, number);
    return field() == nullptr || is(Wire::kVarint) || is(Wire::kFixed) || wrong_value();
  }
  bool add_real(double number) {
    if (is(Wire::kDouble)) writer().add_double(field()->number, number);
    return field() == nullptr || is(Wire::kDouble) || wrong_value();
  }
  bool add_bytes(const std::optional<std::string>& bytes) {
    if (field() == nullptr) return true;
    if (!bytes || bytes->size() > INT32_MAX) return wrong_value();
    writer().add_bytes(field()->number, *bytes);
    return true;
  }

  bool descend() {
    return ++depth_ <= limits_.max_json_depth ||
           refuse(over_limit("the nesting of the JSON", "max_json_depth", limits_.max_json_depth));
  }
  bool wrong_value() { return refuse(fail("the wrong kind of value for {}", field()->name)); }
  bool refuse(Error problem) {
    problem_ = std::move(problem);
    return false;
  }

  const Limits& limits_;
  std::vector<Object> open_ = {{"", &kDocument}};
  int64_t depth_ = 0;
  std::string message_;
  Error problem_;
};

}  // namespace

Result<std::string> protobuf_from_json(Input& input, const Limits& limits) {
  Transcoder transcoder(limits);
  const bool is_parsed = nlohmann::json::sax_parse(InputBytes{&input}, InputBytes(), &transcoder,
                                                   nlohmann::json::input_format_t::json,
                                                   /*strict=*/false);
  Result<std::string> message = std::move(transcoder).finish(is_parsed);
  if (!message) return fail("byte {}: {}", input.offset(), message.error().message);
  return message;
}

}  // namespace profscope::otlp
