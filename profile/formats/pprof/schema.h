// The field numbers of profile.proto, and of the proposed per-event extension.
#pragma once

#include <cstdint>

namespace profscope::proto {

struct Profile {
  enum : uint32_t {
    kSampleType = 1,
    kSample = 2,
    kMapping = 3,
    kLocation = 4,
    kFunction = 5,
    kString = 6,
    kDropFrames = 7,
    kKeepFrames = 8,
    kTimeNanos = 9,
    kDurationNanos = 10,
    kPeriodType = 11,
    kPeriod = 12,
    kComment = 13,
    kDefaultSampleType = 14,
    kDocUrl = 15,    // in the extension, the unit of ticks
    kLabelSet = 16,  // extension
  };
};

struct ValueType {
  enum : uint32_t { kType = 1, kUnit = 2 };
};

struct Sample {
  enum : uint32_t { kLocationId = 1, kValue = 2, kLabel = 3, kBreakdown = 4 /* extension */ };
};

struct Label {
  enum : uint32_t { kKey = 1, kText = 2, kNumber = 3, kUnit = 4 };
};

struct Mapping {
  enum : uint32_t {
    kId = 1,
    kStart = 2,
    kLimit = 3,
    kOffset = 4,
    kFile = 5,
    kBuildId = 6,
    kHasFunctions = 7,
    kHasFilenames = 8,
    kHasLineNumbers = 9,
    kHasInlineFrames = 10,
  };
};

struct Location {
  enum : uint32_t { kId = 1, kMappingId = 2, kAddress = 3, kLine = 4, kIsFolded = 5 };
};

struct Line {
  enum : uint32_t { kFunctionId = 1, kLine = 2, kColumn = 3 };
};

struct Function {
  enum : uint32_t { kId = 1, kName = 2, kSystemName = 3, kFile = 4, kStartLine = 5 };
};

struct Breakdown {
  enum : uint32_t { kTicks = 1, kValues = 2, kLabelSetIds = 3 };
};

struct LabelSet {
  enum : uint32_t { kId = 1, kLabel = 2 };
};

}  // namespace profscope::proto
