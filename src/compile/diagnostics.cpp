#include "compile/diagnostics.hpp"

#include <algorithm>
#include <sstream>
#include <vector>

#include "base/text.hpp"

namespace cem::detail {
namespace {

bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// Calls the number types what the model calls them.
std::string in_users_terms(std::string line) {
  for (const char* kind : {"OneFloat", "TwoRegisters"}) {
    const std::string type = concat("cem::number::Real<cem::number::", kind, ">");
    for (std::size_t at = 0; (at = line.find(type)) != std::string::npos;)
      line = concat(line.substr(0, at), 'T', line.substr(at + type.size()));
  }
  return line;
}

const char* advice(std::string_view error) {
  if (has(error, "bool") && (has(error, "Mask<") || has(error, "::Flag")))
    return "\nA condition on T differs between candidates: write cem::where(condition, yes, no).";
  if (has(error, "no matching function") || has(error, "cannot convert 'T'"))
    return "\nMaths on T comes from cem::, as in cem::sin and cem::max, and gives a T.";
  if (has(error, "structured binding") || has(error, "decomposes into"))
    return "\nCEM_FIELDS must list every member of its struct.";
  return "";
}

}  // namespace

std::string first_error(const std::string& output, std::string_view own_folder) {
  std::vector<std::string> lines;
  std::istringstream stream(output);
  for (std::string line; std::getline(stream, line);) lines.push_back(in_users_terms(line));
  const auto error = std::ranges::find_if(lines, [](const std::string& line) {
    return has(line, " error: ") || has(line, "undefined reference");
  });
  constexpr std::size_t longest = 2000;
  if (error == lines.end()) return output.substr(0, longest);

  const auto is_users = [&](const std::string& line) {
    return line.starts_with('/') && !line.starts_with(own_folder) && !has(line, "/include/c++/");
  };
  if (const std::size_t at = error->find("undefined reference"); at != std::string::npos)
    return concat(error->substr(at), "\nA model's header must define all that it uses.");
  if (is_users(*error)) {
    const auto is_excerpt = [](const std::string& line) {
      return !line.starts_with('/') && !line.starts_with("compilation terminated") &&
             !line.ends_with("generated.");
    };
    // The error, the line of source, and the mark under it.
    const auto last = std::ranges::next(error, 3, lines.end());
    const std::vector shown(error, std::find_if_not(error + 1, last, is_excerpt));
    return join(shown, "\n") + advice(*error);
  }

  // The error is in our code, whose place means nothing to the user.
  std::string message = *error;
  for (const std::string_view lead : {" error: ", "static assertion failed: "}) {
    if (has(message, lead)) message.erase(0, message.find(lead) + lead.size());
  }
  const auto cause = std::ranges::find_if(lines, [&](const std::string& line) {
    return is_users(line) && (has(line, "required from") || has(line, "requested here"));
  });
  if (cause != lines.end()) message.insert(0, cause->substr(0, cause->find(": ")) + ": error: ");
  return message + advice(*error);
}

}  // namespace cem::detail
