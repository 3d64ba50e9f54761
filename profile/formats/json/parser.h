// Parses JSON as it arrives, within the limits, and tells a listener what it finds.
#pragma once

#include <cstdint>
#include <string>

#include "profile/formats/json/document.h"

namespace profscope::json {

// It may throw BadDocument. At each call, the input's offset is just past what was found.
class Listener {
 public:
  virtual ~Listener() = default;
  // An object or a list begins, or ends.
  virtual void open(bool is_list) = 0;
  virtual void close() = 0;
  virtual void key(const std::string& name) = 0;
  // A number with more digits than a double holds comes as a string, which as_number reads.
  virtual void scalar(Value&& value) = 0;
};

// The input ended inside the document.
struct CutOff : BadDocument {
  using BadDocument::BadDocument;
};

// What may come after the document.
enum class Then : uint8_t { kEnd, kAnything };

// Reads one document. Throws BadDocument.
void parse(Input& input, const Limits& limits, Listener& listener, Then then = Then::kEnd);

}  // namespace profscope::json
