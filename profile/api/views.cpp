#include "profile/api/views.h"

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "profile/base/text.h"

namespace profscope {
namespace {

struct NamedView {
  std::string_view name;
  ViewWriter* write;
};

#define PROFSCOPE_NAMED_VIEW(name) {#name, name##_view},
constexpr NamedView kViews[] = {PROFSCOPE_VIEWS(PROFSCOPE_NAMED_VIEW)};

const NamedView* find_view(std::string_view name) {
  const NamedView* view = std::find_if(std::begin(kViews), std::end(kViews),
                                       [&](const NamedView& row) { return row.name == name; });
  return view == std::end(kViews) ? nullptr : view;
}

}  // namespace

bool has_view(std::string_view view) { return find_view(view) != nullptr; }

Result<std::string> answer_view(std::string_view view, Query query, const Parameters& parameters) {
  const NamedView* found = find_view(view);
  if (found == nullptr) return fail("there is no view {}", quote(view));
  TRY_ASSIGN(query.options, with_parameters(std::move(query.options), parameters));
  query.options.readable_pseudo_frames = true;
  std::vector<std::string> warnings;
  query.environment.warn = [&](std::string warning) {
    if (std::find(warnings.begin(), warnings.end(), warning) != warnings.end()) return;
    warnings.push_back(std::move(warning));
  };
  JsonWriter json;
  Status status;
  json.object([&] {
    status = found->write(query, parameters, json);
    if (status) json.column("warnings", warnings);
  });
  TRY(status);
  if (query.environment.cancelled()) return cancelled_error();
  return json.take();
}

}  // namespace profscope
