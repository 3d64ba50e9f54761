#pragma once

#include "profile/query/time/pixel_row.h"
#include "profile/query/time/sample_layout.h"

namespace profscope {

// Has each crowded pixel show a sample that is like most of its others. Otherwise brief
// interruptions, such as a garbage collector's, would cut a flame chart to shreds.
// The samples must have been added in order, from one array.
void show_typical_samples(const Selection& selection, PixelRow<LaidSample>& row);

}  // namespace profscope
