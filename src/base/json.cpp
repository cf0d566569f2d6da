#include "base/json.hpp"

#include <algorithm>
#include <cmath>

namespace cem::detail {
namespace {

/// Builds a value from the parser's events. Json::parse lets a repeated key replace the first, and
/// with a callback to catch that, its time is quadratic in the objects of an array.
class Builder final : public Json::json_sax_t {
 public:
  explicit Builder(Json& root) : slot_(&root) {}

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(std::int64_t value) override { return add(value); }
  bool number_unsigned(std::uint64_t value) override { return add(value); }
  bool number_float(double value, const std::string& /*digits*/) override { return add(value); }
  bool string(std::string& value) override { return count_part() && add(std::move(value)); }
  bool binary(Json::binary_t& /*not_in_json*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(Json::object()); }
  bool start_array(std::size_t /*size*/) override { return open(Json::array()); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(std::string& name) override {
    const auto [entry, is_new] = open_.back()->emplace(name, nullptr);
    if (!is_new) throw InputError(concat("the key ", quote(name), " appears twice"));
    slot_ = &*entry;
    return count_part();
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    const std::string_view message = error.what();
    throw InputError(concat("not valid JSON: ", message.substr(message.find(' ') + 1, 200)));
  }

 private:
  bool add(Json value) {
    if (!open_.empty() && open_.back()->is_array()) slot_ = &open_.back()->emplace_back();
    *slot_ = std::move(value);
    return true;
  }

  bool open(Json empty) {
    add(std::move(empty));
    open_.push_back(slot_);
    require_between("the depth of nesting", std::ssize(open_), 0, limit::nesting);
    return count_part();
  }

  bool close() {
    open_.pop_back();
    return true;
  }

  /// These take far more time and memory than a number does.
  bool count_part() {
    require_between("the number of keys, strings, arrays and objects", ++parts_, 0,
                    limit::json_parts);
    return true;
  }

  Json* slot_;
  std::vector<Json*> open_;
  int parts_ = 0;
};

}  // namespace

Json parse_json(const std::string& text, std::size_t most_values) {
  // Counting commas refuses a huge file far sooner than parsing it would.
  require_between("the number of values", std::ranges::count(text, ',') + 1, 1,
                  static_cast<std::ptrdiff_t>(most_values));
  Json root;
  Builder builder(root);
  Json::sax_parse(text, &builder);
  return root;
}

bool Node::has(const std::string& key) const {
  if (object().contains(key)) return true;
  for (const auto& other : value_.items()) {
    if (same_name(other.key(), key))
      refuse(path_.empty() ? "a key" : "a key of " + path_, quote(other.key()), quote(key));
  }
  return false;
}

std::vector<float> Node::floats() const {
  require(value_.is_array(), "an array");
  std::vector<float> numbers(value_.size());
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    // Spelling out an item's path takes longer than reading it, so only a bad one gets a Node.
    numbers[i] =
        static_cast<float>(value_[i].is_number() ? value_[i].get<double>() : item(i).number());
    if (!std::isfinite(numbers[i])) item(i).require(false, "within the range of a float");
  }
  return numbers;
}

std::string dump(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace cem::detail
