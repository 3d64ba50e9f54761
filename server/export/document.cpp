#include "server/export/document.h"

#include <fmt/core.h>

#include "profile/base/escape.h"

namespace profscope {

std::string html_document(std::string_view title, std::string_view head) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
{}<title>{}</title>
<link rel="icon" href="data:,">
</head>
<body></body>
</html>
)",
                     head, escape_markup(title));
}

}  // namespace profscope
