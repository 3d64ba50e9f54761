// pprof has no sides. It writes a comparison as one profile in which the samples from before are
// negated and labelled. These functions convert at the edges: pprof's files and text reports.
#pragma once

#include <span>
#include <string_view>

#include "profile/model/profile.h"

namespace profscope {

inline constexpr std::string_view kBaseLabelKey = "pprof::base";

// The label itself. Its strings are added to the profile.
Label base_label(Profile& profile);

// From pprof's form: moves the labelled samples and tracks to the "before" side.
void read_base_labels(Profile& profile);

// The set with or without the label.
LabelSetId with_base_label(Profile& profile, LabelSetId set, Side side);

// Labels the samples from before, and leaves their sides and values as they are.
void show_base_labels(Profile& profile);

// To pprof's form.
void write_base_labels(Profile& profile);

}  // namespace profscope
