// SOCKS 5 (RFC 1928 and 1929), as `ssh -D` offers it.
#pragma once

#include <boost/url/url.hpp>

#include "profile/base/result.h"
#include "server/fetch/channel.h"

namespace profscope {

// Asks the proxy at the other end for a connection to the host of `target`, which it resolves.
Status open_socks_tunnel(Channel& connection, const boost::urls::url& target,
                         const boost::urls::url& proxy);

}  // namespace profscope
