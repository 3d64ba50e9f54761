// A run of the profile's top-level fields, decoded with its references still as the file has them.
// Batches decode in parallel, since fields may come in any order and nothing can be resolved yet.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "profile/base/limits.h"
#include "profile/base/table.h"
#include "profile/formats/pprof/raw_locations.h"
#include "profile/formats/pprof/schema.h"
#include "profile/formats/pprof/stack_interner.h"
#include "profile/model/profile.h"

namespace profscope {

struct RawLabel {
  uint64_t key = 0;
  uint64_t text = 0;
  uint64_t unit = 0;
  uint64_t has_number = 0;  // on the wire, even as 0
  bool operator==(const RawLabel&) const = default;
};

// Appends the label, and its number if it has one, unless it is a bare key.
void decode_label(std::string_view message, std::vector<RawLabel>& labels,
                  std::vector<int64_t>& numbers);

struct RawSamples {
  Column<StackId> stacks;
  std::vector<Column<int64_t>> values;

  // A shape is a list of labels without their numbers, so timestamps do not multiply the shapes.
  ListTable<LabelSetId, RawLabel> shapes;
  Column<LabelSetId> row_shapes;
  // The first column has the first number of each sample that has any, and so on.
  std::vector<Column<int64_t>> numbers;

  struct Breakdown {
    uint32_t row;
    std::string message;
  };
  std::vector<Breakdown> breakdowns;
};

struct Batch {
  RawSamples samples;
  RawLocations locations;
  std::vector<std::array<uint64_t, proto::Function::kStartLine + 1>> functions;
  std::vector<std::array<uint64_t, proto::Mapping::kHasInlineFrames + 1>> mappings;
  ListTable<uint32_t, char> strings;
  std::string header;  // the other fields, still encoded
};

// Where one worker's batches grow, to be copied out at their exact size. Growing each by itself
// would leave holes in the heap, between results that stay.
struct BatchScratch {
  Batch batch;
  PackedStacks stacks;  // of the latest batch, which still lacks their IDs
  std::vector<std::vector<int64_t>> values;
  std::vector<std::vector<int64_t>> numbers;
  std::vector<LabelSetId> row_shapes;
};

// `offset` is where the bytes are in the input, for errors.
Result<Batch> decode_batch(std::string_view bytes, uint64_t offset, const Limits& limits,
                           BatchScratch& scratch);

}  // namespace profscope
