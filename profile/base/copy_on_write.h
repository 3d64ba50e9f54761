#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

namespace profscope {

// A value that its copies share until one of them changes it. Threads may copy one at once,
// but each edits only its own copy.
template <class Value>
class CopyOnWrite {
 public:
  const Value* operator->() const { return value_.get(); }
  Value& edit() {
    if (value_.use_count() > 1) value_ = std::make_shared<Value>(*value_);
    return *value_;
  }

 private:
  std::shared_ptr<Value> value_ = std::make_shared<Value>();
};

// A vector of that kind. Any access but a const one counts as a change.
template <class Item>
class SharedVector {
 public:
  size_t size() const { return items_->size(); }
  bool empty() const { return items_->empty(); }
  const Item* data() const { return items_->data(); }
  const Item* begin() const { return data(); }
  const Item* end() const { return data() + size(); }
  const Item& operator[](size_t index) const { return data()[index]; }

  Item* data() { return items_.edit().data(); }
  Item* begin() { return data(); }
  Item* end() { return data() + size(); }
  Item& operator[](size_t index) { return data()[index]; }
  void push_back(Item item) { items_.edit().push_back(std::move(item)); }
  void reserve(size_t size) { items_.edit().reserve(size); }
  void resize(size_t size, const Item& item = Item()) { items_.edit().resize(size, item); }

 private:
  CopyOnWrite<std::vector<Item>> items_;
};

}  // namespace profscope
