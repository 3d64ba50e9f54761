#include "profile/base/executor.h"

namespace profscope {
namespace {

class SerialExecutor final : public Executor {
 public:
  size_t workers() const override { return 1; }
  void for_each(size_t count, const Task& task) override {
    for (size_t index = 0; index < count; ++index) task(index, 0);
  }
};

}  // namespace

Executor& serial_executor() {
  static SerialExecutor executor;
  return executor;
}

}  // namespace profscope
