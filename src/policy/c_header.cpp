// A policy as a C99 header. Its sums run in the order of network.hpp, so that they round alike.

#include <algorithm>
#include <functional>
#include <set>

#include "base/checksum.hpp"
#include "base/files.hpp"
#include "base/require.hpp"
#include "cem/policy.hpp"
#include "cem/system.hpp"
#include "model/choices.hpp"
#include "policy/packed_policy.hpp"

namespace cem {
namespace {

using namespace detail;

// In the C below, $ stands for the prefix and @ for the prefix in capitals.

constexpr const char* helpers = R"(
/* Looks at the bits, because -ffast-math removes isfinite. */
static inline int $_is_finite(float x) {
  uint32_t bits;
  memcpy(&bits, &x, sizeof bits);
  return (bits & 0x7f800000UL) != 0x7f800000UL;
}

static inline float $_clip(float x, float low, float high) {
  return x < low ? low : x > high ? high : x;
}

/* A row holds a unit's bias, then its weights. Returns whether every sum was finite. */
static inline int $_layer(const float *row, const float *from, int inputs, float *to, int outputs) {
  int finite = 1;
  for (int unit = 0; unit < outputs; ++unit, row += 1 + inputs) {
    float sum = row[0];
    for (int i = 0; i < inputs; ++i) sum += row[1 + i] * from[i];
    finite &= $_is_finite(sum);
    to[unit] = sum;
  }
  return finite;
}
)";

constexpr const char* act_signature = R"(
/* Returns 1 and writes the control. If the observation is not finite, or so large that the network
 * overflows, returns 0 and writes the control nearest zero. Keeps no state between calls. */
static inline int $_act(const float observation[@_INPUTS], float control[@_OUTPUTS]) {
)";

// Not <cctype>, whose answers depend on the locale.
bool is_small_letter(char c) { return c >= 'a' && c <= 'z'; }
bool is_letter(char c) { return is_small_letter(c) || (c >= 'A' && c <= 'Z'); }
bool is_in_identifier(char c) { return is_letter(c) || (c >= '0' && c <= '9') || c == '_'; }

std::string choose_prefix(const std::string& given, const std::filesystem::path& file) {
  if (given.empty()) {
    std::string stem = is_special_file(file) ? "policy" : file.stem().string();
    std::ranges::replace_if(stem, std::not_fn(is_in_identifier), '_');
    return is_letter(stem[0]) ? stem : "policy_" + stem;
  }
  if (!is_letter(given[0]) || !std::ranges::all_of(given, is_in_identifier))
    refuse("prefix", quote(given), "a letter, then letters, digits and underscores");
  return given;
}

std::string with_prefix(std::string_view code, const std::string& prefix) {
  std::string capitals = prefix;
  for (char& c : capitals) c = is_small_letter(c) ? static_cast<char>(c - 'a' + 'A') : c;
  std::string result;
  for (const char c : code) {
    if (c == '$' || c == '@') {
      result += c == '$' ? prefix : capitals;
    } else {
      result += c;
    }
  }
  return result;
}

/// Users' text, with nothing left that could end a comment, splice a line or form a trigraph.
std::string as_comment(std::string text) {
  const auto is_unsafe = [](char c) {
    return !is_in_identifier(c) &&
           std::string_view(" .,:-+=()[]<>").find(c) == std::string_view::npos;
  };
  std::ranges::replace_if(text, is_unsafe, '_');
  return text;
}

std::string literal(float number) {
  const std::string digits = concat(number);
  return digits + (digits.find_first_of(".e") == std::string::npos ? ".0f" : "f");
}

std::string array(std::string_view name, std::span<const float> numbers) {
  constexpr std::size_t per_line = 6;
  std::string code = concat("  static const float ", name, "[", numbers.size(), "] = {");
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const bool breaks = numbers.size() > 3 && i % per_line == 0;
    code += concat(i > 0 ? "," : "", breaks ? "\n     " : "", breaks || i > 0 ? " " : "",
                   literal(numbers[i]));
  }
  return code + "};\n";
}

std::string for_each(std::string_view count, std::string_view statement) {
  return concat("  for (int i = 0; i < ", count, "; ++i)\n    ", statement, ";\n");
}

// The rational function of approximations.hpp. A trained network magnifies the last-bit differences
// of tanhf to 2e-5 of its range.
constexpr const char* tanh_body = R"(const float t = $_clip(x, -9.0f, 9.0f), s = t * t;
  const float above =
      (((1.34197915e-8f * s + 2.06612367e-5f) * s + 0.00349899451f) * s + 0.133839786f) * s + 1.0f;
  const float below =
      (((7.80471623e-7f * s + 0.000329103583f) * s + 0.0258901995f) * s + 0.46717301f) * s + 1.0f;
  return $_clip(t * above / below, -1.0f, 1.0f);)";

/// The body of a function of `x`.
const char* body_of(Activation activation) {
  switch (activation) {
    case Activation::leaky_relu:
      return "return x > 0.0f ? x : 0.1f * x;";
    case Activation::relu:
      return "return x > 0.0f ? x : 0.0f;";
    case Activation::tanh:
      return tanh_body;
    case Activation::silu:
      return "return x / (1.0f + expf(-x));";
    case Activation::linear:
      break;
  }
  return "return x;";
}

std::string write_preamble(const Policy& policy, const CNames& names) {
  const auto name = [](std::string_view what, const std::vector<std::string>& known,
                       std::size_t count, std::size_t i) {
    if (known.empty()) return std::string();
    if (known.size() != count)
      refuse(concat("the number of names for ", what), known.size(), count, ", or 0");
    return "  " + as_comment(known[i]);
  };
  std::string text = concat("/* A controller for the task '", as_comment(policy.task),
                            "', exported by cemkit ", version(), ". Call $_act.\n *\n");
  const std::size_t inputs = policy.input.offset.size();
  for (std::size_t i = 0; i < inputs; ++i)
    text += concat(" *   observation[", i, "]", name("inputs", names.inputs, inputs, i), "\n");
  const Policy::Output& output = policy.output;
  for (std::size_t i = 0; i < policy.control_size(); ++i) {
    text +=
        concat(" *   control[", i, "]", name("outputs", names.outputs, policy.control_size(), i),
               policy.discrete() ? "  one of " + join(output.choices)
                                 : concat("  from ", output.low[i], " to ", output.high[i]),
               "\n");
  }
  return text + " */\n";
}

/// Statements that take `observation` to the last layer's outputs, `y`, and set `ok`.
std::string write_network(const Policy& policy, const PackedPolicy& packed) {
  std::string data =
      array("input_offset", policy.input.offset) + array("input_scale", policy.input.scale);
  // Layers take turns at two buffers, so the stack does not grow with depth.
  const int widest = std::max(packed.network.inputs, packed.network.dynamic().widest);
  std::string code = concat(
      "  float values[2][", widest, "];\n  int ok = 1;\n",
      for_each("@_INPUTS", "values[0][i] = (observation[i] - input_offset[i]) * input_scale[i]"));
  std::span<const float> weights = packed.weights;
  int inputs = packed.network.inputs;
  int index = 0;
  for (const auto [width, activation] : packed.network.layers) {
    const std::string name = concat("layer", index);
    const std::string from = concat("values[", index % 2, "]");
    const std::string to = concat("values[", ++index % 2, "]");
    const int count = width * (inputs + 1);
    data += array(name, weights.first(count));
    code +=
        concat("  ok &= $_layer(", name, ", ", from, ", ", inputs, ", ", to, ", ", width, ");\n");
    if (activation != Activation::linear)
      code += for_each(concat(width), concat(to, "[i] = $_", name_of(activation), "(", to, "[i])"));
    weights = weights.subspan(count);
    inputs = width;
  }
  return concat(data, code, "  const float *y = values[", index % 2, "];\n");
}

/// Statements that take `y` and `ok` to `control`.
std::string write_output(const Policy::Output& output) {
  if (const auto count = static_cast<int>(output.choices.size()); count > 0) {
    return concat(array("choices", output.choices), "  int largest = 0;\n",
                  for_each(concat(count), "if (y[i] > y[largest]) largest = i"),
                  "  control[0] = ok ? choices[largest] : ",
                  literal(nearest_choice(output.choices.data(), count, 0.0F)), ";\n");
  }
  return concat(array("output_offset", output.offset), array("output_scale", output.scale),
                array("low", output.low), array("high", output.high),
                for_each("@_OUTPUTS",
                         "control[i] = $_clip(ok ? output_offset[i] + output_scale[i] * y[i] : "
                         "0.0f, low[i], high[i])"));
}

std::string write_code(const Policy& policy, const PackedPolicy& packed) {
  std::set<Activation> used;
  for (const Policy::Layer& layer : policy.layers) used.insert(layer.activation);
  used.erase(Activation::linear);
  std::string code = concat(used.contains(Activation::silu) ? "#include <math.h>\n" : "",
                            "#include <stdint.h>\n#include <string.h>\n", "\n#define @_INPUTS ",
                            policy.input.offset.size(), "\n#define @_OUTPUTS ",
                            policy.control_size(), "\n", helpers);
  for (const Activation activation : used) {
    code += concat("\nstatic inline float $_", name_of(activation), "(float x) {\n  ",
                   body_of(activation), "\n}\n");
  }
  return concat(code, act_signature, write_network(policy, packed), write_output(policy.output),
                "  return ok;\n}\n");
}

}  // namespace

void export_c(const Policy& policy, const std::filesystem::path& file, const CNames& names) {
  const std::string code = write_code(policy, pack(policy));
  const std::string prefix = choose_prefix(names.prefix, file);
  // Two policies with one prefix must fail to compile together, not hide one another.
  const std::string guard = concat("@_H_", checksum(prefix + code));
  write_file(file, with_prefix(concat(write_preamble(policy, names), "#ifndef ", guard,
                                      "\n#define ", guard, "\n\n", code, "\n#endif\n"),
                               prefix));
}

}  // namespace cem
