#include "base/json.hpp"

#include <set>

namespace cem::detail {

Json parse_json(const std::string& text) {
  // A repeated key would otherwise silently replace the first.
  std::vector<std::set<std::string>> keys_by_depth(limit::nesting + 2);
  const auto inspect = [&](int depth, Json::parse_event_t event, const Json& value) {
    require_between("the depth of nesting", depth, 0, limit::nesting);
    if (event == Json::parse_event_t::object_start) keys_by_depth[depth + 1].clear();
    if (event == Json::parse_event_t::key &&
        !keys_by_depth[depth].insert(value.get<std::string>()).second) {
      throw InputError(concat("the key ", quote(value.get<std::string>()), " appears twice"));
    }
    return true;
  };
  try {
    return Json::parse(text, inspect);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw InputError(concat("not valid JSON: ", message.substr(message.find(' ') + 1, 200)));
  }
}

std::string dump(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace cem::detail
