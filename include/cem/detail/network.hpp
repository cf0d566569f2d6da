#pragma once

// A small dense network on any number type. Weights lie layer by layer and unit by unit: a unit's
// bias, then a weight for each of its inputs.

#include <array>

#include "cem/choices.hpp"
#include "cem/math.hpp"

namespace cem::detail {

struct LayerShape {
  int width;
  Activation activation;

  bool operator==(const LayerShape&) const = default;
};

/// Widths chosen at run time, as on the CPU.
struct DynamicShape {
  const LayerShape* layers;
  int depth;   // layers, the output layer included
  int widest;  // of the hidden layers

  [[nodiscard]] CEM_INLINE LayerShape layer(int index) const { return layers[index]; }

  template <class Body>
  CEM_INLINE static void repeat(int count, const Body& body) {
    for (int i = 0; i < count; ++i) body(i);
  }

  template <class Load>
  CEM_INLINE static Load hold(const Load& load) {
    return load;
  }
};

/// Widths fixed when the kernel is compiled, as on the GPU.
template <int WeightCount, LayerShape... Layers>
struct FixedShape {
  static constexpr int depth = sizeof...(Layers);
  static constexpr int widest = [] {
    int result = 1;
    ((result = Layers.width > result ? Layers.width : result), ...);
    return result;
  }();
  // A thread has 255 registers, and the model needs some.
  static constexpr bool in_registers = WeightCount <= 176;

  CEM_INLINE static LayerShape layer(int index) {
    LayerShape result{};
    int i = 0;
    ((result = i++ == index ? LayerShape{Layers.width, Layers.activation} : result), ...);
    return result;
  }

  template <class Body>
  CEM_INLINE static void repeat(int count, const Body& body) {
    if constexpr (in_registers) {
      CEM_UNROLL
      for (int i = 0; i < count; ++i) body(i);
    } else {
      DynamicShape::repeat(count, body);
    }
  }

  /// Loads the weights once if they fit in registers, and leaves them in memory if not.
  template <class Load>
  CEM_INLINE static auto hold(const Load& load) {
    if constexpr (in_registers) {
      std::array<decltype(load(0)), WeightCount> weights;
      repeat(WeightCount, [&](int i) { weights[i] = load(i); });
      return [weights](int i) { return weights[i]; };
    } else {
      return load;
    }
  }
};

template <class T>
CEM_INLINE T activate(Activation activation, const T& x) {
  if (activation == Activation::leaky_relu) [[likely]] {
    return cem::max(x, 0.1F * x);
  }
  if (activation == Activation::linear) return x;
  if (activation == Activation::relu) return cem::max(x, 0);
  if (activation == Activation::tanh) return cem::tanh(x);
  return x / (1 + cem::exp(-x));
}

/// Evaluates the network. `weight(i)` gives a weight, and `scratch` holds `2 * shape.widest` `T`s.
template <class T, class Shape, class Weights>
CEM_INLINE void forward(const Shape& shape, const Weights& weight, const T* input, int inputs,
                        T* output, int outputs, T* scratch) {
  int first = 0;  // the current layer's first weight
  const auto unit = [&](Activation activation, const T* from, int count, int index) {
    const int row = first + index * (count + 1);
    T sum = weight(row);
    Shape::repeat(count, [&](int i) { sum += weight(row + 1 + i) * from[i]; });
    return activate(activation, sum);
  };
  const auto store_layer = [&](int index, const T* from, int count) {
    const LayerShape layer = shape.layer(index);
    T* to = scratch + index % 2 * shape.widest;
    Shape::repeat(layer.width, [&](int i) { to[i] = unit(layer.activation, from, count, i); });
    first += layer.width * (count + 1);
  };
  // The last hidden layer is never stored: each of its units goes straight into the outputs.
  const auto last_two_layers = [&](const T* from, int count) {
    const LayerShape hidden = shape.layer(shape.depth - 2);
    const int row_length = hidden.width + 1;
    const int last = first + hidden.width * (count + 1);
    Shape::repeat(outputs, [&](int o) { output[o] = weight(last + o * row_length); });
    Shape::repeat(hidden.width, [&](int h) {
      const T value = unit(hidden.activation, from, count, h);
      Shape::repeat(outputs,
                    [&](int o) { output[o] += weight(last + o * row_length + 1 + h) * value; });
    });
  };

  if (shape.depth == 2) [[likely]] {
    last_two_layers(input, inputs);
  } else if (shape.depth == 1) {
    Shape::repeat(outputs, [&](int o) { output[o] = unit(Activation::linear, input, inputs, o); });
  } else {
    const auto stored = [&](int index) { return scratch + index % 2 * shape.widest; };
    store_layer(0, input, inputs);
    Shape::repeat(shape.depth - 3,
                  [&](int i) { store_layer(i + 1, stored(i), shape.layer(i).width); });
    last_two_layers(stored(shape.depth - 3), shape.layer(shape.depth - 3).width);
  }
  const Activation last = shape.layer(shape.depth - 1).activation;
  if (last != Activation::linear) [[unlikely]] {
    Shape::repeat(outputs, [&](int o) { output[o] = activate(last, output[o]); });
  }
}

/// How many floats describe a policy's scaling: (offset, scale) for each input, then
/// (offset, scale, low, high) for each output. A discrete policy has only its choice for each.
CEM_INLINE constexpr int scaling_size(int inputs, int outputs) { return 2 * inputs + 4 * outputs; }

template <class T>
CEM_INLINE T scale_input(const float* scaling, int index, const T& value) {
  const float* rule = scaling + scaling_size(index, 0);
  return (value - rule[0]) * rule[1];
}

template <class T>
CEM_INLINE T scale_output(const float* scaling, int inputs, int index, const T& value) {
  const float* rule = scaling + scaling_size(inputs, index);
  return cem::clamp(rule[0] + rule[1] * value, rule[2], rule[3]);
}

/// The choice of the largest output, or of the first among equals.
template <class Shape, class T>
CEM_INLINE T choose(const float* choices, const T* output, int outputs) {
  T chosen = choices[0];
  T largest = output[0];
  Shape::repeat(outputs - 1, [&](int i) {
    chosen = cem::where(output[i + 1] > largest, choices[i + 1], chosen);
    largest = cem::max(largest, output[i + 1]);
  });
  return chosen;
}

/// A whole policy: scales `values` in place, evaluates the network, then scales and clips. If it is
/// `discrete`, the control is the first of the outputs alone.
template <class T, class Shape, class Weights>
CEM_INLINE void act(const Shape& shape, const Weights& weight, const float* scaling, T* values,
                    int inputs, T* control, int outputs, bool discrete, T* scratch) {
  Shape::repeat(inputs, [&](int i) { values[i] = scale_input(scaling, i, values[i]); });
  forward(shape, weight, values, inputs, control, outputs, scratch);
  if (discrete) {
    control[0] = choose<Shape>(scaling + scaling_size(inputs, 0), control, outputs);
    return;
  }
  Shape::repeat(outputs, [&](int o) { control[o] = scale_output(scaling, inputs, o, control[o]); });
}

}  // namespace cem::detail
