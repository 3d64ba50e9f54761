// Reads lines from a terminal, with libedit: editing, history, search and completion.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "server/shell/completer.h"

struct editline;
struct history;

namespace profscope {

class LineEditor {
 public:
  // Is given the line up to the cursor.
  using Completer = std::function<Completion(std::string_view line)>;

  LineEditor(std::string prompt, Completer completer);
  LineEditor(const LineEditor&) = delete;
  ~LineEditor();

  // Nothing at the end of input; an empty line after Ctrl-C.
  std::optional<std::string> read_line();

 private:
  static LineEditor& owner_of(editline* editor);
  static char* on_prompt(editline* editor);
  static unsigned char on_ctrl_c(editline* editor, int key);
  static unsigned char on_tab(editline* editor, int key);
  void remember(const std::string& line);

  std::string prompt_;
  Completer completer_;
  std::string history_path_;
  editline* editor_;
  struct history* history_;
  bool line_is_dropped_ = false;
};

}  // namespace profscope
