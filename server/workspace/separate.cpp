#include "server/workspace/separate.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "profile/base/text.h"
#include "profile/formats/readers.h"
#include "profile/formats/saved_page.h"
#include "profile/host/files.h"
#include "server/fetch/fetch.h"
#include "server/load/folders.h"
#include "server/load/merge_sources.h"
#include "server/load/read_source.h"
#include "server/stores/store_url.h"

namespace profscope {
namespace {

bool may_separate(const Flags& flags) {
  return flags.base.empty() && flags.diff_base.empty() && !flags.snapshots;
}

// "heap" for host:6060/debug/pprof/heap?gc=1. Empty if the source is no such address, as for a file
// that is served from a folder named pprof.
std::string pprof_endpoint(const Source& source, const Flags& flags) {
  const std::string url = source.content ? "" : profile_url(source.location, flags).value_or("");
  const std::string_view path = std::string_view(url).substr(0, url.find('?'));
  const std::string_view name = base_name(path);
  const bool is_endpoint = path.ends_with(fmt::format("/pprof/{}", name)) && !contains(name, ".");
  return std::string(is_endpoint ? name : "");
}

// Sources of one kind are merged. Empty if it cannot be read. It is no upload, which comes alone.
std::string kind_of_source(const Source& source, const Flags& flags, const LoadObserver& observer) {
  if (is_store_url(source.location)) {
    const Result<StoreUrl> url = StoreUrl::parse(source.location);
    return url ? "?" + url->selector.type : "";
  }
  if (source_url(source.location)) return "/" + pprof_endpoint(source, flags);
  // A folder's first file stands for the others.
  const Result<std::vector<std::string>> paths = profiles_at(source.location);
  if (!paths || paths->empty()) return "";
  const Result<SourceProfile> read = read_source({paths->front()}, flags, observer);
  if (!read) return "";
  std::string kind = read->profile.default_sample_type + " " + read->profile.period_type.type;
  for (const SampleType& type : read->profile.sample_types) kind += " " + type.type;
  // Go's block and mutex profiles differ in nothing but the names that people give them.
  const bool is_block = kind.ends_with(" delay") && contains(base_name(source.location), "block");
  return is_block ? kind + " block" : kind;
}

// A source of no kind stays with the first, whose load then says what is wrong with it.
std::vector<LoadRequest> group_by_kind(const LoadRequest& request,
                                       const std::vector<std::string>& kinds) {
  LoadRequest blank = request;
  blank.sources.clear();
  std::vector<LoadRequest> groups = {blank};
  std::map<std::string, size_t> places;
  for (size_t index = 0; index < kinds.size(); ++index) {
    const size_t place =
        kinds[index].empty() ? 0 : places.try_emplace(kinds[index], places.size()).first->second;
    if (place == groups.size()) groups.push_back(blank);
    groups[place].sources.push_back(request.sources[index]);
  }
  if (groups.size() == 1) groups.clear();
  return groups;
}

Result<std::vector<LoadRequest>> separate_saved_page(const LoadRequest& request) {
  const Source& source = request.sources.front();
  const Flags& flags = request.flags;
  std::shared_ptr<const std::string> html = source.content;
  if (!html) {
    Result<std::string> file = read_file(source.location, flags.max_page_size);
    html = std::make_shared<const std::string>(file ? *std::move(file) : "");
  }
  std::vector<LoadRequest> parts;
  if (!is_saved_page(*html)) return parts;
  Result<std::vector<NamedPage>> pages = split_saved_page(*html, flags.limits);
  if (!pages) return fail("{}: {}", source.location, pages.error().message);
  for (NamedPage& page : *pages) {
    const Source part{page.name, std::make_shared<const std::string>(std::move(page.html))};
    parts.push_back({.sources = {part}, .flags = flags});
  }
  return parts;
}

}  // namespace

std::vector<LoadRequest> separate_by_address(const LoadRequest& request) {
  std::vector<std::string> endpoints;
  for (const Source& source : request.sources) {
    endpoints.push_back(pprof_endpoint(source, request.flags));
    if (endpoints.back().empty() || !may_separate(request.flags)) return {};
  }
  return group_by_kind(request, endpoints);
}

Result<std::vector<LoadRequest>> separate_by_content(const LoadRequest& request,
                                                     const Error& failure,
                                                     const LoadObserver& observer) {
  const auto is_spent = [](const Source& source) {
    std::error_code ignored;
    return !source.content &&
           (source.location == "-" || std::filesystem::is_other(source.location, ignored));
  };
  std::vector<std::string> kinds;
  if (!may_separate(request.flags) || std::ranges::any_of(request.sources, is_spent)) {
    return std::vector<LoadRequest>();
  }
  if (request.sources.size() == 1) return separate_saved_page(request);
  if (!failure.message.starts_with(kCannotMerge)) return std::vector<LoadRequest>();
  for (const Source& source : request.sources) {
    if (observer.cancelled()) return cancelled_error();
    kinds.push_back(kind_of_source(source, request.flags, observer));
  }
  return group_by_kind(request, kinds);
}

}  // namespace profscope
