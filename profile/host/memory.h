#pragma once

#include <exception>
#include <string_view>

namespace profscope {

// For a server: each query would otherwise fault in again the pages that the last one gave back,
// which is about a seventh of its time.
void keep_freed_memory();

// After a load, whose scraps lie between its results and would stay resident.
void return_freed_memory();

// Under `ulimit -d` or `-v`, has all threads allocate from one heap. Otherwise what a failed load
// freed would still count against the cap, and be of no use to any other thread.
void share_memory_if_capped();

// For a message: "out of memory" rather than "std::bad_alloc".
std::string_view cause_of(const std::exception& exception);

}  // namespace profscope
