// A flame graph, built from the root down and only as far as the pixels can show.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "profile/base/result.h"
#include "profile/query/options/query.h"
#include "profile/query/select/selection.h"

namespace profscope {

// What a box's width measures in a comparison.
enum class FlameSide : uint8_t { kBoth, kBefore, kAfter, kChange, kAutomatic };

struct FlameRequest {
  int64_t pixels = 1200;
  std::vector<std::string_view> zoom{};  // the keys of the nodes from the root down
  double from = 0;                       // the part of the zoomed box that the pixels show
  double to = 1;
  bool inverted = false;
  bool upward = false;       // a picture has the root at the bottom
  std::string_view pivot{};  // the key of the node to start from
  FlameSide side = FlameSide::kAutomatic;
};

struct FlameBox {
  NodeId node = kNone<NodeId>;  // none for the root
  uint32_t depth = 0;
  bool inlined = false;  // in all its samples
  int64_t start = 0;
  int64_t width = 0;
  int64_t self = 0;
  int64_t before = 0;  // in a comparison
  int64_t after = 0;
  int64_t recorded_after = 0;  // before normalizing

  int64_t value() const { return after - before; }
};

struct Flame {
  Selection selection;
  FlameSide side = FlameSide::kBoth;
  // Each before its children, the widest on the left. The box at `zoom_depth` spans the picture.
  std::vector<FlameBox> boxes{};
  size_t zoom_depth = 0;
};

Result<Flame> build_flame(const Query& query, const FlameRequest& request);

}  // namespace profscope
