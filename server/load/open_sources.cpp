#include "server/load/open_sources.h"

#include <optional>
#include <utility>

#include "profile/base/text.h"
#include "server/fetch/fetch.h"
#include "server/load/folders.h"
#include "server/load/store_source.h"
#include "server/load/url_source.h"

namespace profscope {
namespace {

// A file, standard input or an upload.
class LocalSource final : public ProfileSource {
 public:
  explicit LocalSource(Source source) : source_(std::move(source)) {}

  std::string name() const override { return source_.location; }
  // A profile out of a saved page keeps its name, such as cpu{service_name="prod/shop"}.
  std::string title() const override {
    return source_.content ? name() : std::string(base_name(name_in_messages(source_)));
  }
  Result<SourceProfile> read(const Flags& flags, const LoadObserver& observer) override {
    return read_source(source_, flags, observer);
  }
  std::string_view path() const override {
    return source_.content ? std::string_view() : source_.location;
  }

 private:
  Source source_;
};

class SourceOpener {
 public:
  SourceOpener(const LoadRequest& request, const LoadObserver& observer)
      : request_(request), observer_(observer), stores_(request.flags, observer) {}

  Result<OpenSources> open_all() && {
    const Flags& flags = request_.flags;
    for (const Source& source : request_.sources) TRY(open(source, Side::kAfter));
    opened_.first_base = opened_.all.size();
    for (const std::string& base : flags.base) TRY(open({base}, Side::kBefore));
    for (const std::string& base : flags.diff_base) TRY(open({base}, Side::kBefore));
    fetch_all(urls_, flags, observer_);
    TRY(stores_.equalize_windows());
    opened_.notes = std::move(stores_).notes();
    return std::move(opened_);
  }

 private:
  Status open(const Source& source, Side side) {
    auto& all = opened_.all;
    if (source.content) {
      all.push_back(std::make_unique<LocalSource>(source));
    } else if (is_store_url(source.location)) {
      stores_.query(source.location, side, all);
    } else if (std::optional<std::string> url = profile_url(source.location, request_.flags)) {
      auto remote = std::make_unique<UrlSource>(*std::move(url));
      urls_.push_back(remote.get());
      all.push_back(std::move(remote));
    } else {
      TRY_ASSIGN(const std::vector<std::string> paths, profiles_at(source.location));
      for (const std::string& path : paths)
        all.push_back(std::make_unique<LocalSource>(Source{path}));
    }
    return {};
  }

  const LoadRequest& request_;
  const LoadObserver& observer_;
  OpenSources opened_;
  std::vector<UrlSource*> urls_;
  StoreQueries stores_;
};

}  // namespace

Result<OpenSources> open_sources(const LoadRequest& request, const LoadObserver& observer) {
  return SourceOpener(request, observer).open_all();
}

}  // namespace profscope
