// -base_revision: how the files of a checkout differ from a revision, as git tells it.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "profile/base/result.h"
#include "profile/query/options/code_provider.h"

namespace profscope {

// Safe to use from several threads. A profile is not trusted, so git runs only in the checkouts
// that the user chose, never in a folder that a profile names.
class BaseRevision {
 public:
  // Fails unless one of the folders is in a checkout that has the revision.
  static Result<BaseRevision> open(const std::string& revision,
                                   std::span<const std::string> folders);

  // Sets the diff of the file that was found for `written_path`. If none was, and the revision has
  // a file of that path that has since been deleted, all its lines are removed ones.
  void compare(std::string_view written_path, SourceText& source) const;

 private:
  struct Checkout {
    std::string folder;  // absolute, with its final slash
    std::string commit;
  };

  BaseRevision(std::string revision, std::vector<Checkout> checkouts)
      : revision_(std::move(revision)), checkouts_(std::move(checkouts)) {}

  std::optional<SourceDiff> diff_of(const Checkout& checkout, const std::string& path) const;

  std::string revision_;
  std::vector<Checkout> checkouts_;  // a nested one before that around it
};

}  // namespace profscope
