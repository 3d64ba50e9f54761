#pragma once

#include <variant>

#include "server/http/guard.h"
#include "server/http/message.h"
#include "server/workspace/comparisons.h"
#include "server/workspace/workspace.h"

namespace profscope {

// Finds a request's route, and holds the request to the route's method and guards.
class Router final : public RequestHandler {
 public:
  Router(Workspace& workspace, Guard guard);

  std::variant<BodyLimit, Response> admit(const Request& head) override;
  Answer answer(Request& request) override;

 private:
  Workspace& workspace_;
  Guard guard_;
  Comparisons comparisons_;
};

}  // namespace profscope
