// A profile that a running program serves over HTTP.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <utility>

#include "server/load/profile_source.h"

namespace profscope {

class UrlSource final : public ProfileSource {
 public:
  explicit UrlSource(std::string url) : url_(std::move(url)) {}

  void fetch(const Flags& flags, const LoadObserver& observer);

  std::string name() const override;
  Result<SourceProfile> read(const Flags& flags, const LoadObserver& observer) override;
  std::string_view url() const override { return url_; }
  std::string_view reply() const override { return reply_ ? *reply_ : std::string_view(); }

 private:
  std::string url_;
  std::shared_ptr<const std::string> reply_;
  Error failure_;  // if there is no reply
};

// Many at once, so that the programs are profiled over the same seconds.
void fetch_all(std::span<UrlSource* const> sources, const Flags& flags,
               const LoadObserver& observer);

}  // namespace profscope
