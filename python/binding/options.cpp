#include "binding/options.hpp"

#include <nanobind/stl/optional.h>

#include <limits>

#include "base/require.hpp"
#include "cem/system.hpp"
#include "training/stored_options.hpp"

namespace cem::python {
namespace {

using namespace detail;

template <class Value>
void cast(const char* name, nb::handle given, Value& value, const std::string& rule) {
  if (nb::try_cast(given, value)) return;
  const std::string message = concat(name, " is ", nb::repr(given).c_str(), ", but must be ", rule);
  throw nb::type_error(message.c_str());
}

template <class Value>
void read(const char* name, nb::handle given, Value& value) {
  if constexpr (std::is_enum_v<Value>) {
    std::string text;
    cast(name, given, text, "one of " + join(names(value)));
    value = parse_enum<Value>(name, text);
  } else if constexpr (std::is_integral_v<Value>) {
    using Limits = std::numeric_limits<Value>;
    cast(name, given, value, concat("an int from ", Limits::min(), " to ", Limits::max()));
  } else {
    cast(name, given, value, "a number");
  }
}

void read(const char* name, nb::handle given, bool& value) {
  cast(name, given, value, "True or False");
}

void read(const char* name, nb::handle given, std::string& path) {
  const bool is_path = nb::hasattr(given, "__fspath__");
  cast(name, is_path ? given.attr("__fspath__")() : nb::borrow(given), path, "a path");
}

void read(const char* name, nb::handle given, void*& stream) {
  std::uintptr_t address = 0;
  read(name, given, address);
  stream = reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

/// One number stands for a list of one.
template <class Number>
void read(const char* name, nb::handle given, std::vector<Number>& values) {
  if (nb::try_cast(given, values)) return;
  values.resize(1);
  cast(name, given, values[0], std::is_integral_v<Number> ? "a list of ints" : "a list of numbers");
}

template <class Value>
nb::object write(const Value& value) {
  if constexpr (std::is_enum_v<Value>) {
    return nb::cast(name_of(value));
  } else if constexpr (std::is_pointer_v<Value>) {
    return nb::cast(reinterpret_cast<std::uintptr_t>(value));
  } else {
    return nb::cast(value);
  }
}

/// The members of one struct of options, by name.
class Keywords {
 public:
  explicit Keywords(ComputeOptions& options) { add_compute(options); }

  explicit Keywords(OptimizerOptions& options) {
    add_search(options);
    add("lower", options.lower);
    add("upper", options.upper);
  }

  explicit Keywords(TrainerOptions& options) {
    for_each_stored_option([&](const char* name, auto member) { add(name, options.*member); });
    add_machine(options);
  }

  explicit Keywords(MpcOptions& options) {
    add_search(options);
    add("method", options.method);
    add("horizon", options.horizon);
    add("knots", options.knots);
    add("spread", options.spread);
    add("control_spread", options.control_spread);
    add("warm_start", options.warm_start);
    add("discount", options.discount);
    add("rollouts", options.rollouts);
    add("risk", options.risk);
    add("cvar_fraction", options.cvar_fraction);
    add("colour", options.colour);
    add("keep_fraction", options.keep_fraction);
    add("population_decay", options.population_decay);
    add("temperature", options.temperature);
    add("deadline_ms", options.deadline_ms);
    add("control_period", options.control_period);
    add("delay", options.delay);
    add("rate_limit", options.rate_limit);
    add("batch", options.batch);
    add("extra_candidates", options.extra_candidates);
  }

  void set(const Record& keywords) const {
    for (const auto [name, given] : keywords) {
      const std::size_t index = find_name("option", nb::str(name).c_str(), names_);
      members_[index].read(names_[index].c_str(), given, members_[index].value);
    }
  }

  [[nodiscard]] Record get() const {
    Record keywords;
    for (std::size_t i = 0; i < names_.size(); ++i)
      keywords[names_[i].c_str()] = members_[i].write(members_[i].value);
    return keywords;
  }

 private:
  struct Member {
    void* value;
    void (*read)(const char* name, nb::handle given, void* value);
    nb::object (*write)(const void* value);
  };

  template <class Value>
  void add(const char* name, Value& value) {
    names_.emplace_back(name);
    members_.push_back(
        {&value,
         [](const char* name, nb::handle given, void* to) {
           python::read(name, given, *static_cast<Value*>(to));
         },
         [](const void* from) { return python::write(*static_cast<const Value*>(from)); }});
  }

  void add_machine(ComputeOptions& options) {
    add("threads", options.threads);
    add("cuda_stream", options.cuda_stream);
    add("kernel_cache", options.kernel_cache);
  }

  void add_compute(ComputeOptions& options) {
    add("backend", options.backend);
    add("instruction_set", options.instruction_set);
    add("seed", options.seed);
    add_machine(options);
  }

  void add_search(SearchOptions& options) {
    add_compute(options);
    add("samples", options.samples);
    add("elite_fraction", options.elite_fraction);
    add("iterations", options.iterations);
    add("tolerance", options.tolerance);
    add("covariance", options.covariance);
    add("smoothing", options.smoothing);
    add("noise", options.noise);
    add("noise_schedule", options.noise_schedule);
    add("min_spread", options.min_spread);
  }

  std::vector<std::string> names_;
  std::vector<Member> members_;
};

}  // namespace

template <class Options>
Options with_keywords(Options options, const Record& keywords) {
  Keywords(options).set(keywords);
  return options;
}

template <class Options>
Record as_keywords(Options options) {
  return Keywords(options).get();
}

template ComputeOptions with_keywords(ComputeOptions, const Record&);
template MpcOptions with_keywords(MpcOptions, const Record&);
template OptimizerOptions with_keywords(OptimizerOptions, const Record&);
template TrainerOptions with_keywords(TrainerOptions, const Record&);
template Record as_keywords(MpcOptions);
template Record as_keywords(OptimizerOptions);
template Record as_keywords(TrainerOptions);

}  // namespace cem::python
