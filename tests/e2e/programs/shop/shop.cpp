// A stack with a namespace, a template and an inlined frame. It includes nothing, so that it
// compiles for any target. The tests find a line by its "in NAME" comment.
extern "C" void mark();

namespace shop {

volatile int sold;

inline __attribute__((always_inline)) void weigh() {
  mark();  // in weigh
  sold = sold + 1;
}

template <class Item>
__attribute__((noinline)) void price(Item item) {
  weigh();  // in price
  sold = sold + item;
}

}  // namespace shop

extern "C" void checkout() {
  shop::price(shop::sold + 3);  // in checkout
  shop::sold = 0;
}
