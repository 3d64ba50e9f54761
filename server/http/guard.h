// Who may ask for what. See docs/server.md.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "profile/base/result.h"
#include "server/flags.h"
#include "server/http/listener.h"
#include "server/http/message.h"

namespace profscope {

class Guard {
 public:
  Guard(const Flags& flags, const ListenAddress& address);

  // Against DNS rebinding: a page of another site that has made its name resolve to loopback.
  Status check_host(const Request& request) const;
  // For data. Another site may link to it, but not request it in the background.
  Status check_read(const Request& request) const;
  // For what changes state, or makes the server fetch something.
  Status check_change(const Request& request) const;

  bool allows_changes() const { return allows_changes_; }

 private:
  bool is_proxy(std::string_view authority) const;
  bool is_same_origin(const Request& request) const;

  std::string own_host_;
  std::vector<std::string> proxy_hosts_;
  bool is_loopback_;
  bool allows_changes_;
};

}  // namespace profscope
