#include "profile/query/summary/known_costs.h"

#include <algorithm>
#include <iterator>

namespace profscope {
namespace {

// clang-format off
constexpr KnownCost kKnownCosts[] = {
  {kCollectionCost, "Garbage collection", "Allocate less, or give the heap more room", true,
   R"(^runtime\.(gcBgMarkWorker|gcAssistAlloc|gcDrain|gcStart|bgsweep|bgscavenge|wbBufFlush)|)"
   R"(^\(garbage collector\)$|^(GC\.)?GC$|^GarbageCollect$|^gc_collect_main$|Heap::CollectGarbage|)"
   R"(^(GCTaskThread|GangWorker|WorkerThread|ConcurrentGCThread)::run|^(jl|ijl)_gc_collect)",
   "allocation is from"},
  {"regex_compile", "Compiling regular expressions", "Compile each once, and keep it", false,
   R"(^regexp\.(compile|Compile|MustCompile)$|regex[./]Pattern(\.|::|;::)compile|^re2::RE2::Init|)"
   R"(^std::__detail::_Compiler|^(__)?regcomp$|^pcre2?_compile|^regex::.*Regex::new$|sre_compile|)"
   R"(RegExp(Impl)?::Compile)"},
  {"exceptions", "Exceptions and stack traces", "Keep them off the usual path", false,
   R"(^(__cxa_throw|_Unwind_RaiseException|runtime\.(gopanic|Callers?|Stack))$|fillInStackTrace|)"
   R"(CaptureSimpleStackTrace)"},
  {"jit", "Compiling and loading code", "This is warm-up: record later, or for longer", true,
   R"(^CompileBroker::|ClassLoader(\.|::|;::)loadClass|^(wrapSafe|compileForInternalLoader)$|)"
   R"(^_find_and_load\b|^_dl_start$)"},
  {"idle", "Idle", "No work was done here; -ignore leaves it out", true,
   R"(^(\(idle\)|(IDLE\.)?IDLE|do_idle|cpu_idle|cpu_startup_entry)(_\[k\])?$)"},
  {"locks", "Locks", "Hold them for less time, or split what they guard", true,
   R"(^(internal/)?sync\.\(\*(RW)?Mutex\)\.|^_*(GI_)?_*pthread_(mutex|rwlock|spin)_\w*lock|)"
   R"(^_*(GI_)?_*lll_lock_wait|^absl::.*Mutex::(Lock|Unlock)|^ObjectMonitor::(enter|exit)|)"
   R"(Reentrant\w*Lock\S*(\.|::)(un)?lock|^parking_lot::raw_|Mutex::lock_contended|^take_gil$)"},
  {"json", "JSON", "Encode and decode less, or use a faster codec", false,
   R"(^encoding/json\.|^serde_json::|^nlohmann::|fasterxml[./]jackson|^com[./]google[./]gson|)"
   R"(^(v8::internal::)?Json(Parser|Stringifier))"},
  {"logging", "Logging", "Log less, or check the level before making the message", false,
   R"(^(log|log/slog|go\.uber\.org/zap|github\.com/sirupsen/logrus)\.\(\*\w*(Logger|Entry)\)\.|)"
   R"(^spdlog::|logging[./]log4j|qos[./]logback)"},
  {"formatting", "Formatting text", "Convert and append directly, without a format string", false,
   R"(^fmt\.(Sprint|Errorf|Append)|^_*(GI_)?_*v?sn?printf|^alloc::fmt::format|)"
   R"(java[./]util[./]Formatter)"},
  {"growth", "Growing arrays and tables", "Reserve the room beforehand", false,
   R"(^runtime\.(growslice|growWork|hashGrow)|maps\.\(\*table\)\.rehash$|_M_realloc_(insert|append)|)"
   R"(_M_rehash|raw_vec::finish_grow|reserve_rehash|(ArrayList|HashMap)(\.|::|;::)(grow|resize))"},
  {kAllocationCost, "Allocation", "Reuse objects and buffers", true,
   R"(^runtime\.(mallocgc|newobject)|^(__GI_)?(__libc_|_int_|tc_|je_|mi_)?(malloc|calloc|realloc|c?free)$|)"
   R"(^operator (new|delete)|^__rust_(de|re)?alloc|^_PyObject_(Malloc|Free)$)"},
  {"page_faults", "Page faults", "Reuse memory rather than map it anew", true,
   R"(^(asm_exc_|do_|async_)?page_fault|^handle_mm_fault)"},
  {"system_calls", "System calls", "Make fewer and larger ones, as with a buffer", true,
   R"(^(syscall|(internal/runtime|runtime/internal)/syscall(/linux)?)\.(Raw)?[Ss]yscall|)"
   R"(^(entry_SYSCALL|do_syscall_64|system_call|el0_svc|tracesys))"},
  {"scheduling", "Scheduling goroutines", "Give each goroutine or message more work", true,
   R"(^runtime\.(schedule|findRunnable|findrunnable|wakep)$)"},
  {kUncalledCost, "Library code that none of yours called",
   "It runs on a library's own threads, or its stacks are broken", false, "", "under"},
};
// clang-format on

}  // namespace

std::span<const KnownCost> known_costs() { return kKnownCosts; }

bool is_entry_point(std::string_view function) {
  constexpr std::string_view kStarts[] = {"_start",
                                          "__libc_start",
                                          "start_thread",
                                          "clone",
                                          "__clone",
                                          "__GI___clone",
                                          "thread_start",
                                          "runtime.goexit",
                                          "runtime.main",
                                          "runtime.mstart",
                                          "ret_from_fork",
                                          "java.lang.Thread.run",
                                          "java/lang/Thread.run"};
  return function == "main" ||
         std::any_of(std::begin(kStarts), std::end(kStarts),
                     [&](std::string_view start) { return function.starts_with(start); });
}

}  // namespace profscope
