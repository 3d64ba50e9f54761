// A chunk describes its own types, since their fields differ among producers and their versions.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "profile/base/result.h"
#include "profile/formats/jfr/bytes.h"

namespace profscope::jfr {

struct Type;

struct Field {
  std::string name;
  const Type* type = nullptr;
  bool is_constant = false;  // it holds a key of its type's constant pool
  bool is_array = false;

  bool is_one_varint() const;
};

struct Type {
  enum class Kind : uint8_t { kStruct, kByte, kInt, kLong, kFloat, kDouble, kString };

  std::string name;
  Kind kind = Kind::kStruct;
  std::vector<Field> fields;
  std::unordered_map<uint64_t, const char*> constants;  // where the value of each key begins
};

inline bool Field::is_one_varint() const {
  return !is_array &&
         (is_constant || type->kind == Type::Kind::kInt || type->kind == Type::Kind::kLong);
}

// By ID. Fields point into it, so it can be moved but not copied.
using Types = std::unordered_map<uint64_t, Type>;

// Reads the body of a metadata event.
Result<Types> read_types(Bytes in);

void skip_value(Bytes& in, const Type& type, int depth = 0);
void skip_field(Bytes& in, const Field& field, int depth = 0);

}  // namespace profscope::jfr
