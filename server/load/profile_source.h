// One profile to be read, wherever it comes from.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "profile/base/result.h"
#include "server/flags.h"
#include "server/load/read_source.h"
#include "server/load_observer.h"

namespace profscope {

class ProfileSource {
 public:
  virtual ~ProfileSource() = default;

  // For messages and runs. Neither this nor the title holds credentials.
  virtual std::string name() const = 0;
  // For headers.
  virtual std::string title() const { return name(); }
  // Called once. An error begins with the name.
  virtual Result<SourceProfile> read(const Flags& flags, const LoadObserver& observer) = 0;

  // Of a file on this machine, or "-". Empty for any other source.
  virtual std::string_view path() const { return {}; }
  // Of the running program that was asked for it, and can name its addresses; and what that sent.
  virtual std::string_view url() const { return {}; }
  virtual std::string_view reply() const { return {}; }
  // Whether it is all or part of a store's answer to a query.
  virtual bool is_stored() const { return false; }

  std::string trial;  // under -runs, the name of its run: unique on its side
};

using SourceSpan = std::span<const std::unique_ptr<ProfileSource>>;

}  // namespace profscope
