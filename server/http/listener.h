// An HTTP/1.1 server: one thread for all the I/O, and pools for the jobs.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "profile/base/result.h"
#include "server/flags.h"
#include "server/http/message.h"

namespace profscope {

struct ListenAddress {
  std::string host;  // as in a URL: an IPv6 address has its brackets
  uint16_t port = 0;
  bool is_loopback = true;
};

class HttpListener {
 public:
  explicit HttpListener(const Flags& flags);
  ~HttpListener();  // waits for the jobs that have begun

  // On the address of -http.
  Result<ListenAddress> listen();
  // Returns on SIGINT, SIGTERM or stop(), with every job told that its client has left.
  void run(RequestHandler& handler);

  // Both may be called from any thread.
  void stop();
  void wake();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace profscope
