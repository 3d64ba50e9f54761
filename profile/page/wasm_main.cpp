// The engine's interface to the worker of a saved page, web/page/engine.ts. Only the WebAssembly
// build has this file.
//
// The worker fills the input, calls a function, and finds its result or its error in the output.
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "profile/api/views.h"
#include "profile/page/codec.h"
#include "profile/query/code/code_excerpts.h"
#include "profile/query/options/query_cache.h"

#define FROM_WORKER(name) __attribute__((import_module("worker"), import_name(name))) extern "C"
#define TO_WORKER(name) __attribute__((export_name(name))) extern "C"

// Returns a handle; or -1, with the reason in the input.
FROM_WORKER("compilePattern") int32_t worker_compile_pattern(const char* text, size_t size);
FROM_WORKER("patternMatches") bool worker_matches(int32_t handle, const char* text, size_t size);
FROM_WORKER("releasePattern") void worker_release_pattern(int32_t handle);

namespace profscope {
namespace {

struct PageState {
  std::string input;
  std::string output;
  Profile profile;
  std::shared_ptr<CodeProvider> code;
  Options options;
  std::unique_ptr<QueryCache> cache;
};

PageState& page_state() {
  static PageState state;
  return state;
}

class WorkerPattern final : public Pattern {
 public:
  explicit WorkerPattern(int32_t handle) : handle_(handle) {}
  ~WorkerPattern() override { worker_release_pattern(handle_); }
  bool matches(std::string_view text) const override {
    return worker_matches(handle_, text.data(), text.size());
  }

 private:
  int32_t handle_;
};

Result<std::unique_ptr<Pattern>> compile_in_worker(std::string_view expression) {
  const int32_t handle = worker_compile_pattern(expression.data(), expression.size());
  if (handle < 0) return Error{page_state().input};
  return std::unique_ptr<Pattern>(std::make_unique<WorkerPattern>(handle));
}

Status load_page_profile(std::string_view input) {
  TRY_ASSIGN(page_state().profile, decode_profile(input));
  page_state().cache = std::make_unique<QueryCache>(page_state().profile);
  return {};
}

Status load_page_excerpts(std::string_view input) {
  TRY_ASSIGN(page_state().code, open_excerpts(input));
  return {};
}

// The input is a URL's query, with flags for names: some options have no URL parameter.
Status load_page_options(std::string_view input) {
  TRY_ASSIGN(const Parameters saved, Parameters::parse(input));
  const std::vector<Option> table = option_table(page_state().options);
  for (const auto& [flag, value] : saved.entries) {
    const Option* option = find_option(table, flag);
    if (option == nullptr) return fail("there is no option {}", flag);
    TRY(option->set(value));
  }
  return {};
}

// The input is "VIEW?PARAMETERS".
Status answer_page_view(std::string_view input) {
  PageState& page = page_state();
  const size_t mark = input.find('?');
  TRY_ASSIGN(const Parameters parameters, Parameters::parse(input.substr(mark + 1)));
  const Environment environment{
      .compile = compile_in_worker, .code = page.code.get(), .cache = page.cache.get()};
  TRY_ASSIGN(page.output, answer_view(input.substr(0, mark),
                                      {page.profile, page.options, environment}, parameters));
  return {};
}

bool call_with_input(Status (*function)(std::string_view)) {
  PageState& page = page_state();
  page.output.clear();
  const Status status = function(std::exchange(page.input, {}));
  if (!status) page.output = status.error().message;
  return static_cast<bool>(status);
}

}  // namespace

TO_WORKER("reserveInput") char* page_reserve_input(size_t size) {
  page_state().input.resize(size);
  return page_state().input.data();
}
TO_WORKER("outputData") const char* page_output_data() { return page_state().output.data(); }
TO_WORKER("outputSize") size_t page_output_size() { return page_state().output.size(); }

TO_WORKER("loadProfile") bool page_load_profile() { return call_with_input(load_page_profile); }
TO_WORKER("loadExcerpts") bool page_load_excerpts() { return call_with_input(load_page_excerpts); }
TO_WORKER("loadOptions") bool page_load_options() { return call_with_input(load_page_options); }
TO_WORKER("answerView") bool page_answer_view() { return call_with_input(answer_page_view); }

}  // namespace profscope
