// OTLP renumbered the fields of Sample, and a message does not say which version it follows:
//
//   field       2           3           4
//   1.8, 1.9    values      attributes  link
//   1.10 on     attributes  link        values
//
// Either layout decodes the other's messages without an error, into wrong numbers.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "profile/base/result.h"
#include "profile/formats/otlp/profiles.pb.h"

namespace profscope::otlp {

enum class Layout : uint8_t { k1_9, k1_10 };

using Numbers = std::span<const int64_t>;

inline Numbers numbers_of(const google::protobuf::RepeatedField<int64_t>& field) {
  return {field.empty() ? nullptr : field.data(), static_cast<size_t>(field.size())};
}

struct SampleFields {
  Numbers values;
  Numbers attributes;
  Numbers link;  // one index, or none

  SampleFields(const proto::Sample& sample, Layout layout);
};

// Fails unless every sample of the message keeps OTLP's rules in that layout.
Status check_layout(const proto::Message& message, Layout layout);

// Tells the layout of each message of a file.
class LayoutFinder {
 public:
  Result<Layout> find(const proto::Message& message);

 private:
  std::optional<Layout> last_proven_;
};

}  // namespace profscope::otlp
