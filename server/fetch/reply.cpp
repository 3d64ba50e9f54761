#include "server/fetch/reply.h"

#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/http/error.hpp>
#include <boost/beast/http/parser.hpp>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "profile/base/limits.h"
#include "profile/base/text.h"
#include "profile/formats/compression.h"
#include "profile/formats/input.h"

namespace profscope {
namespace {

namespace beast = boost::beast;

// Beast's string_body would allocate whatever Content-Length claims.
struct GrowingBody {
  using value_type = std::string;
  struct reader {
    template <class Header>
    reader(Header&, std::string& body) : text(body) {}
    void init(const boost::optional<uint64_t>&, beast::error_code& error) { error = {}; }
    void finish(beast::error_code& error) { error = {}; }
    template <class Buffers>
    size_t put(const Buffers& buffers, beast::error_code& error) {
      error = {};
      text += beast::buffers_to_string(buffers);
      return beast::buffer_bytes(buffers);
    }
    std::string& text;
  };
};

using ReplyParser = beast::http::response_parser<GrowingBody>;

constexpr uint32_t kMaxReplyHeaderSize = 256 << 10;

Error reply_over_limit(const ReplyOptions& options) {
  return over_limit("the reply", "max_input_size", options.max_size);
}

Status end_reply(ReplyParser& parser) {
  if (!parser.got_some()) return fail("the server closed the connection without a reply");
  beast::error_code error = beast::http::error::partial_message;
  if (parser.is_header_done()) parser.put_eof(error);
  if (error) return fail("the reply is cut off after {} bytes", parser.get().body().size());
  return {};
}

// Some servers end the status line at the code. Beast demands the space before the absent reason.
void mend_status_line(std::string& pending) {
  constexpr size_t kCodeEnd = std::string_view("HTTP/1.1 200").size();
  if (pending.starts_with("HTTP/") && pending.size() > kCodeEnd && pending[kCodeEnd] == '\r') {
    pending.insert(kCodeEnd, " ");
  }
}

// `pending` is what has been received and not yet parsed.
Status parse_message(Channel& connection, std::string& pending, ReplyParser& parser,
                     const ReplyOptions& options) {
  parser.header_limit(kMaxReplyHeaderSize);
  parser.body_limit(static_cast<uint64_t>(options.max_size));
  parser.skip(options.answers_connect);
  parser.eager(true);
  while (true) {
    beast::error_code error;
    if (!parser.is_header_done()) mend_status_line(pending);
    if (!pending.empty()) pending.erase(0, parser.put(boost::asio::buffer(pending), error));
    if (error == beast::http::error::body_limit) return reply_over_limit(options);
    if ((error && error != beast::http::error::need_more) || pending.size() > kMaxReplyHeaderSize) {
      return fail("the reply is not HTTP ({}): {}", error.message(), quote(pending));
    }
    if (parser.is_done()) return {};
    if (parser.is_header_done()) {
      const auto received = static_cast<double>(parser.get().body().size());
      const auto length = parser.content_length();
      options.on_body(length ? received / static_cast<double>(*length) : -1);
    }
    TRY_ASSIGN(const size_t count, connection.receive(pending));
    if (count == 0) return end_reply(parser);
  }
}

Result<std::string> decode_content(std::string body, const ReplyOptions& options) {
  const Decoder decoder = find_decompressor(body);
  if (decoder == nullptr) return body;
  const std::unique_ptr<ByteSource> source = decoder(memory_source(body));
  std::string decoded;
  std::string piece(256 << 10, '\0');
  while (true) {
    TRY_ASSIGN(const size_t count, source->read(piece.data(), piece.size()));
    if (count == 0) return decoded;
    decoded.append(piece, 0, count);
    if (static_cast<int64_t>(decoded.size()) > options.max_size) return reply_over_limit(options);
  }
}

std::string without_markup(std::string_view html) {
  std::string text;
  bool in_tag = false;
  for (const char c : html) {
    in_tag |= c == '<';
    text += in_tag ? ' ' : c;
    in_tag &= c != '>';
  }
  return text;
}

}  // namespace

Result<FetchedReply> read_reply(Channel& connection, const ReplyOptions& options) {
  std::string pending;
  std::optional<ReplyParser> parser;
  do {
    TRY(parse_message(connection, pending, parser.emplace(), options));
  } while (parser->get().result_int() / 100 == 1);

  auto& message = parser->get();
  FetchedReply reply{static_cast<int>(message.result_int()), std::string(message.reason()),
                     std::string(message["Location"]), std::move(message.body()),
                     std::string(message["Retry-After"])};
  if (!message["Content-Encoding"].empty() && !(options.keeps_compressed && reply.is_success())) {
    TRY_ASSIGN(reply.body, decode_content(std::move(reply.body), options));
  }
  return reply;
}

std::string describe_refusal(const FetchedReply& reply) {
  constexpr size_t kMaxQuoted = 500;
  const std::string_view body = trim(reply.body).substr(0, 64 << 10);
  const std::string text = body.starts_with('<') ? without_markup(body) : std::string(body);
  std::string described = fmt::format("{} {}", reply.status, reply.reason);
  std::string_view separator = ": ";
  // Whole words only, so that a secret that the server echoes is still recognized afterwards.
  for (const std::string_view word : split_fields(text)) {
    if (described.size() + word.size() > kMaxQuoted) return described + " ...";
    described += fmt::format("{}{}", std::exchange(separator, " "), word);
  }
  return described;
}

}  // namespace profscope
