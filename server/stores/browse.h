// What a store holds: for choosing a query, and for explaining one that finds nothing.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "profile/base/result.h"
#include "server/stores/store.h"

namespace profscope {

// The type with this ID, or else this sample type, or else this text in its ID. If there is not
// exactly one, the error lists the candidates.
Result<StoredType> choose_type(std::span<const StoredType> types, std::string_view part);

// The type that the URL asks for, among those that the store has in its window.
Result<StoredType> find_type(Store& store, const StoreUrl& url);

// Says which label or value of `selector` the store does not have, and lists those that it has.
Error explain_no_data(Store& store, const Selector& selector, Window window);

// Fails, listing the labels, unless profiles of the type have this one.
Status check_label(Store& store, const std::string& type, Window window, const std::string& label);

// The types and services of the store at `address`, as text.
Result<std::string> list_store(const std::string& address, const Flags& flags,
                               const LoadObserver& observer);

// "" unless the store may not find the newest profiles that the URL asks for.
std::string note_on_delay(const StoreUrl& url);

}  // namespace profscope
