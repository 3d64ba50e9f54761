// Keeps another megabyte twelve times, and each time asks its allocator for a heap dump.
#include <stddef.h>
#include <stdlib.h>

__attribute__((weak)) void HeapProfilerDump(const char* reason);
__attribute__((weak)) int mallctl(const char* name, void* old, size_t* old_size, void* new,
                                  size_t new_size);

void* volatile kept;

__attribute__((noinline)) static void ballast(void) { kept = malloc(32 << 20); }
__attribute__((noinline)) static void hoard(void) { kept = malloc(1 << 20); }

int main(void) {
  ballast();
  for (int round = 0; round < 12; ++round) {
    hoard();
    if (HeapProfilerDump) HeapProfilerDump("round");
    if (mallctl) mallctl("prof.dump", NULL, NULL, NULL, 0);
    free(kept = malloc(100));
  }
}
