#include "profile/formats/otlp/layout.h"

#include <algorithm>
#include <set>
#include <string_view>

namespace profscope::otlp {
namespace {

// Calls `Status visit(sample)` on each sample, and puts its place before an error.
template <class Visit>
Status for_each_sample(const proto::Message& message, Visit visit) {
  size_t count = 0;
  for (const proto::ResourceProfiles& resource : message.resources()) {
    for (const proto::ScopeProfiles& scope : resource.scopes()) {
      for (const proto::Profile& profile : scope.profiles()) {
        for (const proto::Sample& sample : profile.samples()) {
          const Status visited = visit(sample);
          ++count;
          if (!visited) return fail("sample {} {}", count, visited.error().message);
        }
      }
    }
  }
  return {};
}

// Index 0 means none, even if the table lacks its empty first entry.
Status check_indices(Numbers indices, int table_size, std::string_view what) {
  for (const int64_t index : indices) {
    if (index < 0 || index >= std::max(table_size, 1)) {
      return fail("names {} {} of {}", what, index, table_size);
    }
  }
  return {};
}

// The attributes and links that the message refers to, in that layout.
size_t entries_in_use(const proto::Message& message, Layout layout) {
  std::set<int64_t> attributes = {0};
  std::set<int64_t> links = {0};
  const auto use = [&](const auto& indices) { attributes.insert(indices.begin(), indices.end()); };
  for (const auto& mapping : message.dictionary().mappings()) use(mapping.attributes());
  for (const auto& location : message.dictionary().locations()) use(location.attributes());
  const Status done = for_each_sample(message, [&](const proto::Sample& sample) {
    const SampleFields fields(sample, layout);
    use(fields.attributes);
    links.insert(fields.link.begin(), fields.link.end());
    return Status();
  });
  return attributes.size() + links.size();
}

bool has_renumbered_fields(const proto::Message& message) {
  return !for_each_sample(message, [](const proto::Sample& sample) {
    const bool has_none = sample.second_size() + sample.third_size() + sample.fourth_size() == 0;
    return has_none ? Status() : Error();
  });
}

}  // namespace

SampleFields::SampleFields(const proto::Sample& sample, Layout layout) {
  const bool is_old = layout == Layout::k1_9;
  values = numbers_of(is_old ? sample.second() : sample.fourth());
  attributes = numbers_of(is_old ? sample.third() : sample.second());
  link = numbers_of(is_old ? sample.fourth() : sample.third());
}

Status check_layout(const proto::Message& message, Layout layout) {
  const proto::Dictionary& dictionary = message.dictionary();
  return for_each_sample(message, [&](const proto::Sample& sample) -> Status {
    const SampleFields fields(sample, layout);
    const size_t times = sample.times_size();
    if (fields.values.empty() && times == 0) return fail("has no value and no time");
    if (!fields.values.empty() && times > 0 && fields.values.size() != times) {
      return fail("has {} values for {} times", fields.values.size(), times);
    }
    if (fields.link.size() > 1) return fail("has {} links", fields.link.size());
    TRY(check_indices(fields.link, dictionary.links_size(), "link"));
    return check_indices(fields.attributes, dictionary.attributes_size(), "attribute");
  });
}

Result<Layout> LayoutFinder::find(const proto::Message& message) {
  const Status as_old = check_layout(message, Layout::k1_9);
  const Status as_new = check_layout(message, Layout::k1_10);
  if (!as_old && !as_new) {
    return fail("it fits no layout of OTLP 1.8 or later. As 1.8 or 1.9, {}; as 1.10, {}",
                as_old.error().message, as_new.error().message);
  }
  if (!as_old || !as_new) return *(last_proven_ = as_old ? Layout::k1_9 : Layout::k1_10);
  if (!has_renumbered_fields(message)) return Layout::k1_10;
  if (last_proven_) return *last_proven_;
  // Writers put nothing into the dictionary that they do not use.
  const size_t used_as_old = entries_in_use(message, Layout::k1_9);
  const size_t used_as_new = entries_in_use(message, Layout::k1_10);
  const size_t entries = std::max(message.dictionary().attributes_size(), 1) +
                         std::max(message.dictionary().links_size(), 1);
  if ((used_as_old == entries) != (used_as_new == entries)) {
    return used_as_old == entries ? Layout::k1_9 : Layout::k1_10;
  }
  return fail(
      "its samples fit two versions of OTLP, with different values; name the one that wrote it, "
      "with -format=otlp_1.9 (also for 1.8) or -format=otlp_1.10 (also for later ones)");
}

}  // namespace profscope::otlp
