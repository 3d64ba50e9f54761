// A client's socket, with or without TLS, whose every wait can be given up.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "profile/base/result.h"
#include "server/fetch/channel.h"

namespace profscope {

struct TlsSettings {
  bool verify = true;
  std::string authorities{};  // a file; empty for the system's
  std::string certificate{};
  std::string key{};
};

class Connection final : public Channel {
 public:
  // `keep_waiting` is asked several times a second; its error ends the operation in progress.
  explicit Connection(std::function<Status()> keep_waiting);
  ~Connection() override;

  Status connect(const std::string& host, const std::string& port);
  Status connect_unix(const std::string& path);
  // From here on everything is encrypted. The server's certificate must name `host`.
  Status start_tls(const std::string& host, const TlsSettings& settings);

  Status send(std::string_view bytes) override;
  Result<size_t> receive(std::string& buffer) override;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace profscope
