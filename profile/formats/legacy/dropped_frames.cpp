#include "profile/formats/legacy/dropped_frames.h"

namespace profscope {

void drop_signal_handler_frames(Profile& profile) {
  profile.drop_frames =
      "ProfileData::Add|(ProfileData|CpuProfiler)::prof_handler|__pthread_sighandler|__restore";
}

void drop_allocator_frames(Profile& profile) {
  profile.drop_frames =
      // The C library, tcmalloc and macOS
      "(tc_)?((c|m|re|v|pv)alloc|c?free|(posix_)?memalign)|__posix_memalign|__libc_malloc|"
      "tc_(new(array)?(_nothrow)?|delete(array)?)|tcmalloc::.*|"
      "(::)?do_malloc(_no_errno|_pages)?|do_memalign|cpp_alloc|DoSampledAllocation|"
      "malloc_zone_((c|m|re|v)alloc|memalign|free)|"
      // C++
      R"(operator new(\[\])?|__builtin_(vec_)?(new|delete)|_M_allocate|)"
      "((__gnu_cxx::new_allocator|__malloc_alloc_template|simple_alloc)::)?allocate|"
      "BaseArena::.*|MallocedMemBlock::MallocedMemBlock|"
      // Go
      R"(runtime\..*)";
  // These call back into the program.
  profile.keep_frames = R"(runtime\.(panic|reflectcall|call[0-9]*))";
}

void drop_unlock_frames(Profile& profile) {
  profile.drop_frames =
      "((base::)?(RecordLock|SubmitMutex|SubmitSpinLock)ProfileData|"
      "((base::)?Mutex::)?(AwaitCommon|(Reader)?Unlock)|((base::)?MutexLock::)?~MutexLock|"
      "(SpinLock::)?(Slow)?Unlock|(SpinLockHolder::)?~SpinLockHolder).*";
}

}  // namespace profscope
