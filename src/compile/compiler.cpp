#include "compile/compiler.hpp"

#include <cstdlib>
#include <sstream>
#include <system_error>

#include "flags.hpp"

namespace cem::detail {
namespace {

constexpr const char* common_flags =
    "-std=c++20 -DNDEBUG -fPIC -fvisibility=hidden -pipe -fdiagnostics-color=never";
// Strings pass between the model and the library, so both must lay them out alike.
constexpr const char* string_layout =
    _GLIBCXX_USE_CXX11_ABI != 0 ? "-D_GLIBCXX_USE_CXX11_ABI=1" : "-D_GLIBCXX_USE_CXX11_ABI=0";

std::string variable(const char* name) {
  const char* value = secure_getenv(name);
  return value != nullptr ? value : "";
}

void append_words(Arguments& arguments, const std::string& text) {
  std::istringstream words(text);
  for (std::string word; words >> word;) arguments.push_back(word);
}

}  // namespace

Compiler::Compiler() {
  // CXX may be a path with spaces in it, or a command such as "ccache g++".
  const std::string chosen = variable("CXX");
  std::error_code missing;
  if (std::filesystem::is_regular_file(chosen, missing)) {
    command_ = {chosen};
  } else {
    append_words(command_, chosen);
  }
  if (command_.empty()) command_ = {"c++"};

  const auto unusable = [&](std::string_view cause) {
    return Error(concat("cannot run the C++ compiler '", join(command_, " "), "': ", cause,
                        "; a model needs GCC 11, Clang 14 or newer: install one, or set CXX"));
  };
  Arguments question = command_;
  question.emplace_back("--version");
  try {
    const auto [succeeded, output] = Process(question).finish();
    if (!succeeded) throw unusable("it fails on --version");
    version_ = output;
  } catch (const std::system_error& error) {
    throw unusable(error.code().message());
  }
}

std::string Compiler::identity() const {
  std::string text = concat(version_, join(for_host()), '\n', join(for_gpu()), '\n');
  for (int set = 0; set < std::ssize(flags::instruction_sets); ++set)
    text += join(for_simd(set)) + '\n';
  return concat(text, variable("CPATH"), '\n', variable("CPLUS_INCLUDE_PATH"), '\n');
}

Arguments Compiler::for_host() const { return with(flags::host); }

Arguments Compiler::for_simd(int instruction_set) const {
  return with(concat(flags::instruction_sets.at(instruction_set), ' ',
                     is_clang() ? flags::simd_clang : flags::simd_gcc));
}

Arguments Compiler::for_gpu() const { return with(flags::gpu); }

Arguments Compiler::with(std::string_view more_flags) const {
  Arguments arguments = command_;
  append_words(arguments,
               concat(common_flags, ' ', string_layout, ' ',
                      is_clang() ? flags::errors_clang : flags::errors_gcc, ' ', more_flags));
  return arguments;
}

}  // namespace cem::detail
