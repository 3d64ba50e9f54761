#pragma once

#include <string>

#include "profile/formats/input.h"

namespace profscope::otlp {

// Reads one JSON document, and returns it as protobuf in the layout of OTLP 1.10. So one reader
// serves both encodings, and the document is never held whole.
Result<std::string> protobuf_from_json(Input& input, const Limits& limits);

}  // namespace profscope::otlp
