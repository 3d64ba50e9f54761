// A function's line costs, joined with its source text.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "profile/query/code/line_costs.h"
#include "profile/query/options/code_provider.h"

namespace profscope {

// Points into the SourceLister and the FunctionCosts that it came from.
struct SourceListing {
  struct Row {
    int64_t number = 0;
    const std::string* text = nullptr;  // null where there is none
    const LineCost* sampled = nullptr;  // null on a line with no samples

    Cost cost() const { return sampled != nullptr ? sampled->cost : Cost(); }
  };

  const SourceText* source = nullptr;
  std::vector<Row> rows;  // in order; every sampled line has one
  std::string problem;    // why there is no text
  std::string warning;    // why the text is doubtful
};

// Those of the lines that the file has, in order.
std::vector<const SourceLine*> shown_text(const SourceText& source, const ShownLines& shown);

// Whether the text is evidently not that of the Go function, as in another version's library, whose
// paths are the same. `start_line` is 0 if unknown.
bool is_other_go_source(const SourceText& source, std::string_view function, int64_t sampled_line,
                        int64_t start_line);

// In Go source, the line that begins the function around that one; else null.
const SourceLine* go_heading_above(const SourceText& source, int64_t number);

// Asks the provider for each file once.
class SourceLister {
 public:
  SourceLister(const Profile& profile, CodeProvider* provider)
      : profile_(profile), provider_(provider) {}

  SourceListing list(const FunctionCosts& function);
  // The text of a line that was inlined into `caller`, or null.
  const std::string* text_of(const InlinedCost& inlined, const FunctionCosts& caller);
  // The same for an instruction's line, if the profile names its file. `near` is in its routine.
  const std::string* text_at(const SourcePosition& position, LocationId near);

 private:
  const SourceText& load(std::string_view path, LocationId user);

  const Profile& profile_;
  CodeProvider* provider_;
  std::map<std::string_view, SourceText> files_;
  std::set<std::string_view> named_files_;  // filled when first needed
};

}  // namespace profscope
