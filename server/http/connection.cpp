#include "server/http/connection.h"

#include <fmt/core.h>

#include <array>
#include <atomic>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/status.hpp>
#include <chrono>
#include <exception>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <utility>

#include "profile/base/limits.h"
#include "profile/base/text.h"
#include "profile/host/memory.h"
#include "server/http/request_parser.h"

namespace profscope {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using boost::system::error_code;

constexpr std::chrono::seconds kStallTime{60};  // for a request's head, or any progress after it
constexpr std::chrono::seconds kLingerTime{2};
constexpr std::chrono::seconds kRetryTime{1};
constexpr size_t kReadSize = 64 << 10;

std::string response_head(const Response& response, bool keep_alive) {
  const std::string_view reason = http::obsolete_reason(http::int_to_status(response.status));
  std::string head = fmt::format("HTTP/1.1 {} {}\r\n", response.status, reason);
  for (const auto& [name, value] : response.headers) head += name + ": " + value + "\r\n";
  if (response.status != 304) head += fmt::format("Content-Length: {}\r\n", response.body.size());
  return head + (keep_alive ? "Connection: keep-alive\r\n\r\n" : "Connection: close\r\n\r\n");
}

Response failure_response(const std::exception& exception) {
  return error_response(500, fmt::format("the request failed: {}", cause_of(exception)));
}

Answer answer_from(RequestHandler& handler, Request& request) try {
  return handler.answer(request);
} catch (const std::exception& exception) {
  return failure_response(exception);
}

Response run_job(const Job& job, const std::atomic<bool>& client_left) try {
  return client_left ? Response{} : job.run(client_left);
} catch (const std::exception& exception) {
  return failure_response(exception);
}

class Connection final : public OpenConnection, public std::enable_shared_from_this<Connection> {
 public:
  Connection(asio::ip::tcp::socket socket, ConnectionContext& context)
      : context_(context), socket_(std::move(socket)), timer_(socket_.get_executor()) {}
  ~Connection() override { context_.open.erase(this); }

  void start() {
    error_code ignored;
    socket_.set_option(asio::ip::tcp::no_delay(true), ignored);
    socket_.non_blocking(true, ignored);
    if (std::cmp_greater_equal(context_.open.size(), context_.max_connections)) {
      refuse_over(503, "the number of connections", {context_.max_connections, "max_connections"});
      return;
    }
    context_.open.insert(this);
    read_head();
  }

  void retry_if_waiting() override {
    if (phase_ == Phase::kWaiting) ask_handler();
  }

  void close() override {
    client_left_ = true;
    phase_ = Phase::kClosed;
    error_code ignored;
    socket_.close(ignored);
    timer_.cancel();
  }

 private:
  enum class Phase : uint8_t { kReading, kWaiting, kWorking, kWriting, kClosed };

  // A completion handler that keeps the connection alive until it has run.
  auto then(void (Connection::*step)(error_code, size_t)) {
    return [self = shared_from_this(), step](error_code code, size_t size = 0) {
      if (self->phase_ != Phase::kClosed) ((*self).*step)(code, size);
    };
  }

  void set_timer(std::chrono::seconds time) {
    timer_.expires_after(time);
    timer_.async_wait(then(&Connection::on_timer));
  }

  void on_timer(error_code code, size_t) {
    // A timer that had already fired when it was set again still calls back without an error.
    if (code || timer_.expiry() > std::chrono::steady_clock::now()) return;
    if (phase_ == Phase::kWaiting) return ask_handler();
    if (phase_ != Phase::kWorking) close();
  }

  void read_head() {
    phase_ = Phase::kReading;
    limit_ = {context_.max_request_size, "max_request_size"};
    parser_.emplace(context_.max_request_size);
    set_timer(kStallTime);
    http::async_read_header(socket_, input_, *parser_, then(&Connection::on_head));
  }

  void on_head(error_code code, size_t) {
    if (code) return on_read_error(code);
    auto admission = context_.handler->admit(parser_->request);
    if (auto* refusal = std::get_if<Response>(&admission)) return send(std::move(*refusal));
    limit_ = std::get<BodyLimit>(admission);
    if (std::cmp_greater(parser_->content_length().value_or(0), limit_.size)) {
      return on_read_error(http::error::body_limit);
    }
    parser_->body_limit(limit_.size);
    if (to_lower(parser_->request.header("expect")) == "100-continue") {
      write_now("HTTP/1.1 100 Continue\r\n\r\n");
    }
    read_body({}, 0);
  }

  void read_body(error_code code, size_t) {
    if (code) return on_read_error(code);
    if (parser_->is_done()) {
      watch_client();
      return ask_handler();
    }
    input_.reserve(kReadSize);
    set_timer(kStallTime);
    http::async_read_some(socket_, input_, *parser_, then(&Connection::read_body));
  }

  void on_read_error(error_code code) {
    if (code == http::error::header_limit || code == http::error::buffer_overflow) {
      return refuse_over(431, "the request", {context_.max_request_size, "max_request_size"});
    }
    if (code == http::error::body_limit) return refuse_over(413, "the request's body", limit_);
    if (code == http::error::bad_alloc) return send(failure_response(std::bad_alloc()));
    const bool is_syntax = code.category() == error_code(http::error::bad_method).category();
    if (!is_syntax || code == http::error::end_of_stream) return close();
    send(error_response(400, "malformed request: " + code.message()));
  }

  void refuse_over(int status, std::string_view what, BodyLimit limit) {
    send(error_response(status, over_limit(what, limit.flag, limit.size).message));
  }

  void ask_handler() {
    Answer answer = answer_from(*context_.handler, parser_->request);
    if (auto* response = std::get_if<Response>(&answer)) return send(std::move(*response));
    if (auto* job = std::get_if<Job>(&answer)) return start_job(std::move(*job));
    phase_ = Phase::kWaiting;
    set_timer(kRetryTime);
  }

  void start_job(Job job) {
    phase_ = Phase::kWorking;
    asio::thread_pool& pool = job.is_slow ? *context_.slow_pool : *context_.query_pool;
    asio::post(pool, [self = shared_from_this(), io = socket_.get_executor(),
                      job = std::move(job)]() mutable {
      Response response = run_job(job, self->client_left_);
      // Moving `self` leaves the connection to be destroyed on the I/O thread.
      asio::post(io, [owner = std::move(self), response = std::move(response)]() mutable {
        if (owner->phase_ != Phase::kClosed) owner->send(std::move(response));
      });
    });
  }

  bool is_answering() const { return phase_ == Phase::kWaiting || phase_ == Phase::kWorking; }

  void watch_client() {
    socket_.async_wait(asio::socket_base::wait_read, then(&Connection::on_client_event));
  }

  // A client that has left looks just like one that has only closed its sending side, until it is
  // sent something. So it gets the first byte of its reply early, and one that has left resets.
  void on_client_event(error_code code, size_t) {
    if (code || !is_answering()) return;
    char next = 0;
    socket_.receive(asio::buffer(&next, 1), asio::socket_base::message_peek, code);
    if (!code) return;  // its next request
    if (code == asio::error::would_block) return watch_client();
    if (code != asio::error::eof) return close();
    if (sent_ == 0) sent_ = write_now("H");
    socket_.async_wait(asio::socket_base::wait_error, then(&Connection::on_client_reset));
  }

  void on_client_reset(error_code code, size_t) {
    if (!code) close();
  }

  size_t write_now(std::string_view bytes) {
    error_code ignored;  // the next read or write meets it again
    return socket_.write_some(asio::buffer(bytes), ignored);
  }

  void send(Response response) {
    phase_ = Phase::kWriting;
    error_code ignored;
    socket_.cancel(ignored);  // ends watch_client
    keep_alive_ = parser_ && parser_->is_done() && parser_->keep_alive();
    head_ = response_head(response, keep_alive_);
    if (!parser_ || parser_->request.method != "HEAD") body_ = std::move(response.body);
    parser_.reset();
    write_more({}, 0);
  }

  void write_more(error_code code, size_t written) {
    if (code) return close();
    sent_ += written;
    if (sent_ == head_.size() + body_.size()) return finish_reply();
    const size_t into_body = sent_ > head_.size() ? sent_ - head_.size() : 0;
    const std::array<asio::const_buffer, 2> rest = {asio::buffer(head_) + sent_,
                                                    asio::buffer(body_) + into_body};
    set_timer(kStallTime);
    socket_.async_write_some(rest, then(&Connection::write_more));
  }

  void finish_reply() {
    sent_ = 0;
    std::string().swap(body_);
    if (keep_alive_) return read_head();
    // Closing with input unread would reset the connection, and the client might lose the reply.
    error_code ignored;
    socket_.shutdown(asio::socket_base::shutdown_send, ignored);
    input_.clear();
    set_timer(kLingerTime);
    discard_input({}, 0);
  }

  void discard_input(error_code code, size_t) {
    if (code) return close();
    socket_.async_read_some(input_.prepare(kReadSize), then(&Connection::discard_input));
  }

  ConnectionContext& context_;
  asio::ip::tcp::socket socket_;
  asio::steady_timer timer_;
  Phase phase_ = Phase::kReading;
  std::atomic<bool> client_left_ = false;

  // Bounded, since the parser has no limit of its own on a chunk's header.
  boost::beast::flat_buffer input_{static_cast<size_t>(context_.max_request_size) + kReadSize};
  std::optional<RequestParser> parser_;
  BodyLimit limit_;

  std::string head_;
  std::string body_;
  size_t sent_ = 0;
  bool keep_alive_ = false;
};

}  // namespace

void start_connection(boost::asio::ip::tcp::socket socket, ConnectionContext& context) {
  std::make_shared<Connection>(std::move(socket), context)->start();
}

}  // namespace profscope
