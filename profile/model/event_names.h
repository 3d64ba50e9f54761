// The names by which readers of event logs and the queries on them understand each other.
#pragma once

#include <string_view>

namespace profscope {

// Sample types.
inline constexpr std::string_view kGhcHeapType = "heap";
inline constexpr std::string_view kSpanType = "span";

// The frame of the span time that no interval covers.
inline constexpr std::string_view kOutsideSpans = "(outside any interval)";

// On a census sample: its band's name, where that is not the name of its only frame.
inline constexpr std::string_view kBandKey = "band";
// On a processor's running interval: which thread ran. A thread's own track holds only the
// intervals in which it was blocked, since a second copy would double a large log's memory.
inline constexpr std::string_view kThreadKey = "thread";
// The name of a running interval whose thread has no label; otherwise it is the label.
inline constexpr std::string_view kUnlabelledRun = "running";
// On the one GC interval that stands for a whole pause.
inline constexpr std::string_view kGenerationKey = "generation";
// On a span.
inline constexpr std::string_view kModuleKey = "module";
inline constexpr std::string_view kSortIndexKey = "sort_index";
// On a span: what it worked on, such as the header that a compiler parsed.
inline constexpr std::string_view kDetailKey = "detail";

// Readings with this prefix count what happened since the reading before.
inline constexpr std::string_view kSparksPrefix = "sparks ";

// Begins the comment that holds a Haskell program's command line.
inline constexpr std::string_view kJobComment = "Job: ";

}  // namespace profscope
