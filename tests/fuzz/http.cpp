// What comes over the network, played from memory: no socket is opened.
#include <string>

#include "profile/base/parameters.h"
#include "server/fetch/reply.h"
#include "server/fetch/socks.h"
#include "server/fetch/url.h"
#include "server/http/guard.h"
#include "server/http/request_parser.h"
#include "tests/fuzz/targets.h"

namespace profscope {
namespace {

class RecordedPeer final : public Channel {
 public:
  RecordedPeer(std::string_view bytes, size_t piece_size) : rest_(bytes), piece_size_(piece_size) {}

  Status send(std::string_view) override { return {}; }
  Result<size_t> receive(std::string& buffer) override {
    const std::string_view piece = rest_.substr(0, piece_size_);
    buffer += piece;
    rest_.remove_prefix(piece.size());
    return piece.size();
  }

 private:
  std::string_view rest_;
  size_t piece_size_;
};

Status parse_as_reply(std::string_view bytes) {
  constexpr size_t kMaxSize = 1000;
  for (const size_t piece_size : {size_t{7}, bytes.size()}) {
    RecordedPeer server(bytes, piece_size);
    const Result<FetchedReply> reply = read_reply(server, {.max_size = kMaxSize});
    if (!reply) continue;
    if (reply->body.size() > kMaxSize) return fail("a reply is over its limit");
    describe_refusal(*reply);
  }
  RecordedPeer proxy(bytes, bytes.size());
  (void)read_reply(proxy, {.answers_connect = true});
  return {};
}

void parse_as_socks_reply(std::string_view bytes) {
  RecordedPeer proxy(bytes, 3);
  (void)open_socks_tunnel(proxy, *parse_url("http://server.invalid/"),
                          *parse_url("socks5://ann:secret@proxy.invalid"));
}

Status check_guard(const Request& request) {
  static const Flags flags{.allow_host = {"proxy.invalid,other.invalid:8443"}};
  const Guard local(flags, {.host = "localhost"});
  (void)local.check_host(request);
  if (local.check_change(request) && !local.check_read(request)) {
    return fail("a request may change what it may not read");
  }
  if (Guard(flags, {.host = "0.0.0.0", .is_loopback = false}).check_change(request)) {
    return fail("a server beyond loopback takes a change");
  }
  return {};
}

Status parse_as_request(std::string_view bytes) {
  RequestParser parser(1000);
  for (boost::beast::error_code error; !error && !bytes.empty() && !parser.is_done();) {
    bytes.remove_prefix(parser.put(boost::asio::buffer(bytes.data(), bytes.size()), error));
  }
  if (!parser.is_header_done()) return {};
  (void)Parameters::parse(parser.request.query);
  return check_guard(parser.request);
}

}  // namespace

Status fuzz_http(std::string_view bytes, std::optional<size_t>) {
  parse_as_socks_reply(bytes);
  TRY(parse_as_reply(bytes));
  return parse_as_request(bytes);
}

}  // namespace profscope
