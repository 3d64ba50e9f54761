// Spends its time in one inlined function until gperftools has taken enough samples.
#include <gperftools/profiler.h>

namespace shop {

volatile unsigned total;

inline __attribute__((always_inline)) void add_up() {
  for (unsigned item = 0; item < 1000000; ++item) total = total + item;  // in add_up
}

__attribute__((noinline)) void take_stock() {
  ProfilerState state{};
  for (; state.samples_gathered < 20; ProfilerGetCurrentState(&state)) {
    add_up();  // in take_stock
  }
}

}  // namespace shop

int main(int, char** argv) {
  ProfilerStart(argv[1]);
  shop::take_stock();
  ProfilerStop();
}
