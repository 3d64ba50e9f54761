// Vectors indexed by their own enum type, so that an index into one cannot be used on another.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace profscope {

template <class Id>
constexpr uint32_t index_of(Id id) {
  return static_cast<uint32_t>(id);
}

template <class Id>
constexpr Id id_at(size_t index) {
  return static_cast<Id>(static_cast<uint32_t>(index));
}

template <class Id>
inline constexpr Id kNone = static_cast<Id>(UINT32_MAX);

// The IDs of a table, for a range-based loop.
template <class Id>
struct IdRange {
  struct Iterator {
    size_t index;
    Id operator*() const { return id_at<Id>(index); }
    void operator++() { ++index; }
    bool operator==(const Iterator&) const = default;
  };
  size_t count;
  Iterator begin() const { return {0}; }
  Iterator end() const { return {count}; }
};

template <class Id, class Row, class Storage = std::vector<Row>>
class Table {
 public:
  Table() = default;
  explicit Table(size_t size, const Row& row = Row()) : rows_(size, row) {}

  Id add(Row row) {
    rows_.push_back(std::move(row));
    return id_at<Id>(rows_.size() - 1);
  }
  void resize(size_t size, const Row& row = Row()) { rows_.resize(size, row); }
  void reserve(size_t size) { rows_.reserve(size); }

  decltype(auto) operator[](Id id) { return rows_[index_of(id)]; }
  decltype(auto) operator[](Id id) const { return rows_[index_of(id)]; }
  size_t size() const { return rows_.size(); }
  bool empty() const { return rows_.empty(); }
  size_t bytes() const { return rows_.size() * sizeof(Row); }
  IdRange<Id> ids() const { return {rows_.size()}; }
  auto begin() { return rows_.begin(); }
  auto end() { return rows_.end(); }
  auto begin() const { return rows_.begin(); }
  auto end() const { return rows_.end(); }

 private:
  Storage rows_;
};

// A table whose rows are lists, stored end to end in one array.
template <class Id, class Item>
struct ListTable {
  std::vector<Item> items;
  std::vector<uint32_t> offsets = {0};

  Id add(std::span<const Item> list) {
    items.insert(items.end(), list.begin(), list.end());
    return close_row();
  }
  // Makes a row of the items appended since the last one.
  Id close_row() {
    offsets.push_back(static_cast<uint32_t>(items.size()));
    return id_at<Id>(size() - 1);
  }

  std::span<const Item> operator[](Id id) const {
    const uint32_t index = index_of(id);
    return {items.data() + offsets[index], offsets[index + 1] - offsets[index]};
  }
  size_t size() const { return offsets.size() - 1; }
  IdRange<Id> ids() const { return {size()}; }
  size_t bytes() const { return items.size() * sizeof(Item) + offsets.size() * sizeof(uint32_t); }
};

}  // namespace profscope
