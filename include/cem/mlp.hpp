#pragma once

#include <array>
#include <cstddef>
#include <type_traits>

#include "cem/detail/network.hpp"
#include "cem/detail/table.hpp"
#include "cem/random.hpp"

namespace cem {

struct Policy;

namespace detail {

/// The part of an Mlp that does not depend on its shape.
class MlpTable : public Table {
 public:
  /// Takes the scaling and the layers of a policy, or of each member of an ensemble.
  /// Throws InputError, and changes nothing, if one has the wrong shape.
  void assign(const Policy* members, std::size_t count);
  void assign(const Policy& network) { assign(&network, 1); }
  template <class Policies>
  requires requires(Policies all) { all.data(); }
  void assign(const Policies& members) { assign(members.data(), members.size()); }
  /// The same from a JSON file.
  void load(const char* file);

  [[nodiscard]] CEM_INLINE int members() const { return members_; }

  /// Throws InputError if there is no network yet.
  void check() const;

 protected:
  /// The weights of this many units for one input lie together, in one cache line.
  static constexpr int panel = 16;

  MlpTable(int inputs, int outputs, int width) noexcept
      : inputs_(inputs), outputs_(outputs), width_(width) {}

  // A member is its scaling, then for each layer a line of (width, activation, whether it is the
  // last) and for each panel of units their biases and their weights for each input.
  [[nodiscard]] CEM_INLINE const float* member(int index) const {
    return floats() + index * member_size_;
  }
  CEM_INLINE static constexpr int padded(int count) { return (count + panel - 1) / panel * panel; }
  [[nodiscard]] CEM_INLINE int widest() const { return widest_; }

 private:
  int inputs_, outputs_, width_;
  int members_ = 0;
  int widest_ = 0;
  std::size_t member_size_ = 0;
};

}  // namespace detail

/// A dense network with its normalisers, or an ensemble of them, to be a field of a model.
/// `Width` is the most units that a hidden layer may have. The weights may change between calls:
/// a planner allocates only if there are more than it has yet seen.
template <int Inputs, int Outputs, int Width = 256>
class Mlp : public detail::MlpTable {
 public:
  Mlp() noexcept : MlpTable(Inputs, Outputs, Width) {}

  /// Each rollout keeps to one member. Predicted states use the mean of all.
  template <class T>
  CEM_INLINE std::array<T, Outputs> operator()(const std::array<T, Inputs>& input,
                                               const auto& context) const {
    const detail::RolloutId rollout = context.rollout;
    const bool one_member = !rollout.nominal && rollout.lanes.stride == 0 && members() > 0;
    const int first = one_member ? static_cast<int>(rollout.lanes.first % members()) : 0;
    std::array<T, Outputs> result{};
    for (int index = first; index < (one_member ? first + 1 : members()); ++index) {
      const std::array<T, Outputs> output = evaluate(member(index), input);
      const T share = one_member ? T(1) : share_of<T>(index, rollout);
      CEM_UNROLL
      for (int i = 0; i < Outputs; ++i) result[i] += cem::where(share > 0, share * output[i], 0);
    }
    return result;
  }

  /// The mean of all members.
  template <class T>
  CEM_INLINE std::array<T, Outputs> operator()(const std::array<T, Inputs>& input) const {
    struct {
      detail::RolloutId rollout{{}, true};
    } context;
    return (*this)(input, context);
  }

 private:
  /// A GPU keeps layers this narrow in registers, which takes unrolling every loop over them.
  static constexpr int narrow = 32;

  CEM_INLINE static constexpr int larger(int a, int b) { return a > b ? a : b; }
  CEM_INLINE static constexpr int room(int width) {
    return padded(larger(width, larger(Inputs, Outputs)));
  }

  template <class T>
  CEM_INLINE T share_of(int index, detail::RolloutId rollout) const {
    if (rollout.nominal) return T(1) / members();
    const auto is_member = [&](int lane) {
      const auto [first, stride] = rollout.lanes;
      return static_cast<int>((first + lane * stride) % members()) == index ? 1.0F : 0.0F;
    };
    if constexpr (detail::Plain<T>) {
      return is_member(0);
    } else {
      float shares[T::lanes];
      for (int lane = 0; lane < T::lanes; ++lane) shares[lane] = is_member(lane);
      return T::load(shares);
    }
  }

  template <class T>
  CEM_INLINE std::array<T, Outputs> evaluate(const float* member,
                                             const std::array<T, Inputs>& input) const {
    if constexpr (detail::lanes_of<T> == 1 && room(1) <= narrow && room(Width) > narrow) {
      if (widest() <= narrow) return forward<narrow>(member, input);
    }
    return forward<room(Width)>(member, input);
  }

  /// Calls `body(i)` for each multiple of `stride` below `count`, which is at most `Room`.
  template <int Room, class Body>
  CEM_INLINE static void repeat(int count, int stride, const Body& body) {
    if constexpr (detail::on_gpu && Room <= narrow) {
      CEM_UNROLL
      for (int i = 0; i < Room; i += stride) {
        if (i < count) body(i);
      }
    } else {
      for (int i = 0; i < count; i += stride) body(i);
    }
  }

  /// Sums `Units` neighbours in a panel at once, so that each input is loaded once for all of them.
  template <int Units, int Room, class T>
  CEM_INLINE static void sum_units(const float* first, const T* values, int count, T* to) {
    // A GPU loads four weights at once only if it copies an aligned struct whole.
    struct alignas(16) Line {
      float weights[Units];
    };
    const auto* lines = reinterpret_cast<const Line*>(first);
    T sums[Units];
    CEM_UNROLL
    for (int k = 0; k < Units; ++k) sums[k] = lines->weights[k];
    repeat<Room>(count, 1, [&](int i) {
      // For a lone rollout, GCC should vectorise across the units and not along this loop.
      if constexpr (!detail::on_gpu) asm("");
      const T value = values[i];
      const std::conditional_t<detail::on_gpu, Line, const Line&> line =
          lines[(i + 1) * (panel / Units)];
      CEM_UNROLL
      for (int k = 0; k < Units; ++k) sums[k] += line.weights[k] * value;
    });
    CEM_UNROLL
    for (int k = 0; k < Units; ++k) to[k] = sums[k];
  }

  template <int Room, class T>
  CEM_INLINE static std::array<T, Outputs> forward(const float* scaling,
                                                   const std::array<T, Inputs>& input) {
    // Sums of SIMD lanes take half of the registers, and AVX-512 has twice as many of those.
    constexpr int few = 4;
    constexpr int in_lanes = detail::lanes_of<T> == 32 ? 2 * few : few;
    constexpr int together = detail::lanes_of<T> == 1 ? panel : in_lanes;
    T values[Room], sums[Room];
    CEM_UNROLL
    for (int i = 0; i < Inputs; ++i) values[i] = detail::scale_input(scaling, i, input[i]);

    const float* next = scaling + padded(detail::scaling_size(Inputs, Outputs));
    int count = Inputs;
    for (bool last = false; !last;) {
      const auto width = static_cast<int>(next[0]);
      const auto activation = static_cast<Activation>(static_cast<int>(next[1]));
      last = next[2] != 0;
      next += panel;
      if (together > few && width <= few) {
        sum_units<few, Room>(next, values, count, sums);
      } else {
        repeat<Room>(width, together, [&](int unit) {
          const int within = unit % panel, first = (unit - within) * (count + 1) + within;
          sum_units<together, Room>(next + first, values, count, sums + unit);
        });
      }
      next += std::ptrdiff_t{padded(width)} * (count + 1);
      repeat<Room>(width, 1,
                   [&](int unit) { values[unit] = detail::activate(activation, sums[unit]); });
      count = width;
    }

    std::array<T, Outputs> output;
    CEM_UNROLL
    for (int i = 0; i < Outputs; ++i)
      output[i] = detail::scale_output(scaling, Inputs, i, values[i]);
    return output;
  }
};

}  // namespace cem
