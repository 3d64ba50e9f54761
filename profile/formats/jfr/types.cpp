#include "profile/formats/jfr/types.h"

#include <string_view>
#include <utility>

#include "profile/base/text.h"

namespace profscope::jfr {
namespace {

constexpr int kDeepestNesting = 16;

// The metadata is a tree like XML's: root, metadata, class, field.
struct Element {
  std::string_view name;
  std::vector<std::pair<std::string_view, std::string_view>> attributes;
  std::vector<Element> children;

  std::string_view operator[](std::string_view key) const {
    for (const auto& [known, value] : attributes) {
      if (known == key) return value;
    }
    return {};
  }
  uint64_t id(std::string_view key) const { return parse_uint((*this)[key]).value_or(UINT64_MAX); }
};

Element read_element(Bytes& in, const std::vector<std::string>& strings, int depth) {
  const auto read_text = [&] {
    const uint64_t index = in.varint();
    if (index >= strings.size() || depth > kDeepestNesting) in.give_up();
    return in.is_whole() ? std::string_view(strings[index]) : std::string_view();
  };
  Element element{read_text()};
  for (uint64_t left = in.count(); left > 0 && in.is_whole(); --left) {
    const std::string_view key = read_text();
    element.attributes.emplace_back(key, read_text());
  }
  for (uint64_t left = in.count(); left > 0 && in.is_whole(); --left) {
    element.children.push_back(read_element(in, strings, depth + 1));
  }
  return element;
}

Type::Kind kind_of(std::string_view name) {
  if (name == "boolean" || name == "byte") return Type::Kind::kByte;
  if (name == "char" || name == "short" || name == "int") return Type::Kind::kInt;
  if (name == "long") return Type::Kind::kLong;
  if (name == "float") return Type::Kind::kFloat;
  if (name == "double") return Type::Kind::kDouble;
  return name == "java.lang.String" ? Type::Kind::kString : Type::Kind::kStruct;
}

}  // namespace

Result<Types> read_types(Bytes in) {
  in.varint();  // the time
  in.varint();  // the duration
  in.varint();  // the metadata's version
  std::vector<std::string> strings;
  for (uint64_t left = in.count(); left > 0 && in.is_whole(); --left) {
    strings.push_back(in.string());
  }
  const Element root = read_element(in, strings, 0);
  if (!in.is_whole()) return fail("the metadata is corrupt");

  Types types;
  std::vector<std::pair<Type*, const Element*>> fields;
  for (const Element& section : root.children) {
    for (const Element& described : section.children) {
      if (described.name != "class") continue;
      Type& type = types[described.id("id")];
      type = {std::string(described["name"]), kind_of(described["name"])};
      for (const Element& child : described.children) {
        if (child.name == "field") fields.emplace_back(&type, &child);
      }
    }
  }
  for (const auto& [owner, field] : fields) {
    const auto type = types.find(field->id("class"));
    if (type == types.end()) return fail("a field of {} has an unknown type", quote(owner->name));
    owner->fields.push_back({std::string((*field)["name"]), &type->second,
                             (*field)["constantPool"] == "true", (*field)["dimension"] == "1"});
  }
  return types;
}

void skip_value(Bytes& in, const Type& type, int depth) {
  switch (type.kind) {
    case Type::Kind::kByte:
      in.take(1);
      return;
    case Type::Kind::kInt:
    case Type::Kind::kLong:
      in.varint();
      return;
    case Type::Kind::kFloat:
      in.take(4);
      return;
    case Type::Kind::kDouble:
      in.take(8);
      return;
    case Type::Kind::kString:
      return in.skip_string();
    case Type::Kind::kStruct:
      // A type that holds itself, or nothing, could be skipped for ever.
      if (depth > kDeepestNesting || (depth > 0 && type.fields.empty())) return in.give_up();
      for (const Field& field : type.fields) {
        if (!in.is_whole()) return;
        if (field.is_one_varint()) {
          in.varint();  // nearly all are, and this saves two calls
        } else {
          skip_field(in, field, depth);
        }
      }
  }
}

void skip_field(Bytes& in, const Field& field, int depth) {
  for (uint64_t left = field.is_array ? in.count() : 1; left > 0 && in.is_whole(); --left) {
    if (field.is_constant) {
      in.varint();
    } else {
      skip_value(in, *field.type, depth + 1);
    }
  }
}

}  // namespace profscope::jfr
