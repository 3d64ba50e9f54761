#include <sys/wait.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <new>
#include <string>
#include <vector>

#include "profile/host/files.h"
#include "profile/host/native.h"
#include "profile/host/process.h"
#include "tests/unit/support/support.h"

namespace profscope {
namespace {

TEST_CASE("a stray byte is one character to a pattern, as in Go") {
  CHECK(must(compile_pattern("^a.b$"))->matches("a\377b"));
  CHECK_FALSE(must(compile_pattern("^a.b$"))->matches("a\377\377b"));
}

TEST_CASE("nested loops run each index once, and no two tasks share a worker") {
  Executor& pool = thread_pool();
  std::vector<std::atomic<int>> runs(size_t{50} * 200);
  std::atomic<int> clashes = 0;
  pool.for_each(50, [&](size_t outer, size_t) {
    std::vector<std::atomic<bool>> busy(pool.workers());
    pool.for_each(200, [&](size_t inner, size_t worker) {
      if (busy.at(worker).exchange(true)) ++clashes;
      ++runs[outer * 200 + inner];
      busy[worker] = false;
    });
  });
  CHECK(clashes == 0);
  CHECK(std::count(runs.begin(), runs.end(), 1) == 50 * 200);
}

TEST_CASE("an exception on any worker goes to the loop's caller, and the pool goes on") {
  Executor& pool = thread_pool();
  for (size_t thrower = 0; thrower < pool.workers(); ++thrower) {
    std::atomic<bool> thrown = false;
    const auto task = [&](size_t, size_t worker) {
      if (worker != thrower) return thrown.wait(false);
      thrown = true;
      thrown.notify_all();
      throw std::bad_alloc();
    };
    CHECK_THROWS_AS(pool.for_each(pool.workers(), task), std::bad_alloc);
  }
  std::atomic<int> runs = 0;
  pool.for_each(100, [&](size_t, size_t) { ++runs; });
  CHECK(runs == 100);
}

TEST_CASE("a child whose output cannot be kept is not left behind") {
  const auto refuse = [](std::string_view) { throw std::bad_alloc(); };
  CHECK_THROWS_AS(run_command({.arguments = {"yes"}, .on_output = refuse}), std::bad_alloc);
  CHECK(waitpid(-1, nullptr, WNOHANG) == -1);
}

TEST_CASE("a child is fed and read at once, so neither side blocks") {
  const std::string text(1 << 20, 'x');
  CHECK(must(run_command({{"cat"}, text})).output.size() == text.size());
  CHECK(must(run_command({{"true"}, text})).status == 0);
}

TEST_CASE("a child's status, errors and environment") {
  const Completed done = must(run_command(
      {.arguments = {"sh", "-c", "echo $HOME >&2; exit 7"}, .extra_environment = {"HOME=here"}}));
  CHECK(done.status == 7);
  CHECK(done.errors == "here\n");
  CHECK(error_of(run_command({{"no-such-tool"}})) ==
        "cannot run no-such-tool: no such file or directory");
}

TEST_CASE("a silent child is killed") {
  const Completed done = must(
      run_command({.arguments = {"sleep", "100"}, .idle_timeout = std::chrono::milliseconds(20)}));
  CHECK(done.timed_out);
  CHECK(done.status == 128 + SIGKILL);
}

TEST_CASE("replacing a file keeps its links and permissions") {
  namespace fs = std::filesystem;
  const TemporaryFolder folder = must(TemporaryFolder::create());
  const std::string file = folder.path() + "/file";
  const std::string link = folder.path() + "/link";
  must(write_file_atomically(file, "old"));
  fs::permissions(file, fs::perms::owner_all);
  fs::create_symlink("file", link);
  must(write_file_atomically(link, "newer"));
  CHECK(must(read_file(file)) == "newer");
  CHECK(fs::status(file).permissions() == fs::perms::owner_all);
  CHECK_THAT(error_of(read_file(file, 4)), Catch::EndsWith("larger than 4 bytes"));
}

}  // namespace
}  // namespace profscope
