// What each kind of store is asked. A call is one request; store.h splits long windows.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "profile/base/result.h"
#include "profile/model/profile.h"
#include "server/stores/selector.h"
#include "server/stores/store_client.h"
#include "server/stores/window.h"

namespace profscope {

struct StoredType {
  std::string id;
  std::string sample_type;
  std::string unit;  // of the values in the store's replies
  // Each stored profile is a state, such as a heap, and not the work done since the one before.
  bool is_snapshot = false;
};

// The total of the profiles in one step of time that have one value of a label.
struct StoredTotal {
  std::string group;
  int64_t time = 0;  // the start of the step
  double value = 0;
};

struct TotalsRequest {
  Selector selector;
  Window window;  // both ends are multiples of `step`
  int64_t step = 0;
  std::string by{};  // the label that gives the groups, if any
};

// A selector's type is a full ID or empty. A call throws nlohmann's exceptions at JSON that has an
// unexpected shape.
class StoreProtocol {
 public:
  virtual ~StoreProtocol() = default;

  virtual Result<std::vector<StoredType>> types(Window window) = 0;
  // The values of `label`, or the names of all labels if it is empty.
  virtual Result<std::vector<std::string>> labels(const Selector& selector, Window window,
                                                  const std::string& label) = 0;
  virtual Result<std::vector<StoredTotal>> totals(const TotalsRequest& request) = 0;
  // The sum of the matching profiles as profile.proto, perhaps compressed. It may be empty.
  virtual Result<std::string> merge(const Selector& selector, Window window) = 0;
  // Corrects what this store is known to get wrong in a merged profile, and notes what it left out.
  virtual void mend(Profile& merged) const = 0;
  // `labels.type` is the name of the series, such as process_cpu.
  virtual Status push(const Selector& labels, std::string_view profile) = 0;
};

std::unique_ptr<StoreProtocol> pyroscope_protocol(const StoreClient& client);
std::unique_ptr<StoreProtocol> parca_protocol(const StoreClient& client);

}  // namespace profscope
