#include "server/stores/store.h"

#include <re2/re2.h>

#include <algorithm>
#include <atomic>
#include <iterator>
#include <mutex>
#include <optional>
#include <utility>

#include "profile/base/limits.h"
#include "server/fetch/concurrency.h"
#include "server/stores/json_reply.h"

namespace profscope {
namespace {

// Each request keeps many of the store's own workers busy.
constexpr size_t kRequestsAtOnce = 8;

// The longest window that the store allows, if that is why it refused. Only Pyroscope has one.
std::optional<int64_t> window_limit_in(const Error& refusal) {
  static const RE2 limit(R"(max_query_length, actual: [^,]*, limit: (\w+))");
  std::string length;
  return RE2::PartialMatch(refusal.message, limit, &length) ? parse_length(length) : std::nullopt;
}

int64_t round_step(Window window, int64_t least_steps) {
  int64_t step = 1000;
  for (const int64_t seconds : {5, 15, 30, 60, 120, 300, 600, 1800, 3600, 10800, 21600, 86400}) {
    if (seconds * 1000 * least_steps <= window.length()) step = seconds * 1000;
  }
  return step;
}

Status catching_json_errors(const std::function<Status()>& request) try {
  return request();
} catch (const Json::exception& exception) {
  return fail("unexpected JSON: {}", exception.what());
}

template <class Item, class Key>
void sort_uniquely(std::vector<Item>& items, Key key) {
  std::ranges::sort(items, {}, key);
  const auto same = [&](const Item& a, const Item& b) {
    return std::invoke(key, a) == std::invoke(key, b);
  };
  items.erase(std::unique(items.begin(), items.end(), same), items.end());
}

}  // namespace

Store::Store(const StoreUrl& url, const Flags& flags, const LoadObserver& observer)
    : flags_(flags),
      observer_(observer),
      activity_("Querying " + url.address),
      client_(url, flags, observer),
      protocol_(url.kind == StoreUrl::Kind::kParca ? parca_protocol(client_)
                                                   : pyroscope_protocol(client_)) {}

Status Store::check_request_count(int64_t count) const {
  if (count <= flags_.max_store_requests) return {};
  return over_limit(fmt::format("a query of {} requests", count), "max_store_requests",
                    flags_.max_store_requests);
}

// The first failure is the result, and keeps further requests from starting.
Status Store::run_requests(size_t count, const std::function<Status(size_t)>& request) const {
  std::mutex mutex;
  Status outcome;
  double finished = 0;
  observer_.progress(activity_, count > 1 ? 0 : -1);
  run_concurrently(count, kRequestsAtOnce, [&](size_t index) {
    if (const std::lock_guard lock(mutex); !outcome) return;
    const Status status = catching_json_errors([&] { return request(index); });
    const std::lock_guard lock(mutex);
    if (outcome) outcome = status;
    if (count > 1) observer_.progress(activity_, ++finished / static_cast<double>(count));
  });
  return outcome;
}

template <class Answer>
Result<std::vector<std::vector<Answer>>> Store::ask_in_pieces(
    std::span<const Window> windows, int64_t step,
    const std::function<Result<Answer>(size_t, Window)>& ask) {
  struct Piece {
    size_t index;
    size_t place;
    Window window;
  };
  const int64_t length = std::max(step, longest_window_ / step * step);
  int64_t count = 0;
  for (const Window& window : windows) {
    if (window.length() <= 0) return fail("the window {} is empty", format_window(window));
    count += count_cuts(window, length);
  }
  TRY(check_request_count(count));

  std::vector<Piece> pieces;
  std::vector<std::vector<Answer>> answers(windows.size());
  for (size_t index = 0; index < windows.size(); ++index) {
    for (const Window& window : cut_window(windows[index], length)) {
      pieces.push_back({index, answers[index].size(), window});
      answers[index].emplace_back();
    }
  }
  const Status asked = run_requests(pieces.size(), [&](size_t at) -> Status {
    const Piece& piece = pieces[at];
    TRY_ASSIGN(answers[piece.index][piece.place], ask(piece.index, piece.window));
    return {};
  });
  if (asked) return answers;
  const std::optional<int64_t> limit = window_limit_in(asked.error());
  if (!limit || *limit > longest_window_ / 2) return asked.error();
  longest_window_ = *limit;
  return ask_in_pieces(windows, step, ask);
}

template <class Item>
Result<std::vector<Item>> Store::collect(
    Window window, int64_t step, const std::function<Result<std::vector<Item>>(Window)>& ask) {
  TRY_ASSIGN(auto answers,
             ask_in_pieces<std::vector<Item>>({&window, 1}, step,
                                              [&](size_t, Window piece) { return ask(piece); }));
  std::vector<Item> all;
  for (std::vector<Item>& items : answers[0]) std::ranges::move(items, std::back_inserter(all));
  return all;
}

Result<std::vector<StoredType>> Store::types(Window window) {
  TRY_ASSIGN(std::vector<StoredType> types,
             collect<StoredType>(window, 1, [&](Window piece) { return protocol_->types(piece); }));
  sort_uniquely(types, &StoredType::id);
  return types;
}

Result<std::vector<std::string>> Store::labels(const Selector& selector, Window window,
                                               const std::string& label) {
  const auto ask = [&](Window piece) { return protocol_->labels(selector, piece, label); };
  TRY_ASSIGN(std::vector<std::string> found, collect<std::string>(window, 1, ask));
  if (label.empty()) {
    std::erase_if(found, [](const std::string& name) { return name.starts_with("__"); });
  }
  sort_uniquely(found, std::identity());
  return found;
}

Result<StoredTotals> Store::totals(const Selector& selector, Window window, int64_t least_steps,
                                   const std::string& by) {
  const int64_t step = round_step(window, least_steps);
  StoredTotals totals{{window.from / step * step, (window.until + step - 1) / step * step}, step};
  const auto ask = [&](Window piece) { return protocol_->totals({selector, piece, step, by}); };
  TRY_ASSIGN(totals.points, collect<StoredTotal>(totals.window, step, ask));
  std::erase_if(totals.points, [&](const StoredTotal& point) {
    return point.time < totals.window.from || point.time >= totals.window.until;
  });
  return totals;
}

Result<std::vector<std::vector<std::string>>> Store::merges(std::span<const MergeWanted> wanted) {
  std::vector<Window> windows;
  for (const MergeWanted& one : wanted) windows.push_back(one.window);
  const int64_t limit = flags_.limits.max_input_size;
  std::atomic<int64_t> size = 0;
  return ask_in_pieces<std::string>(windows, 1, [&](size_t index, Window piece) {
    Result<std::string> reply = protocol_->merge(wanted[index].selector, piece);
    if (reply && (size += std::ssize(*reply)) > limit) {
      reply = over_limit("the size of the replies", "max_input_size", limit);
    }
    return reply;
  });
}

Status Store::push(const Selector& labels, std::string_view profile) {
  return catching_json_errors([&] { return protocol_->push(labels, profile); });
}

}  // namespace profscope
