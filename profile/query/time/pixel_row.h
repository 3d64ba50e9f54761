// One row of a timeline at the resolution of the screen.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace profscope {

// Each pixel shows the item at its centre, so that items too small to see still appear in their
// true proportions. If there is none, it shows any that it touches, so that nothing vanishes.
template <class Item>
class PixelRow {
 public:
  struct Pixel {
    const Item* item = nullptr;
    const Item* first = nullptr;  // the first that was added
    uint32_t count = 0;           // of the items that touch it
    float covered = 0;            // the share of it that they take
  };

  PixelRow(int64_t from, int64_t to, size_t width)
      : from_(from),
        to_(to),
        scale_(static_cast<double>(width) / static_cast<double>(to - from)),
        pixels_(width) {}

  // In any order. The items of a row must not overlap.
  void add(const Item& item, int64_t start, int64_t end) {
    if (start >= to_ || end < from_ || (end == from_ && start < end)) return;
    const double left = static_cast<double>(std::max(start, from_) - from_) * scale_;
    const double right = static_cast<double>(std::min(end, to_) - from_) * scale_;
    size_t x = std::min(static_cast<size_t>(left), pixels_.size() - 1);
    do {
      Pixel& pixel = pixels_[x];
      const auto edge = static_cast<double>(x);
      if (pixel.count++ == 0) pixel.item = pixel.first = &item;
      if (left <= edge + 0.5 && edge + 0.5 < right) pixel.item = &item;
      pixel.covered += static_cast<float>(std::min(right, edge + 1) - std::max(left, edge));
    } while (++x < pixels_.size() && static_cast<double>(x) < right);
  }

  const std::vector<Pixel>& pixels() const { return pixels_; }
  void show(size_t x, const Item& item) { pixels_[x].item = &item; }
  int64_t time_at(double x) const { return from_ + static_cast<int64_t>(x / scale_); }

  // Calls `visit(pixel, follows_on)` where another item begins to show. It follows on unless an
  // empty pixel comes before it.
  template <class Visit>
  void for_each_item(Visit visit) const {
    const Item* previous = nullptr;
    for (const Pixel& pixel : pixels_) {
      if (pixel.item != nullptr && pixel.item != previous) visit(pixel, previous != nullptr);
      previous = pixel.item;
    }
  }

  bool is_narrow(int64_t start, int64_t end) const {
    return static_cast<double>(end - start) * scale_ < 2;
  }

 private:
  int64_t from_;
  int64_t to_;
  double scale_;  // pixels per nanosecond
  std::vector<Pixel> pixels_;
};

}  // namespace profscope
