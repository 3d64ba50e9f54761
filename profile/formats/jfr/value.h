// An event, a constant or a field of one, decoded only as far as it is asked for:
//   event["stackTrace"]["truncated"].number()
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "profile/formats/jfr/types.h"

namespace profscope::jfr {

// What the values of one chunk share.
struct Pools {
  const char* end = nullptr;
  const Type* strings = nullptr;
};

// A field that the type lacks, or a key that the pool lacks, gives a null value. That reads as 0,
// as empty text, and as null for each of its fields.
class Value {
 public:
  Value() = default;
  Value(const Pools& pools, const Type& type, const char* start)
      : pools_(&pools), type_(&type), start_(start) {}

  explicit operator bool() const { return start_ != nullptr; }
  // The same for all references to one constant.
  const char* identity() const { return start_; }

  Value operator[](std::string_view field) const;
  int64_t number() const;
  double real() const;
  // Also of a type that only wraps a string, as a symbol does.
  std::string text() const;

  // Calls visit(item, its bytes) for each item of an array field.
  template <class Visit>
  void for_each(std::string_view name, Visit visit) const {
    Bytes in = bytes();
    const Field* const field = seek(name, in);
    if (field == nullptr || !field->is_array) return;
    const Field item{{}, field->type, field->is_constant};
    for (uint64_t left = in.count(); left > 0 && in.is_whole(); --left) {
      const Bytes start = in;
      skip_field(in, item);
      visit(at(item, start), start.rest().substr(0, start.rest().size() - in.rest().size()));
    }
  }

 private:
  Bytes bytes() const { return Bytes({start_, *this ? pools_->end : nullptr}); }
  bool is(Type::Kind kind) const { return *this && type_->kind == kind; }
  // Moves `in` to the field. Null if there is none.
  const Field* seek(std::string_view name, Bytes& in) const;
  Value at(const Field& field, Bytes in) const;
  Value constant(const Type* type, uint64_t key) const;

  const Pools* pools_ = nullptr;
  const Type* type_ = nullptr;
  const char* start_ = nullptr;
};

}  // namespace profscope::jfr
