#pragma once

#include <array>
#include <cstddef>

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
  /// Units are evaluated this many at a time, so that each input is loaded once for all of them.
  static constexpr int block = 4;

  MlpTable(int inputs, int outputs, int width) noexcept
      : inputs_(inputs), outputs_(outputs), width_(width) {}

  // A member is its scaling, then for each layer a block of (width, activation, whether it is the
  // last) and for each block of units their biases and their weights for each input.
  [[nodiscard]] CEM_INLINE const float* member(int index) const {
    return floats() + index * member_size_;
  }
  CEM_INLINE static constexpr int padded(int count) { return (count + block - 1) / block * block; }

 private:
  int inputs_, outputs_, width_;
  int members_ = 0;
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
  CEM_INLINE static constexpr int larger(int a, int b) { return a > b ? a : b; }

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
  CEM_INLINE static std::array<T, Outputs> evaluate(const float* scaling,
                                                    const std::array<T, Inputs>& input) {
    T values[2][padded(larger(Width, larger(Inputs, Outputs)))];
    int side = 0;
    CEM_UNROLL
    for (int i = 0; i < Inputs; ++i) values[0][i] = detail::scale_input(scaling, i, input[i]);

    const float* next = scaling + padded(detail::scaling_size(Inputs, Outputs));
    int count = Inputs;
    for (bool last = false; !last; side = 1 - side) {
      const auto width = static_cast<int>(next[0]);
      const auto activation = static_cast<Activation>(static_cast<int>(next[1]));
      last = next[2] != 0;
      next += block;
      for (int unit = 0; unit < width; unit += block) {
        const auto* weights = static_cast<const float*>(__builtin_assume_aligned(next, 16));
        T sums[block] = {weights[0], weights[1], weights[2], weights[3]};
        for (int i = 0; i < count; ++i) {
          weights += block;
          const T value = values[side][i];
          CEM_UNROLL
          for (int k = 0; k < block; ++k) sums[k] += weights[k] * value;
        }
        next = weights + block;
        CEM_UNROLL
        for (int k = 0; k < block; ++k) values[1 - side][unit + k] = sums[k];
      }
      for (int unit = 0; unit < width; ++unit)
        values[1 - side][unit] = detail::activate(activation, values[1 - side][unit]);
      count = width;
    }

    std::array<T, Outputs> output;
    CEM_UNROLL
    for (int i = 0; i < Outputs; ++i)
      output[i] = detail::scale_output(scaling, Inputs, i, values[side][i]);
    return output;
  }
};

}  // namespace cem
