#include "compile/find_struct.hpp"

#include <algorithm>
#include <cctype>
#include <span>
#include <sstream>

namespace cem::detail {
namespace {

using Tokens = std::span<const std::string_view>;

/// Leaves out directives, and what came from included files. A line marker is `# 12 "file" 1` on
/// entering a file, and ends in 2 on coming back.
std::string own_text(std::string_view preprocessed) {
  std::istringstream lines{std::string(preprocessed)};
  std::string text;
  int depth = 0;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("# ")) {
      const std::string flags = line.substr(line.rfind('"') + 1);
      depth +=
          static_cast<int>(flags.starts_with(" 1")) - static_cast<int>(flags.starts_with(" 2"));
    } else if (depth == 0 && !line.starts_with('#')) {
      text += line + '\n';
    }
  }
  return text;
}

bool in_word(unsigned char byte) { return std::isalnum(byte) != 0 || byte == '_' || byte > 127; }

/// The length of the word, number, literal or single sign that the text begins with.
std::size_t token_length(std::string_view text) {
  std::size_t end = 1;
  if (in_word(text[0])) {
    const bool number = std::isdigit(static_cast<unsigned char>(text[0])) != 0;
    while (end < text.size() && (in_word(text[end]) || (number && text[end] == '\''))) ++end;
  } else if (text[0] == '"' || text[0] == '\'') {
    while (end < text.size() && text[end] != text[0]) end += text[end] == '\\' ? 2 : 1;
    ++end;
  }
  return std::min(end, text.size());
}

std::vector<std::string_view> split(std::string_view text) {
  std::vector<std::string_view> tokens;
  while (!text.empty()) {
    const std::size_t length = token_length(text);
    if (std::isspace(static_cast<unsigned char>(text[0])) == 0)
      tokens.push_back(text.substr(0, length));
    text.remove_prefix(length);
  }
  return tokens;
}

/// What lies between the brace that the tokens begin with and its partner.
Tokens braced(Tokens tokens) {
  int depth = 0;
  const auto end = std::ranges::find_if(tokens, [&](std::string_view token) {
    depth += static_cast<int>(token == "{") - static_cast<int>(token == "}");
    return depth == 0;
  });
  return {tokens.begin() + 1, end};
}

bool has(Tokens tokens, std::string_view token) {
  return std::ranges::find(tokens, token) != tokens.end();
}

struct Struct {
  std::string name;
  bool looks_like_a_model;
};

void collect(Tokens tokens, const std::string& scope, std::vector<Struct>& found);

/// `head` is what stands between the previous declaration and the braces around `body`.
void collect_definition(Tokens head, Tokens body, std::string scope, std::vector<Struct>& found) {
  if (const auto word = std::ranges::find(head, "namespace"); word != head.end()) {
    for (const std::string_view part : Tokens(word + 1, head.end())) scope += part;
    collect(body, word + 1 == head.end() ? scope : scope + "::", found);
  } else if (head.size() >= 2 && (head[0] == "struct" || head[0] == "class")) {
    const auto bases = std::ranges::find(head, ":");
    const auto name = bases[-1] == "final" ? bases - 2 : bases - 1;
    found.push_back({scope + std::string(*name),
                     bases != head.end() || has(body, "State") || has(body, "Control")});
  }
}

void collect(Tokens tokens, const std::string& scope, std::vector<Struct>& found) {
  std::size_t begin = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i] == "{") {
      const Tokens body = braced(tokens.subspan(i));
      collect_definition(tokens.subspan(begin, i - begin), body, scope, found);
      i += body.size() + 1;
      begin = i + 1;
    } else if (tokens[i] == ";") {
      begin = i + 1;
    }
  }
}

}  // namespace

std::vector<std::string> find_model_structs(std::string_view preprocessed) {
  const std::string text = own_text(preprocessed);
  std::vector<Struct> structs;
  collect(split(text), "", structs);
  const bool any_likely = std::ranges::any_of(structs, &Struct::looks_like_a_model);
  std::vector<std::string> names;
  for (const auto& [name, likely] : structs) {
    if (likely || !any_likely) names.push_back(name);
  }
  return names;
}

}  // namespace cem::detail
