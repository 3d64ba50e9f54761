// Preloaded into a server that has no option for its address, this keeps it to 127.0.0.1.
#include <arpa/inet.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int bind(int socket, const struct sockaddr* address, socklen_t size) {
  struct sockaddr_storage copy;
  memcpy(&copy, address, size);
  if (copy.ss_family == AF_INET) {
    inet_pton(AF_INET, "127.0.0.1", &((struct sockaddr_in*)&copy)->sin_addr);
  } else if (copy.ss_family == AF_INET6) {
    inet_pton(AF_INET6, "::ffff:127.0.0.1", &((struct sockaddr_in6*)&copy)->sin6_addr);
  }
  return (int)syscall(SYS_bind, socket, &copy, size);
}
