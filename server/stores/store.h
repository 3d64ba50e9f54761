// A Pyroscope or a Parca. A window that is longer than the store allows is asked for in pieces.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "profile/base/result.h"
#include "server/flags.h"
#include "server/load_observer.h"
#include "server/stores/protocol.h"
#include "server/stores/store_client.h"
#include "server/stores/store_url.h"

namespace profscope {

struct StoredTotals {
  Window window;  // the one that was asked for, widened to whole steps
  int64_t step = 0;
  std::vector<StoredTotal> points{};
};

struct MergeWanted {
  Selector selector;
  Window window;
};

// A selector's type is a full ID or empty. Errors do not name the store.
class Store {
 public:
  // `flags` and `observer` must outlive it.
  Store(const StoreUrl& url, const Flags& flags, const LoadObserver& observer);
  Store(const Store&) = delete;

  const StoreProtocol& protocol() const { return *protocol_; }

  // In the order of their IDs.
  Result<std::vector<StoredType>> types(Window window);
  // The values of `label`, or the names of the labels if it is empty; sorted.
  Result<std::vector<std::string>> labels(const Selector& selector, Window window,
                                          const std::string& label = "");
  // In steps of a round length, of which the window has `least_steps` or more.
  Result<StoredTotals> totals(const Selector& selector, Window window, int64_t least_steps,
                              const std::string& by = "");
  // For each of `wanted`, the profiles that add up to it, as StoreProtocol::merge returns them.
  Result<std::vector<std::vector<std::string>>> merges(std::span<const MergeWanted> wanted);
  Status push(const Selector& labels, std::string_view profile);

  // Fails if so many requests are more than -max_store_requests allows.
  Status check_request_count(int64_t count) const;

 private:
  // Calls `ask(index, piece)` for pieces that cover each of `windows`, a few at once, and returns
  // the answers for each window. A piece's length is a multiple of `step`.
  template <class Answer>
  Result<std::vector<std::vector<Answer>>> ask_in_pieces(
      std::span<const Window> windows, int64_t step,
      const std::function<Result<Answer>(size_t, Window)>& ask);
  template <class Item>
  Result<std::vector<Item>> collect(Window window, int64_t step,
                                    const std::function<Result<std::vector<Item>>(Window)>& ask);
  Status run_requests(size_t count, const std::function<Status(size_t)>& request) const;

  const Flags& flags_;
  const LoadObserver& observer_;
  std::string activity_;
  StoreClient client_;
  std::unique_ptr<StoreProtocol> protocol_;
  int64_t longest_window_ = INT64_MAX / 2;  // until a refusal has named the store's limit
};

}  // namespace profscope
