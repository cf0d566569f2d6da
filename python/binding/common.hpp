#pragma once

// The extension is private. python/cemkit checks types and shapes, and gives results their classes.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>
#include <nanobind/typing.h>

#include <span>
#include <vector>

#include "binding/gil.hpp"

namespace cem::python {

namespace nb = nanobind;

using Record = nb::typed<nb::dict, nb::str, nb::any>;
template <class Number>
using Input = nb::ndarray<const Number, nb::c_contig, nb::device::cpu>;
using Floats = Input<float>;

template <class Number>
std::span<const Number> span_of(const Input<Number>& array) {
  return {array.data(), array.size()};
}

template <class Number>
std::vector<Number> vector_of(const Input<Number>& array) {
  return {array.data(), array.data() + array.size()};
}

/// A NumPy array that owns its numbers.
using Output = nb::ndarray<nb::numpy, float>;
Output array_of(std::vector<float> numbers, std::initializer_list<std::size_t> shape);
Output copy_of(std::span<const float> numbers);
Output rows_of(std::span<const float> numbers, std::size_t width);

void bind_episodes(nb::module_& module);
void bind_model(nb::module_& module);
void bind_optimizer(nb::module_& module);
void bind_planner(nb::module_& module);
void bind_policy(nb::module_& module);
void bind_simulator(nb::module_& module);
void bind_trainer(nb::module_& module);

}  // namespace cem::python
