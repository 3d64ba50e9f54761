// Calls checkout(), from the library in argv[1] if built with LOADS. mark() prints its callers'
// return addresses on one line, and then the memory map.
#include <dlfcn.h>
#include <execinfo.h>
#include <stdio.h>

void checkout(void);

void mark(void) {
  void* stack[32];
  const int depth = backtrace(stack, 32);
  for (int frame = 1; frame < depth; ++frame) printf("%p ", stack[frame]);
  putchar('\n');
  FILE* maps = fopen("/proc/self/maps", "r");
  for (int c; (c = getc(maps)) != EOF;) putchar(c);
}

#ifdef REBUILT
__asm__(".text\n.fill 1024, 1, 0x90");
#endif

void serve(void (*customer)(void)) {
  customer();  // in serve
}

void open_shop(const char* library) {
#ifdef LOADS
  serve((void (*)(void))dlsym(dlopen(library, RTLD_NOW), "checkout"));
#else
  (void)library;
  serve(checkout);
#endif
}

int main(int argc, char** argv) {
  open_shop(argv[argc - 1]);
  return 0;
}
