#include "profile/formats/trace/threads.h"

#include "profile/base/text.h"
#include "profile/model/event_names.h"

namespace profscope {

std::string trace_id(const json::Value& event, std::string_view key) {
  const json::Value* const id = json::find(event, key);
  if (id == nullptr || id->is_string()) return std::string(json::text(event, key));
  if (id->is_number_unsigned()) return std::to_string(id->get<uint64_t>());
  return std::to_string(json::rounded(json::number(event, key, 0)));
}

TraceThread& TraceThreads::of(const json::Value& event) {
  const auto [entry, is_new] = index_.try_emplace({trace_id(event, "pid"), trace_id(event, "tid")});
  if (is_new) {
    threads_.push_back({entry->first.first, entry->first.second});
    entry->second = &threads_.back();
  }
  return *entry->second;
}

void TraceThreads::add_metadata(const json::Value& event) {
  const std::string_view kind = json::text(event, "name");
  if (kind != "thread_name" && kind != "process_name") return;
  const std::string name = trace_id(json::member(event, "args"), "name");
  (kind == "thread_name" ? of(event).name : process_names_[trace_id(event, "pid")]) = name;
}

std::string TraceThreads::process_name(const std::string& pid) const {
  const auto found = process_names_.find(pid);
  return found != process_names_.end() ? found->second : "";
}

void TraceThreads::finish(ProfileBuilder& builder) {
  std::vector<TraceThread*> shown;
  std::map<std::string, int> uses;
  for (TraceThread& thread : threads_) {
    if (thread.spans.empty() && thread.edges.empty() && thread.markers.empty() &&
        !thread.is_sampled) {
      continue;
    }
    if (thread.name.empty()) thread.name = trim("thread " + thread.tid);
    shown.push_back(&thread);
    ++uses[thread.name];
  }
  for (TraceThread* thread : shown) {
    // The IDs differ from run to run, so only namesakes get them. Processes may share a "tid".
    if (uses[thread->name] > 1) thread->name += fmt::format(" {}:{}", thread->pid, thread->tid);
    thread->labels = {builder.text_label(kThreadKey, thread->name)};
    if (const std::string process = process_name(thread->pid); !process.empty()) {
      thread->labels.push_back(builder.text_label("process", process));
    }
  }
}

}  // namespace profscope
