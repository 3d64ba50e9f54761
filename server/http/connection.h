// One client of the listener: read a request, get its answer, write it, and again.
#pragma once

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/thread_pool.hpp>
#include <cstdint>
#include <unordered_set>

#include "server/http/message.h"

namespace profscope {

// What the listener may do to a connection, on the I/O thread.
class OpenConnection {
 public:
  virtual ~OpenConnection() = default;
  virtual void retry_if_waiting() = 0;
  virtual void close() = 0;
};

struct ConnectionContext {
  RequestHandler* handler = nullptr;
  boost::asio::thread_pool* query_pool = nullptr;
  boost::asio::thread_pool* slow_pool = nullptr;
  int64_t max_request_size = 0;
  int64_t max_connections = 0;
  std::unordered_set<OpenConnection*> open{};
};

void start_connection(boost::asio::ip::tcp::socket socket, ConnectionContext& context);

}  // namespace profscope
