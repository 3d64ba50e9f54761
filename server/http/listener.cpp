#include "server/http/listener.h"

#include <fcntl.h>
#include <sys/resource.h>

#include <algorithm>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <chrono>
#include <csignal>
#include <optional>
#include <string_view>
#include <thread>
#include <utility>

#include "profile/base/text.h"
#include "server/http/connection.h"

namespace profscope {
namespace {

Result<ListenAddress> parse_listen_address(std::string_view text) {
  const size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return fail("expected [host]:[port], such as :8080");
  const std::string_view port = text.substr(colon + 1);
  const auto number = port.empty() ? std::optional<uint64_t>(0) : parse_uint(port);
  if (!number || *number > UINT16_MAX) return fail("{} is not a port number", quote(port));
  return ListenAddress{.host = colon == 0 ? "localhost" : std::string(text.substr(0, colon)),
                       .port = static_cast<uint16_t>(*number)};
}

// The usual soft limit of 1024 would let clients take the descriptors that loading needs.
void allow_descriptors(int64_t connections) {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = std::clamp<rlim_t>(connections + 1024, limit.rlim_cur, limit.rlim_max);
  setrlimit(RLIMIT_NOFILE, &limit);
}

// A browser or a symbolizer must not keep our sockets open.
void hide_from_children(int descriptor) { fcntl(descriptor, F_SETFD, FD_CLOEXEC); }

}  // namespace

class HttpListener::State {
 public:
  using Tcp = boost::asio::ip::tcp;
  using Code = boost::system::error_code;

  explicit State(const Flags& flags)
      : address_(flags.http),
        context_{.query_pool = &query_pool_,
                 .slow_pool = &slow_pool_,
                 .max_request_size = flags.max_request_size,
                 .max_connections = flags.max_connections} {
    allow_descriptors(flags.max_connections);
  }

  // The pools finish their queues, so that each job hands its connection back to `io_`.
  ~State() {
    query_pool_.join();
    slow_pool_.join();
  }

  Result<ListenAddress> listen() {
    Result<ListenAddress> address = bind();
    if (!address) return fail("cannot listen on {}: {}", address_, address.error().message);
    return address;
  }

  void run(RequestHandler& handler) {
    context_.handler = &handler;
    signals_.async_wait([this](Code, int) { stop(); });
    accept();
    io_.run();
    Code ignored;
    acceptor_.close(ignored);
    for (OpenConnection* connection : context_.open) connection->close();
  }

  void stop() { io_.stop(); }

  void wake() {
    boost::asio::post(io_, [this] {
      for (OpenConnection* connection : context_.open) connection->retry_if_waiting();
    });
  }

 private:
  Result<Tcp::endpoint> resolve(const ListenAddress& address) {
    std::string_view host = address.host;
    if (consume_prefix(host, "[")) consume_suffix(host, "]");
    if (host == "localhost") host = "127.0.0.1";
    Code code;
    const auto found = Tcp::resolver(io_).resolve(host, std::to_string(address.port),
                                                  Tcp::resolver::numeric_service, code);
    if (code) return Error{code.message()};
    return found.begin()->endpoint();
  }

  Result<ListenAddress> bind() {
    TRY_ASSIGN(ListenAddress address, parse_listen_address(address_));
    TRY_ASSIGN(const Tcp::endpoint endpoint, resolve(address));
    Code code;
    acceptor_.open(endpoint.protocol(), code);
    if (!code) acceptor_.set_option(Tcp::acceptor::reuse_address(true), code);
    if (!code) acceptor_.bind(endpoint, code);
    if (!code) acceptor_.listen(Tcp::acceptor::max_listen_connections, code);
    if (code) return Error{code.message()};
    hide_from_children(acceptor_.native_handle());
    address.port = acceptor_.local_endpoint().port();
    address.is_loopback = endpoint.address().is_loopback();
    return address;
  }

  void accept() {
    acceptor_.async_accept([this](Code code, Tcp::socket socket) {
      if (code) {  // most likely out of descriptors, until a client leaves
        pause_.expires_after(std::chrono::milliseconds(100));
        pause_.async_wait([this](Code) { accept(); });
        return;
      }
      accept();
      hide_from_children(socket.native_handle());
      start_connection(std::move(socket), context_);
    });
  }

  std::string address_;
  // A query is parallel by itself: a few at once keep the cores busy and the memory steady.
  boost::asio::thread_pool query_pool_{std::clamp(std::thread::hardware_concurrency(), 4U, 8U)};
  boost::asio::thread_pool slow_pool_{4};
  ConnectionContext context_;  // before `io_`, whose handlers own the connections
  boost::asio::io_context io_{1};
  boost::asio::signal_set signals_{io_, SIGINT, SIGTERM};
  Tcp::acceptor acceptor_{io_};
  boost::asio::steady_timer pause_{io_};
};

HttpListener::HttpListener(const Flags& flags) : state_(std::make_unique<State>(flags)) {}
HttpListener::~HttpListener() = default;

Result<ListenAddress> HttpListener::listen() { return state_->listen(); }
void HttpListener::run(RequestHandler& handler) { state_->run(handler); }
void HttpListener::stop() { state_->stop(); }
void HttpListener::wake() { state_->wake(); }

}  // namespace profscope
