// pyroscope://HOST:PORT/PREFIX?query=...&from=...; docs/stores.md gives the parameters.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "profile/base/result.h"
#include "server/stores/selector.h"
#include "server/stores/window.h"

namespace profscope {

struct StoreUrl {
  enum class Kind : uint8_t { kPyroscope, kParca };

  Kind kind = Kind::kPyroscope;
  std::string address{};  // up to the parameters, without credentials
  std::string http{};     // the same as an HTTP URL, with credentials and no final slash
  std::string tenant{};
  bool has_query = false;
  Selector selector{};
  std::string from{};  // as they were written; `window` is what they mean
  std::string until{};
  Window window{};
  std::string by{};
  int64_t step = 0;

  static Result<StoreUrl> parse(std::string_view text, int64_t now = current_time());

  // For headers: cpu{service_name="shop"} from now-1h
  std::string title() const;
};

bool is_store_url(std::string_view text);

// Whether it is a store's URL that asks for no profile.
bool is_store_address(std::string_view text);

// Fails for a store's URL whose parts do not follow each other, as those of a trend must.
Status check_store_history(std::string_view text);

}  // namespace profscope
