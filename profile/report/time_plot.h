// The frame that the SVG charts share: a title, and a time axis under a plotting area.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "profile/model/profile.h"

namespace profscope {

class TimePlot {
 public:
  struct Area {
    double left = 0;
    double top = 0;
    double width = 0;
    double height = 0;
    double right() const { return left + width; }
    double bottom() const { return top + height; }
  };

  TimePlot(Area area, int64_t start, int64_t end);

  double x(int64_t time) const;
  void add(std::string_view markup) { body_ += markup; }
  // Longer text is cut off at `most` characters, and given whole as a tooltip.
  void text(double x, double y, std::string_view content, size_t most,
            std::string_view attributes = {});
  std::string finish(std::string_view title, double width, double height) &&;

 private:
  Area area_;
  int64_t start_;
  int64_t end_;
  std::string body_;
};

// The command line of the profiled program, if the profile has it.
std::string_view job_of(const Profile& profile);

std::string_view chart_colour(size_t index);

// A step of 1, 2 or 5 times a power of ten that cuts `length` into at most `most` parts.
double round_step(double length, int most);

}  // namespace profscope
