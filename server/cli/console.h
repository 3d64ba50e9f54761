// The program's standard output and error.
#pragma once

#include <string_view>

#include "profile/base/result.h"
#include "server/load/load.h"

namespace profscope {

// A reader that has left, as `head` does, is not an error.
Status print_output(std::string_view content);
// Whether print_output has found that nobody reads any more.
bool output_is_closed();

// One line on standard error. Safe from any thread, and beside a progress bar.
void print_message(std::string_view message);
// The same, after the program's name.
void print_error(std::string_view message);

// Prints messages, and on a terminal shows a bar for a load that takes a while.
LoadObserver console_observer();
void clear_progress();

// The profile's notes, and what to do if much of it has no symbols.
void print_load_notes(const LoadedProfile& loaded, bool warns_of_symbols = true);

}  // namespace profscope
