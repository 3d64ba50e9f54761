#include "profile/formats/jfr/value.h"

#include <bit>

namespace profscope::jfr {

Value Value::operator[](std::string_view field) const {
  Bytes in = bytes();
  const Field* const found = seek(field, in);
  return found == nullptr || found->is_array ? Value() : at(*found, in);
}

int64_t Value::number() const {
  if (is(Type::Kind::kLong)) return static_cast<int64_t>(bytes().varint());
  if (is(Type::Kind::kInt)) return static_cast<int32_t>(bytes().varint());
  return is(Type::Kind::kByte) ? bytes().byte() : 0;
}

double Value::real() const {
  if (is(Type::Kind::kDouble)) return std::bit_cast<double>(bytes().big_endian(8));
  if (!is(Type::Kind::kFloat)) return static_cast<double>(number());
  return std::bit_cast<float>(static_cast<uint32_t>(bytes().big_endian(4)));
}

std::string Value::text() const {
  const bool is_wrapper = is(Type::Kind::kStruct) && type_->fields.size() == 1;
  const Value string = is_wrapper ? (*this)[type_->fields.front().name] : *this;
  if (!string.is(Type::Kind::kString)) return {};
  Bytes in = string.bytes();
  const bool is_pooled = in.byte() == Bytes::kConstant;
  return (is_pooled ? constant(pools_->strings, in.varint()) : string).bytes().string();
}

const Field* Value::seek(std::string_view name, Bytes& in) const {
  if (!is(Type::Kind::kStruct)) return nullptr;
  for (const Field& field : type_->fields) {
    if (field.name == name) return &field;
    skip_field(in, field);
  }
  return nullptr;
}

Value Value::at(const Field& field, Bytes in) const {
  if (field.is_constant) return constant(field.type, in.varint());
  return {*pools_, *field.type, in.rest().data()};
}

Value Value::constant(const Type* type, uint64_t key) const {
  if (type == nullptr) return {};
  const auto found = type->constants.find(key);
  return found == type->constants.end() ? Value() : Value(*pools_, *type, found->second);
}

}  // namespace profscope::jfr
