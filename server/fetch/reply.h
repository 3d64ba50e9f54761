// An HTTP reply, read from a connection.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "profile/base/result.h"
#include "server/fetch/channel.h"

namespace profscope {

struct FetchedReply {
  int status = 0;
  std::string reason{};
  std::string location{};
  std::string body{};  // with the transfer and content encodings undone
  std::string retry_after{};

  bool is_success() const { return status / 100 == 2; }
};

struct ReplyOptions {
  int64_t max_size = INT64_MAX;
  bool keeps_compressed = false;  // the content encoding of a success is not undone
  bool answers_connect = false;   // a success then has no body: the tunnel follows
  // `fraction` of the body has come; negative if its length is unknown.
  std::function<void(double fraction)> on_body = [](double) {};
};

Result<FetchedReply> read_reply(Channel& connection, const ReplyOptions& options);

// "404 Not Found: " and the start of what the server said, without any markup.
std::string describe_refusal(const FetchedReply& reply);

}  // namespace profscope
