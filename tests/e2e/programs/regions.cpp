// Known work for the region profiler, in C++. "@name" marks a line.
#include <fstream>
#include <stdexcept>
#include <string>

namespace shop {

volatile int total;

void complain(int bytes) { std::ofstream("/dev/null") << std::string(bytes, '!'); }

struct Cart {
  void add(int price) { total = total + price; }
  void add(const std::string& name) { total = total + static_cast<int>(name.size()); }
};

void pay(int amount) {
  if (amount % 2 != 0) throw std::runtime_error("declined");
}

void retry() {
  try {
    pay(1);
  } catch (const std::runtime_error&) {
    complain(20);
  }
}

}  // namespace shop

int main() {
  shop::Cart cart;
  const std::string name = "tea";
  int price = 3;
  cart.add(price);  // @ready
  cart.add(name);
  for (int amount = 0; amount < 4; amount++) {
    try {
      shop::pay(amount);  // @first
      shop::total = 0;    // @last
    } catch (const std::runtime_error&) {
      shop::complain(250);
    }
  }
  shop::retry();
}
