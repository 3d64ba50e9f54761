// HTTP requests to one store, with its credentials and with retries.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "profile/base/result.h"
#include "server/flags.h"
#include "server/load_observer.h"
#include "server/stores/store_url.h"

namespace profscope {

struct StoreRequest {
  std::string path;  // after the prefix
  std::optional<std::string> body{};
  std::string_view content_type = "application/json";
  // A write is sent again only after a 429, which says that nothing was stored.
  bool is_write = false;
  bool keeps_compressed = false;
};

class StoreClient {
 public:
  // `flags` must outlive it.
  StoreClient(const StoreUrl& url, const Flags& flags, const LoadObserver& observer);

  // The body of a success. A refusal is "server response: 401 Unauthorized: " and the store's text.
  Result<std::string> send(const StoreRequest& request) const;

 private:
  std::string base_;
  std::string tenant_;
  const Flags& flags_;
  LoadObserver quiet_;  // the caller shows the progress of all its requests together
};

}  // namespace profscope
