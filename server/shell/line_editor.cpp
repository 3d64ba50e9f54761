#include "server/shell/line_editor.h"

#include <histedit.h>

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <cstdio>
#include <filesystem>
#include <system_error>
#include <utility>
#include <vector>

#include "profile/base/text.h"
#include "profile/host/files.h"
#include "server/cli/console.h"
#include "server/cli/signals.h"

namespace profscope {
namespace {

constexpr int kHistoryLines = 1000;
constexpr size_t kMaxListedCandidates = 40;

// "" if there is no home to keep it in.
std::string prepare_history_path() {
  std::string state = environment_variable("XDG_STATE_HOME");
  const std::string home = environment_variable("HOME");
  if (state.empty() && home.empty()) return "";
  if (state.empty()) state = home + "/.local/state";
  std::error_code ignored;
  std::filesystem::create_directories(state + "/profscope", ignored);
  return state + "/profscope/history";
}

void list_candidates(std::vector<std::string> candidates) {
  if (const size_t count = candidates.size(); count > kMaxListedCandidates) {
    candidates.resize(kMaxListedCandidates);
    candidates.push_back(fmt::format("and {} more", count - kMaxListedCandidates));
  }
  print_message("\n  " + join(candidates, "\n  "));
}

// libedit counts characters, not bytes.
int count_characters(std::string_view text) {
  return static_cast<int>(
      std::count_if(text.begin(), text.end(), [](char c) { return (c & 0xC0) != 0x80; }));
}

}  // namespace

LineEditor::LineEditor(std::string prompt, Completer completer)
    : prompt_(std::move(prompt)),
      completer_(std::move(completer)),
      history_path_(prepare_history_path()),
      history_(history_init()) {
  std::setlocale(LC_CTYPE, "");
  restore_terminal_at_ending_signal();
  HistEvent event;
  history(history_, &event, H_SETSIZE, kHistoryLines);
  history(history_, &event, H_SETUNIQUE, 1);
  history(history_, &event, H_LOAD, history_path_.c_str());

  editor_ = el_init("profscope", stdin, stdout, stderr);
  el_set(editor_, EL_CLIENTDATA, this);
  el_set(editor_, EL_PROMPT, on_prompt);
  el_set(editor_, EL_EDITOR, "emacs");
  el_set(editor_, EL_HIST, history, history_);
  el_set(editor_, EL_ADDFN, "complete", "Complete a command, option or function", on_tab);
  el_set(editor_, EL_BIND, "^I", "complete", nullptr);
  // As a key, since a signal that arrives between two reads would go unnoticed.
  el_set(editor_, EL_SETTY, "-d", "-intr", nullptr);
  el_set(editor_, EL_ADDFN, "drop-line", "Forget what has been typed", on_ctrl_c);
  el_set(editor_, EL_BIND, "^C", "drop-line", nullptr);
  el_set(editor_, EL_BIND, "^R", "em-inc-search-prev", nullptr);
  el_set(editor_, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
  el_set(editor_, EL_BIND, "\\e[3~", "ed-delete-next-char", nullptr);
  el_source(editor_, nullptr);  // the user's ~/.editrc
}

LineEditor::~LineEditor() {
  el_end(editor_);
  history_end(history_);
}

std::optional<std::string> LineEditor::read_line() {
  el_resize(editor_);
  // Before the prompt shows, or the terminal itself would take the keys that follow at once.
  el_set(editor_, EL_PREP_TERM, 1);
  int count = 0;
  errno = 0;
  const char* typed = el_gets(editor_, &count);
  if (typed == nullptr) {
    const bool interrupted = std::exchange(line_is_dropped_, false) || errno == EINTR;
    print_message(interrupted ? "^C" : "");
    return interrupted ? std::optional<std::string>("") : std::nullopt;
  }
  std::string line(trim(typed));
  if (!line.empty()) remember(line);
  return line;
}

void LineEditor::remember(const std::string& line) {
  HistEvent event;
  history(history_, &event, H_ENTER, line.c_str());
  history(history_, &event, H_SAVE, history_path_.c_str());
}

LineEditor& LineEditor::owner_of(editline* editor) {
  void* owner = nullptr;
  el_get(editor, EL_CLIENTDATA, &owner);
  return *static_cast<LineEditor*>(owner);
}

char* LineEditor::on_prompt(editline* editor) { return owner_of(editor).prompt_.data(); }

unsigned char LineEditor::on_ctrl_c(editline* editor, int) {
  owner_of(editor).line_is_dropped_ = true;
  return CC_EOF;
}

unsigned char LineEditor::on_tab(editline* editor, int) {
  const LineInfo* info = el_line(editor);
  const std::string line(info->buffer, info->cursor);
  Completion completion = owner_of(editor).completer_(line);
  if (completion.candidates.empty()) return CC_REFRESH_BEEP;
  if (completion.replacement == completion.word) {
    list_candidates(std::move(completion.candidates));
    return CC_REDISPLAY;
  }
  el_deletestr(editor, count_characters(completion.word));
  el_insertstr(editor, completion.replacement.c_str());
  return CC_REFRESH;
}

}  // namespace profscope
