// LLVM's demangler parses a symbol into a tree and prints it. Its hooks are used here to bound its
// work, to leave details out, and to spell names as GNU's tools and pprof do.
#include "symbolize/support/llvm_demangle.h"

#include <fmt/core.h>
#include <llvm/Demangle/ItaniumDemangle.h>

#include <algorithm>
#include <cstdlib>
#include <memory_resource>
#include <utility>

#include "profile/base/text.h"

namespace profscope {
namespace {

namespace itanium = llvm::itanium_demangle;
using itanium::Node;

constexpr int kMaxNameNesting = 1024;

class NodeArena {
 public:
  template <class T, class... Args>
  T* makeNode(Args&&... args) {
    return new (memory_.allocate(sizeof(T), alignof(T))) T(std::forward<Args>(args)...);
  }
  // NOLINTNEXTLINE(bugprone-sizeof-expression): it is an array of pointers.
  void* allocateNodeArray(size_t size) { return memory_.allocate((size + 1) * sizeof(Node*)); }

  std::string_view copy(std::string_view text) {
    auto* const kept = static_cast<char*>(memory_.allocate(text.size()));
    return {kept, text.copy(kept, text.size())};
  }

 private:
  std::pmr::monotonic_buffer_resource memory_{4096};
};

class SymbolParser : public itanium::AbstractManglingParser<SymbolParser, NodeArena> {
  using Base = AbstractManglingParser;

 public:
  explicit SymbolParser(std::string_view symbol)
      : Base(symbol.data(), symbol.data() + symbol.size()) {}

  // Each cycle of the grammar passes through one of these, but for that of "Tp" and "Tt".
  Node* parseEncoding(bool parameters = true) { return nested(&Base::parseEncoding, parameters); }
  Node* parseName(NameState* state = nullptr) { return nested(&Base::parseName, state); }
  Node* parseType() { return nested(&Base::parseType); }
  Node* parseQualifiedType() { return nested(&Base::parseQualifiedType); }
  Node* parseExpr() { return nested(&Base::parseExpr); }
  Node* parseBracedExpr() { return nested(&Base::parseBracedExpr); }
  Node* parseTemplateArg() { return nested(&Base::parseTemplateArg); }

  // GNU numbers the parameters of a generic lambda: "auto:1".
  Node* parseTemplateParam() {
    const char* const start = First;
    Node* const node = Base::parseTemplateParam();
    if (node == nullptr || node->getKind() != Node::KNameType || node->getBaseName() != "auto") {
      return node;
    }
    const std::string_view index(start + 1, First - 1);
    return make<itanium::NameType>(ASTAllocator.copy(fmt::format("auto:{}", ordinal(index))));
  }

  // The ABI numbers things "", "0", "1"...
  static uint64_t ordinal(std::string_view index) {
    const std::optional<uint64_t> number = parse_uint(index);
    return number ? *number + 2 : 1;
  }

 private:
  template <class... Args>
  Node* nested(Node* (Base::*rule)(Args...), Args... args) {
    const itanium::ScopedOverride<int> deeper(depth_, depth_ + 1);
    return depth_ > kMaxNameNesting ? nullptr : (this->*rule)(args...);
  }

  int depth_ = 0;
};

class NamePrinter final : public itanium::OutputBuffer {
 public:
  explicit NamePrinter(NameDetail detail) : detail_(detail) {}
  ~NamePrinter() override { std::free(getBuffer()); }

  std::optional<std::string> name_of(const Node& root) {
    root.print(*this);
    if (gave_up_) return std::nullopt;
    return std::string(text());
  }

  void printLeft(const Node& node) override {
    const itanium::ScopedOverride<int> deeper(depth_, depth_ + 1);
    if (!take_step()) return;
    switch (node.getKind()) {
      case Node::KTemplateArgs:
        return print_template_arguments(node);
      case Node::KExpandedSpecialSubstitution:
        return print_expanded_abbreviation(node);
      case Node::KLocalName:
        return print_local_name(static_cast<const itanium::LocalName&>(node));
      case Node::KClosureTypeName:
        return print_lambda(static_cast<const itanium::ClosureTypeName&>(node));
      case Node::KUnnamedTypeName:
        return static_cast<const itanium::UnnamedTypeName&>(node).match(
            [&](auto index) { *this << "{unnamed type#" << SymbolParser::ordinal(index) << '}'; });
      case Node::KPrefixExpr:
        return print_prefix_expression(static_cast<const itanium::PrefixExpr&>(node));
      case Node::KCtorDtorName:
        OutputBuffer::printLeft(node);
        return static_cast<const itanium::CtorDtorName&>(node).match(
            [&](const Node* type, auto, auto) { print_if_nameless(*type); });
      case Node::KDotSuffix:  // a clone, such as ".cold", goes by its original's name
        return static_cast<const itanium::DotSuffix&>(node).match(
            [&](const Node* original, auto) { original->print(*this); });
      default:
        return OutputBuffer::printLeft(node);
    }
  }

  void printRight(const Node& node) override {
    const itanium::ScopedOverride<int> deeper(depth_, depth_ + 1);
    if (take_step()) OutputBuffer::printRight(node);
  }

 private:
  std::string_view text() const { return *this; }

  // Steps are counted as well as bytes, since empty parameter packs print nothing.
  bool take_step() {
    gave_up_ |= ++steps_ > kMaxDemangledLength || text().size() > kMaxDemangledLength ||
                depth_ > kMaxNameNesting;
    return !gave_up_;
  }

  void print_template_arguments(const Node& node) {
    if (detail_ == NameDetail::kSimple) return;
    if (text().ends_with('<')) *this << ' ';
    OutputBuffer::printLeft(node);
    separate_closing_brackets();
  }

  void separate_closing_brackets() {
    if (text().ends_with(">>")) insert(text().size() - 1, " ", 1);
  }

  // "std::basic_string<char, ...>", in the name of a constructor.
  void print_expanded_abbreviation(const Node& node) {
    if (detail_ == NameDetail::kSimple) {
      *this << "std::" << node.getBaseName();
    } else {
      OutputBuffer::printLeft(node);
      separate_closing_brackets();
    }
  }

  // The enclosing function has no return type, and has parameters only in full detail.
  void print_local_name(const itanium::LocalName& local) {
    if (local.Encoding->getKind() != Node::KFunctionEncoding) return OutputBuffer::printLeft(local);
    const auto& function = static_cast<const itanium::FunctionEncoding&>(*local.Encoding);
    const itanium::FunctionEncoding shown(
        nullptr, function.getName(),
        detail_ == NameDetail::kFull ? function.getParams() : itanium::NodeArray(), nullptr,
        nullptr, function.getCVQuals(), function.getRefQual());
    shown.print(*this);
    *this << "::";
    local.Entity->print(*this);
  }

  void print_lambda(const itanium::ClosureTypeName& lambda) {
    *this << "{lambda";
    lambda.printDeclarator(*this);
    lambda.match([&](auto, auto, auto, auto, std::string_view index) {
      *this << '#' << SymbolParser::ordinal(index) << '}';
    });
  }

  // The address of a function is "&Parser::parse", with no parameters.
  void print_prefix_expression(const itanium::PrefixExpr& expression) {
    expression.match([&](std::string_view prefix, const Node* operand, auto) {
      if (operand->getKind() != Node::KFunctionEncoding) return OutputBuffer::printLeft(expression);
      *this << prefix;
      static_cast<const itanium::FunctionEncoding*>(operand)->getName()->print(*this);
    });
  }

  // LLVM calls a lambda's destructor just "~".
  void print_if_nameless(const Node& type) {
    if (!type.getBaseName().empty()) return;
    const bool is_nested = type.getKind() == Node::KNestedName;
    (is_nested ? *static_cast<const itanium::NestedName&>(type).Name : type).print(*this);
  }

  NameDetail detail_;
  size_t steps_ = 0;
  int depth_ = 0;
  bool gave_up_ = false;
};

// No hook sees these nest, so they are counted beforehand.
bool has_too_many_declarations(std::string_view symbol) {
  int count = 0;
  for (; !symbol.empty(); symbol.remove_prefix(1)) {
    count += symbol.starts_with("Tp") || symbol.starts_with("Tt") ? 1 : 0;
  }
  return count > kMaxNameNesting;
}

}  // namespace

std::optional<std::string> demangle_with_llvm(std::string_view symbol, NameDetail detail) {
  if (has_too_many_declarations(symbol)) return std::nullopt;
  SymbolParser parser(symbol);
  const Node* const root = parser.parse(/*ParseParams=*/detail == NameDetail::kFull);
  return root == nullptr ? std::nullopt : NamePrinter(detail).name_of(*root);
}

}  // namespace profscope

// LLVM's headers leave this to their user. It passes over the "_1" or "__12_" that tells apart
// local entities of one name.
const char* llvm::itanium_demangle::parse_discriminator(const char* first, const char* last) {
  std::string_view rest(first, last);
  const bool is_long = profscope::consume_prefix(rest, "__");
  if (!is_long && !profscope::consume_prefix(rest, "_")) return first;
  const size_t digits = std::min(rest.find_first_not_of("0123456789"), rest.size());
  if (digits == 0) return first;
  rest.remove_prefix(is_long ? digits : 1);
  return is_long && !profscope::consume_prefix(rest, "_") ? first : rest.data();
}
