#include "server/cli/viewers.h"

#include <vector>

#include "profile/base/text.h"
#include "profile/host/files.h"
#include "profile/host/process.h"

namespace profscope {

Status open_in_viewer(std::string_view command, const std::string& target) {
  std::vector<std::string> arguments;
  bool is_placed = false;
  for (const std::string_view word : split_fields(command)) {
    is_placed |= word == "%s";
    arguments.emplace_back(word == "%s" ? target : word);
  }
  if (arguments.empty()) return fail("no viewer is named");
  if (!is_placed) arguments.push_back(target);
  return start_detached(arguments);
}

Status open_in_browser(const std::string& target) {
  // Browsers come before xdg-open, which would give an SVG file to an image viewer.
  std::vector<std::string> browsers = {environment_variable("BROWSER"),
                                       "chrome",
                                       "google-chrome",
                                       "chromium",
                                       "firefox",
                                       "sensible-browser"};
  if (!(environment_variable("DISPLAY") + environment_variable("WAYLAND_DISPLAY")).empty()) {
    browsers.emplace_back("xdg-open");
  }
  for (const std::string& browser : browsers) {
    if (open_in_viewer(browser, target)) return {};
  }
  return fail("no browser was found to open {}; name one in BROWSER", target);
}

}  // namespace profscope
