// The functions that a runtime itself provides, such as Node's `writeFileUtf8` or a JVM's stubs.
#pragma once

#include "profile/model/profile.h"

namespace profscope {

// Whether a frame with neither a file nor a binary is a built-in. That holds in a profile of
// scripts or of Java, where the program's own functions all have files.
bool has_fileless_built_ins(const Profile& profile);

}  // namespace profscope
