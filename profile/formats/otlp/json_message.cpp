#include "profile/formats/otlp/json_message.h"

#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <protozero/pbf_writer.hpp>
#include <string_view>
#include <utility>
#include <vector>

#include "profile/base/text.h"
#include "profile/formats/base64.h"
#include "profile/formats/json/parser.h"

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

// A list needs no action: in protobuf, a repeated field just repeats.
class Transcoder final : public json::Listener {
 public:
  explicit Transcoder(const Input& input) : input_(input) {}

  std::string take_message() { return std::move(message_); }

  void open(bool is_list) override {
    if (is_list ? field() == &kDocument : field() != nullptr && field()->wire != Wire::kMessage) {
      throw_wrong_value();
    }
    if (is_list) {
      ++open_.back().lists;
    } else {
      open_.push_back({.type = field() == nullptr ? "" : field()->message});
    }
  }

  void close() override {
    if (open_.back().lists > 0) {
      --open_.back().lists;
      return;
    }
    std::string bytes = std::move(open_.back().bytes);
    open_.pop_back();
    if (field() == &kDocument) {
      message_ = std::move(bytes);
    } else if (field() != nullptr) {
      add_bytes(std::move(bytes));
    }
  }

  void key(const std::string& name) override {
    open_.back().field = find_json_field(open_.back().type, name);
  }

  void scalar(json::Value&& value) override {
    if (field() == nullptr || value.is_null()) return;
    const uint32_t number = field()->number;
    switch (field()->wire) {
      case Wire::kVarint:
        return writer().add_uint64(number, integer(value));
      case Wire::kFixed:
        return writer().add_fixed64(number, integer(value));
      case Wire::kDouble:
        return writer().add_double(number, real(value));
      case Wire::kText:
        return add_bytes(text(value));
      case Wire::kBase64:
        return add_bytes(decode_base64(text(value)));
      case Wire::kId:
        return add_bytes(decode_id(text(value)));
      case Wire::kMessage:
        throw_wrong_value();
    }
  }

 private:
  struct Object {
    std::string_view type;             // empty if it is not read
    const JsonField* field = nullptr;  // of the last key
    size_t lists = 0;                  // how many are open under that key
    std::string bytes{};
  };

  const JsonField* field() const { return open_.back().field; }
  protozero::pbf_writer writer() { return protozero::pbf_writer(open_.back().bytes); }

  void add_bytes(const std::optional<std::string>& bytes) {
    if (!bytes || bytes->size() > INT32_MAX) throw_wrong_value();
    writer().add_bytes(field()->number, *bytes);
  }

  const std::string& text(const json::Value& value) const {
    if (!value.is_string()) throw_wrong_value();
    return value.get_ref<const std::string&>();
  }

  // One of 64 bits is usually in quotes, and some writers give it a point.
  uint64_t integer(const json::Value& value) const {
    if (value.is_boolean()) return value.get<bool>() ? 1 : 0;
    if (value.is_number_integer()) return value.get<uint64_t>();
    if (value.is_string()) {
      if (const std::optional<int64_t> number = parse_int(text(value))) return *number;
      if (const std::optional<uint64_t> number = parse_uint(text(value))) return *number;
    }
    const double number = real(value);
    const bool is_exact = std::abs(number) < 0x1p53 && number == std::trunc(number);
    if (!is_exact) throw_wrong_value();
    return static_cast<int64_t>(number);
  }

  double real(const json::Value& value) const {
    if (value.is_number()) return value.get<double>();
    const std::string& digits = text(value);  // or "NaN", or "Infinity"
    char* end = nullptr;
    const double number = std::strtod(digits.c_str(), &end);
    if (*end != '\0' || digits.empty()) throw_wrong_value();
    return number;
  }

  [[noreturn]] void throw_wrong_value() const {
    throw json::BadDocument(
        fail("byte {}: the wrong kind of value for {}", input_.offset(), field()->name));
  }

  const Input& input_;
  std::vector<Object> open_ = {{"", &kDocument}};
  std::string message_;
};

}  // namespace

Result<std::string> protobuf_from_json(Input& input, const Limits& limits) {
  return json::attempt([&] {
    Transcoder transcoder(input);
    json::parse(input, limits, transcoder, json::Then::kAnything);
    return transcoder.take_message();
  });
}

}  // namespace profscope::otlp
