// Allocates from a few places: a megabyte that is live only at the peak, a leak, and many strings
// that come and go. `churn ROUNDS` does the last that often.
#include <unistd.h>

#include <cstdlib>
#include <map>
#include <string>

void* volatile kept;

extern "C" {

[[gnu::noinline]] void leak() { kept = malloc(40'000); }

[[gnu::noinline]] void spike() { free(kept = malloc(1 << 20)); }

[[gnu::noinline]] long fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

[[gnu::noinline]] void index_words(int count) {
  std::map<std::string, int> words;
  for (int word = 0; word < count; ++word) ++words[std::string(20 + word % 50, 'a' + word % 26)];
}

[[gnu::noinline]] void small_job() { index_words(10); }

[[gnu::noinline]] void large_job() { index_words(200); }
}

int main(int argc, char** argv) {
  leak();
  for (int round = argc > 1 ? atoi(argv[1]) : 3; round > 0; --round) {
    small_job();
    large_job();
  }
  usleep(30'000);
  spike();
  usleep(30'000);
  return fibonacci(12) != 144;
}
