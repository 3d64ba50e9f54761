#include "profile/formats/json/stream.h"

#include <algorithm>
#include <string>
#include <utility>

#include "profile/base/text.h"

namespace profscope::json {
namespace {

// Builds values, and gives the items of a route's list to that route.
class Router final : public Listener {
 public:
  Router(const Input& input, const std::vector<Route>& routes) : input_(input), routes_(routes) {}

  Value take_document() { return std::move(document_); }

  void open(bool is_list) override {
    const Route* const route = passed_over_ == 0 ? find_route(is_list) : nullptr;
    if (passed_over_ > 0 || (route != nullptr && !route->visit)) {
      ++passed_over_;
    } else {
      open_.push_back({Value(is_list ? Value::value_t::array : Value::value_t::object), route});
    }
  }

  void close() override {
    if (passed_over_ > 0) {
      --passed_over_;
      return;
    }
    Open& last = open_.back();
    // No JSON text gives a binary value, so one can stand for a list that a route took.
    Value value = last.route != nullptr ? Value::binary({}, last.count) : std::move(last.value);
    open_.pop_back();
    add(std::move(value));
  }

  void key(const std::string& name) override {
    if (passed_over_ == 0) open_.back().key = name;
  }

  void scalar(Value&& value) override {
    if (passed_over_ == 0) add(std::move(value));
  }

 private:
  // An object or a list that has not ended.
  struct Open {
    Value value;
    const Route* route = nullptr;
    std::string key{};  // of an object: that of the member being read
    size_t count = 0;   // of a list: its items so far
  };

  void add(Value&& value) {
    if (open_.empty()) {
      document_ = std::move(value);
    } else if (Open& parent = open_.back(); parent.value.is_object()) {
      parent.value.get_ref<Value::object_t&>().insert_or_assign(parent.key, std::move(value));
    } else {
      parent.route != nullptr ? visit(*parent.route, value)
                              : parent.value.push_back(std::move(value));
      ++parent.count;
    }
  }

  void visit(const Route& route, const Value& item) const {
    try {
      route.visit(item);
    } catch (const BadDocument& bad) {
      throw BadDocument({place() + bad.what()});
    }
  }

  // The route of the list or object that begins now.
  const Route* find_route(bool is_list) const {
    if (const size_t depth = open_.size(); is_list && depth >= 3) {
      const Route* const outer = open_[depth - 2].route;
      if (outer != nullptr && outer->is_tree && open_[depth - 1].key == open_[depth - 3].key) {
        return outer;
      }
    }
    for (const Route& route : routes_) {
      if ((is_list || !route.visit) && is_at(route.path, is_list)) return &route;
    }
    return nullptr;
  }

  bool is_at(std::string_view path, bool is_list) const {
    for (auto outer = open_.rbegin(); outer != open_.rend(); ++outer) {
      const bool holds_list = std::exchange(is_list, outer->value.is_array());
      if (is_list && !holds_list) continue;
      const std::string_view key = is_list ? std::string_view("[]") : outer->key;
      if (key.empty() || !consume_suffix(path, key)) return false;
      if (!path.empty() && !consume_suffix(path, "/")) return false;
    }
    return path.empty();
  }

  // Only the innermost few lists, since a tree may be thousands deep.
  std::string place() const {
    constexpr size_t kMostLevels = 8;
    const size_t first = open_.size() - std::min(open_.size(), kMostLevels);
    std::string text = first > 0 ? fmt::format("byte {}: ", input_.offset()) : "";
    for (size_t level = first; level < open_.size(); ++level) {
      if (!open_[level].value.is_array()) continue;
      text += fmt::format("{}[{}]: ", level > 0 ? open_[level - 1].key : "", open_[level].count);
    }
    return text;
  }

  const Input& input_;
  const std::vector<Route>& routes_;
  std::vector<Open> open_;
  size_t passed_over_ = 0;  // how deep the parser is in something that nobody wants
  Value document_;
};

}  // namespace

Value stream(Input& input, const Limits& limits, const std::vector<Route>& routes) {
  Router router(input, routes);
  parse(input, limits, router);
  return router.take_document();
}

std::optional<size_t> streamed_count(const Value& object, std::string_view key) {
  if (find(object, key) == nullptr) return std::nullopt;
  return require_streamed(object, key);
}

size_t require_streamed(const Value& object, std::string_view key) {
  const Value& found = member(object, key);
  return was_streamed(found) ? found.get_binary().subtype() : list(object, key).size();
}

}  // namespace profscope::json
