#include "profile/api/view_parameters.h"

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "profile/base/text.h"

namespace profscope {
namespace {

// In the order of FlameSide.
constexpr std::array<std::string_view, 5> kSideNames = {"both", "before", "after", "change", ""};

}  // namespace

Result<Paging> Paging::of(const Parameters& parameters, int64_t default_limit) {
  TRY_ASSIGN(const int64_t offset, parameters.integer("offset", 0));
  TRY_ASSIGN(const int64_t limit, parameters.integer("limit", default_limit));
  return Paging{static_cast<size_t>(offset), static_cast<size_t>(limit)};
}

Result<LabelPredicate> search_of(const Parameters& parameters, const Environment& environment) {
  TRY_ASSIGN(const bool is_regex, parameters.flag("regex"));
  const std::string search(parameters.text("q"));
  if (!is_regex) {
    return LabelPredicate(
        [search](std::string_view text) { return contains_ignoring_case(text, search); });
  }
  TRY_ASSIGN(const std::shared_ptr<Pattern> pattern, environment.compile(search));
  return LabelPredicate([pattern](std::string_view text) { return pattern->matches(text); });
}

Result<FlameRequest> flame_request_of(const Parameters& parameters) {
  FlameRequest request{.zoom = split(parameters.text("zoom"), '.'),
                       .pivot = parameters.text("pivot")};
  std::erase(request.zoom, "");
  TRY_ASSIGN(request.pixels, parameters.integer("width", request.pixels, 1, 100'000));
  const std::optional<double> from = parse_double(parameters.text("from", "0"));
  const std::optional<double> to = parse_double(parameters.text("to", "1"));
  if (!from || !to || *from < 0 || *from >= *to || *to > 1) {
    return fail("from and to must be fractions, with 0 <= from < to <= 1");
  }
  request.from = *from;
  request.to = *to;
  TRY_ASSIGN(request.inverted, parameters.flag("inverted"));
  TRY_ASSIGN(request.upward, parameters.flag("upward"));
  const auto* side = std::find(kSideNames.begin(), kSideNames.end(), parameters.text("side"));
  if (side == kSideNames.end()) {
    return fail("invalid value {} for side: expected both|before|after|change",
                quote(parameters.text("side")));
  }
  request.side = static_cast<FlameSide>(side - kSideNames.begin());
  return request;
}

std::string_view flame_side_name(FlameSide side) { return kSideNames[static_cast<size_t>(side)]; }

bool has_node_fraction(const Options& options, const Parameters& parameters) {
  return !parameters.text("nf").empty() || options.nodefraction != Options().nodefraction;
}

}  // namespace profscope
