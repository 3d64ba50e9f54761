// With debug=1, Go follows each sample with its labels and its frames, as comments:
//   # labels: {"route":"/cart"}
//   #	0x89f87b	main.handle+0x25b	/src/shop/main.go:30
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "profile/formats/legacy/address_profile.h"

namespace profscope {

// Adds what the line says to the profile's last sample. Other comments say nothing.
void read_go_comment(std::string_view line, AddressProfile& profile);

// Leaf first. The comments leave out runtime.goexit and the runtime's innermost frames, so they
// take the place of the sample's addresses.
std::vector<LocationId> go_comment_stack(std::span<const CommentedFrame> frames,
                                         ProfileBuilder& builder);

}  // namespace profscope
