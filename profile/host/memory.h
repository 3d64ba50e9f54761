#pragma once

namespace profscope {

// For a server: each query would otherwise fault in again the pages that the last one gave back,
// which is about a seventh of its time.
void keep_freed_memory();

}  // namespace profscope
