#include "profile/host/memory.h"

#include <sys/resource.h>

#include <cstdlib>
#include <initializer_list>
#include <new>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace profscope {

void keep_freed_memory() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
#endif
}

void return_freed_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

void share_memory_if_capped() {
#ifdef __GLIBC__
  for (const auto resource : {RLIMIT_DATA, RLIMIT_AS}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
      mallopt(M_ARENA_MAX, 1);
  }
#endif
}

std::string_view cause_of(const std::exception& exception) {
  const bool is_memory = dynamic_cast<const std::bad_alloc*>(&exception) != nullptr;
  return is_memory ? "out of memory" : exception.what();
}

}  // namespace profscope
