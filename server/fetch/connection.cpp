#include "server/fetch/connection.h"

#include <fcntl.h>
#include <sys/un.h>

#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/write.hpp>
#include <optional>
#include <utility>

#include "profile/host/files.h"
#include "server/fetch/event_loop.h"

namespace profscope {
namespace {

namespace asio = boost::asio;
using AnyProtocol = asio::generic::stream_protocol;
using Resolver = asio::ip::tcp::resolver;
using SocketError = boost::system::error_code;

Error socket_failure(std::string_view subject, const SocketError& error) {
  if (error.category() == boost::system::system_category()) {
    return system_failure(subject, error.value());
  }
  return fail("{}: {}", subject, error.message());
}

// Read once: parsing the system's bundle takes longer than a handshake.
X509_STORE* system_authorities() {
  static X509_STORE* const store = [] {
    X509_STORE* loaded = X509_STORE_new();
    X509_STORE_set_default_paths(loaded);
    return loaded;
  }();
  return store;
}

Status configure_tls(asio::ssl::context& context, const TlsSettings& settings) {
  SocketError error;
  const auto refuse = [&](std::string_view flag, const std::string& path) {
    const Result<std::string> readable = read_file(path);
    return readable ? fail("-{}: {}: not usable as PEM: {}", flag, path, error.message())
                    : fail("-{}: {}", flag, readable.error().message);
  };
  context.set_verify_mode(settings.verify ? asio::ssl::verify_peer : asio::ssl::verify_none);
  if (!settings.authorities.empty()) {
    if (context.load_verify_file(settings.authorities, error)) {
      return refuse("tls_ca", settings.authorities);
    }
    // Any certificate in the file is an anchor, as in Go and curl, and not only a root.
    X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context.native_handle()),
                                X509_V_FLAG_PARTIAL_CHAIN);
  } else if (settings.verify) {
    SSL_CTX_set1_cert_store(context.native_handle(), system_authorities());
  }
  if (settings.certificate.empty()) return {};
  if (context.use_certificate_chain_file(settings.certificate, error)) {
    return refuse("tls_cert", settings.certificate);
  }
  if (context.use_private_key_file(settings.key, asio::ssl::context::pem, error)) {
    return refuse("tls_key", settings.key);
  }
  return {};
}

// Whether the session will now accept only a certificate for `host`.
bool expect_host(SSL* session, std::string host) {
  if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session), host.c_str()) == 1) return true;
  return SSL_ctrl(session, SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name, host.data()) ==
             1 &&
         SSL_set1_host(session, host.c_str()) == 1;
}

}  // namespace

struct Connection::State {
  struct Outcome {
    SocketError error;
    size_t size = 0;
  };

  // The handler for the operation that `wait` waits for.
  auto on_done() {
    return [this](const SocketError& error, size_t size = 0) {
      outcome = {error, size};
      is_done = true;
    };
  }

  Result<Outcome> wait() {
    // The loop outlives this connection, so an operation that is given up must end here, while its
    // buffers still exist.
    const auto end_operation = [](State* state) {
      SocketError ignored;
      if (!state->is_done) {
        state->resolver.cancel();
        state->socket.close(ignored);
      }
      while (!state->is_done) state->loop->wait_briefly(state->is_done);
      state->is_done = false;
    };
    const std::unique_ptr<State, decltype(end_operation)> on_return(this, end_operation);
    while (!is_done) {
      TRY(keep_waiting());
      loop->wait_briefly(is_done);
    }
    return outcome;
  }

  Result<Outcome> connect_to(const AnyProtocol::endpoint& endpoint) {
    SocketError ignored;
    socket.close(ignored);
    socket.async_connect(endpoint, on_done());
    fcntl(socket.native_handle(), F_SETFD, FD_CLOEXEC);  // or a browser would keep it open
    return wait();
  }

  std::function<Status()> keep_waiting;
  std::shared_ptr<EventLoop> loop = EventLoop::of_this_thread();
  Resolver resolver{loop->io()};
  AnyProtocol::socket socket{loop->io()};
  std::optional<asio::ssl::context> tls_context{};
  std::optional<asio::ssl::stream<AnyProtocol::socket&>> tls{};
  bool is_done = false;
  Outcome outcome{};
};

Connection::Connection(std::function<Status()> keep_waiting) : state_(std::make_unique<State>()) {
  state_->keep_waiting = std::move(keep_waiting);
}

Connection::~Connection() = default;

Status Connection::connect(const std::string& host, const std::string& port) {
  Resolver::results_type addresses;
  state_->resolver.async_resolve(host, port, Resolver::numeric_service,
                                 [&](const SocketError& error, Resolver::results_type found) {
                                   addresses = std::move(found);
                                   state_->on_done()(error);
                                 });
  TRY_ASSIGN(State::Outcome last, state_->wait());
  if (last.error) return socket_failure("cannot find " + host, last.error);
  for (const auto& address : addresses) {
    TRY_ASSIGN(last, state_->connect_to(address.endpoint()));
    if (!last.error) return {};
  }
  return socket_failure(fmt::format("cannot connect to {} port {}", host, port), last.error);
}

Status Connection::connect_unix(const std::string& path) {
  if (path.size() >= sizeof(sockaddr_un::sun_path)) return fail("{}: too long for a socket", path);
  TRY_ASSIGN(const State::Outcome done,
             state_->connect_to(asio::local::stream_protocol::endpoint(path)));
  if (done.error) return socket_failure("cannot connect to " + path, done.error);
  return {};
}

Status Connection::start_tls(const std::string& host, const TlsSettings& settings) {
  TRY(configure_tls(state_->tls_context.emplace(asio::ssl::context::tls_client), settings));
  auto& tls = state_->tls.emplace(state_->socket, *state_->tls_context);
  if (!expect_host(tls.native_handle(), host)) return fail("{} cannot be a TLS host name", host);
  tls.async_handshake(asio::ssl::stream_base::client, state_->on_done());
  TRY_ASSIGN(const State::Outcome done, state_->wait());
  if (!done.error) return {};
  const long verdict = SSL_get_verify_result(tls.native_handle());
  if (!settings.verify || verdict == X509_V_OK) {
    return socket_failure("the TLS handshake failed", done.error);
  }
  return fail("the TLS certificate of {} is not trusted: {}; see -tls_ca and https+insecure://",
              host, X509_verify_cert_error_string(verdict));
}

Status Connection::send(std::string_view bytes) {
  if (state_->tls) {
    asio::async_write(*state_->tls, asio::buffer(bytes), state_->on_done());
  } else {
    asio::async_write(state_->socket, asio::buffer(bytes), state_->on_done());
  }
  TRY_ASSIGN(const State::Outcome done, state_->wait());
  if (done.error) return socket_failure("cannot send the request", done.error);
  return {};
}

Result<size_t> Connection::receive(std::string& buffer) {
  constexpr size_t kPieceSize = 64 << 10;
  const size_t before = buffer.size();
  buffer.resize(before + kPieceSize);
  const asio::mutable_buffer room(buffer.data() + before, kPieceSize);
  if (state_->tls) {
    state_->tls->async_read_some(room, state_->on_done());
  } else {
    state_->socket.async_read_some(room, state_->on_done());
  }
  TRY_ASSIGN(const State::Outcome done, state_->wait());
  buffer.resize(before + done.size);
  const bool ended =
      done.error == asio::error::eof || done.error == asio::ssl::error::stream_truncated;
  if (done.error && !ended) return socket_failure("cannot read the reply", done.error);
  return done.size;
}

}  // namespace profscope
