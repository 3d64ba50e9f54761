// Preloaded into a program, kills it halfway through its first large write.
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

ssize_t write(int descriptor, const void* bytes, size_t size) {
  if (size < 10000) return syscall(SYS_write, descriptor, bytes, size);
  syscall(SYS_write, descriptor, bytes, size / 2);
  return raise(SIGKILL);
}
