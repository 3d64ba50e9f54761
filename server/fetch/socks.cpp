#include "server/fetch/socks.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "profile/base/text.h"
#include "server/fetch/url.h"

namespace profscope {
namespace {

constexpr char kSocksVersion = 5;
constexpr char kNoLogin = 0;
constexpr char kPasswordLogin = 2;
constexpr char kLoginVersion = 1;
constexpr char kConnectCommand = 1;
constexpr char kIpv4Address = 1;
constexpr char kNamedAddress = 3;

Result<std::string> with_length_byte(const std::string& text) {
  if (text.size() > UINT8_MAX) return fail("a name or password is too long for SOCKS");
  return static_cast<char>(text.size()) + text;
}

class SocksHandshake {
 public:
  explicit SocksHandshake(Channel& connection) : connection_(connection) {}

  Status log_in(const boost::urls::url& proxy) {
    TRY(connection_.send(proxy.has_userinfo()
                             ? std::string{kSocksVersion, 2, kNoLogin, kPasswordLogin}
                             : std::string{kSocksVersion, 1, kNoLogin}));
    TRY_ASSIGN(const std::string choice, take(2));
    if (choice[0] != kSocksVersion) return fail("it does not speak SOCKS 5");
    if (choice[1] == kNoLogin) return {};
    if (choice[1] != kPasswordLogin) return fail("it wants a login");
    TRY_ASSIGN(const std::string user, with_length_byte(proxy.user()));
    TRY_ASSIGN(const std::string password, with_length_byte(proxy.password()));
    TRY(connection_.send(kLoginVersion + user + password));
    TRY_ASSIGN(const std::string verdict, take(2));
    if (verdict[1] != 0) return fail("it refused the login");
    return {};
  }

  Status connect(const boost::urls::url& target) {
    TRY_ASSIGN(const std::string host, with_length_byte(target.host_address()));
    const uint64_t port = parse_uint(port_of(target)).value_or(0);
    TRY(connection_.send(std::string{kSocksVersion, kConnectCommand, 0, kNamedAddress} + host +
                         static_cast<char>(port >> 8) + static_cast<char>(port)));
    TRY_ASSIGN(const std::string reply, take(5));
    if (reply[1] != 0) return refusal(static_cast<uint8_t>(reply[1]));
    // The proxy's own address follows, less the byte just read, and then its port.
    size_t address_left = reply[3] == kIpv4Address ? 3 : 15;
    if (reply[3] == kNamedAddress) address_left = static_cast<uint8_t>(reply[4]);
    TRY(take(address_left + 2));
    return {};
  }

 private:
  static Error refusal(size_t code) {
    constexpr std::array<std::string_view, 5> kReasons = {"general failure", "not allowed",
                                                          "network unreachable", "host unreachable",
                                                          "connection refused"};
    return code <= kReasons.size() ? fail("{}", kReasons[code - 1]) : fail("error {}", code);
  }

  Result<std::string> take(size_t count) {
    while (pending_.size() < count) {
      TRY_ASSIGN(const size_t received, connection_.receive(pending_));
      if (received == 0) return fail("it closed the connection");
    }
    std::string taken = pending_.substr(0, count);
    pending_.erase(0, count);
    return taken;
  }

  Channel& connection_;
  std::string pending_;
};

}  // namespace

Status open_socks_tunnel(Channel& connection, const boost::urls::url& target,
                         const boost::urls::url& proxy) {
  SocksHandshake handshake(connection);
  Status opened = handshake.log_in(proxy);
  if (opened) opened = handshake.connect(target);
  if (!opened) return fail("SOCKS proxy: {}", opened.error().message);
  return {};
}

}  // namespace profscope
