#include "server/stores/browse.h"

#include <re2/re2.h>

#include <algorithm>
#include <vector>

#include "profile/base/text.h"
#include "server/fetch/fetch.h"

namespace profscope {
namespace {

// One on each line, as text that cannot command a terminal.
std::string indented_list(std::span<const std::string> items, size_t most = 50) {
  std::string text;
  for (std::string item : items.first(std::min(most, items.size()))) {
    std::ranges::replace_if(
        item, [](unsigned char c) { return c < ' '; }, ' ');
    text += "\n  " + item;
  }
  if (items.size() > most) text += fmt::format("\n  and {} more", items.size() - most);
  return items.empty() ? " none" : text;
}

std::vector<std::string> ids_of(std::span<const StoredType> types) {
  std::vector<std::string> ids;
  for (const StoredType& type : types) ids.push_back(type.id);
  return ids;
}

Error nothing_stored(Window window) {
  return fail("the store has no profiles {}; from= and until= choose another window",
              format_window(window));
}

Status check_matcher(Store& store, const std::string& type, Window window, const Matcher& matcher) {
  if (matcher.relation.starts_with('!') || matcher.value.empty()) return {};
  if (!matcher.label.starts_with("__")) TRY(check_label(store, type, window, matcher.label));
  TRY_ASSIGN(const std::vector<std::string> values, store.labels({type}, window, matcher.label));
  const RE2 pattern(matcher.relation == "=" ? RE2::QuoteMeta(matcher.value) : matcher.value,
                    RE2::Quiet);
  const auto matches = [&](const std::string& value) { return RE2::FullMatch(value, pattern); };
  if (values.empty() || std::ranges::any_of(values, matches)) return {};
  return fail("nothing has {}. The values of {} are:{}", matcher.text(), matcher.label,
              indented_list(values));
}

Result<std::string> describe_store(const std::string& address, const Flags& flags,
                                   const LoadObserver& observer) {
  TRY_ASSIGN(const StoreUrl url, StoreUrl::parse(address));
  Store store(url, flags, observer);
  TRY_ASSIGN(const std::vector<StoredType> types, store.types(url.window));
  if (types.empty()) return nothing_stored(url.window);
  TRY_ASSIGN(const std::vector<std::string> labels, store.labels({}, url.window));
  std::string text =
      fmt::format("Profile types {}:{}\nLabels:{}\n", format_window(url.window),
                  indented_list(ids_of(types), SIZE_MAX), indented_list(labels, SIZE_MAX));
  // Parca's agent names a program by comm, and its scraper by job.
  for (const std::string label : {"service_name", "job", "comm"}) {
    if (!std::ranges::binary_search(labels, label)) continue;
    TRY_ASSIGN(const std::vector<std::string> services, store.labels({}, url.window, label));
    text += fmt::format("Services ({}):{}\n", label, indented_list(services, SIZE_MAX));
  }
  if (const std::string delay = note_on_delay(url); !delay.empty()) text += delay + ".\n";
  return text + fmt::format("To open a profile: '{}?query=TYPE{{LABEL=\"VALUE\"}}'\n", url.address);
}

}  // namespace

Result<StoredType> choose_type(std::span<const StoredType> types, std::string_view part) {
  const auto closeness = [&](const StoredType& type) {
    return type.id == part ? 3 : type.sample_type == part ? 2 : contains(type.id, part) ? 1 : 0;
  };
  int best = 1;
  for (const StoredType& type : types) best = std::max(best, closeness(type));
  std::vector<StoredType> found;
  for (const StoredType& type : types) {
    if (closeness(type) == best) found.push_back(type);
  }
  if (found.size() == 1) return found[0];
  if (found.empty()) {
    return fail("there is no profile type {}. The types are:{}", quote(part),
                indented_list(ids_of(types)));
  }
  return fail("{}. Choose one of:{}",
              part.empty() ? "the query names no profile type"
                           : fmt::format("the profile type {} is ambiguous", quote(part)),
              indented_list(ids_of(found)));
}

Result<StoredType> find_type(Store& store, const StoreUrl& url) {
  TRY_ASSIGN(const std::vector<StoredType> types, store.types(url.window));
  if (types.empty()) return nothing_stored(url.window);
  return choose_type(types, url.selector.type);
}

Status check_label(Store& store, const std::string& type, Window window, const std::string& label) {
  TRY_ASSIGN(const std::vector<std::string> labels, store.labels({type}, window));
  if (labels.empty() || std::ranges::binary_search(labels, label)) return {};
  return fail("there is no label {}. The labels are:{}", quote(label), indented_list(labels));
}

Error explain_no_data(Store& store, const Selector& selector, Window window) {
  const std::string verdict =
      fmt::format("no profile matches {} {}", selector.text(), format_window(window));
  for (const Matcher& matcher : selector.matchers) {
    const Status known = check_matcher(store, selector.type, window, matcher);
    if (!known) return fail("{}: {}", verdict, known.error().message);
  }
  return {verdict};
}

std::string note_on_delay(const StoreUrl& url) {
  constexpr int64_t kLongestDelay = 300'000;
  const bool names_service = std::ranges::any_of(url.selector.matchers, [](const Matcher& matcher) {
    return matcher.label == "service_name" && matcher.relation == "=";
  });
  const bool is_recent = url.window.until > current_time() - kLongestDelay;
  if (url.kind != StoreUrl::Kind::kPyroscope || names_service || !is_recent) return "";
  return R"(Pyroscope may miss the last few minutes unless a query has service_name="NAME")";
}

Result<std::string> list_store(const std::string& address, const Flags& flags,
                               const LoadObserver& observer) {
  Result<std::string> text = describe_store(address, flags, observer);
  if (!text) return fail("{}: {}", without_credentials(address), text.error().message);
  return text;
}

}  // namespace profscope
