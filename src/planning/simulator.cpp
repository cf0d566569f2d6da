#include "cem/simulator.hpp"

#include <algorithm>
#include <utility>

#include "base/require.hpp"

namespace cem {
namespace {

const Simulator& simulator_at(const void* data) {
  return **static_cast<const Simulator* const*>(data);
}

}  // namespace

Simulator::Simulator(std::vector<Range> bounds, Price price, double dt)
    : bounds_(std::move(bounds)), price_(std::move(price)), dt_(dt) {
  using namespace detail;
  require_between("the number of bounds", std::ssize(bounds_), 1, limit::dimension);
  require_positive("dt", dt, limit::seconds);
  if (!price_) refuse("price", "empty", "a function");
  type_.name = "this Simulator";
  type_.size = sizeof(void*);
  for (std::size_t i = 0; i < bounds_.size(); ++i)
    type_.control_names.push_back(concat("u[", i, "]"));
  type_.copy = [](const void* /*data*/) -> std::shared_ptr<void> {
    throw InputError("a Simulator can only be planned with, by AnyMpc");
  };
  type_.bounds = [](const void* data, Range* ranges) {
    std::ranges::copy(simulator_at(data).bounds_, ranges);
  };
  type_.dt = [](const void* data) { return simulator_at(data).dt_; };
}

void Simulator::set_bounds(const std::vector<Range>& bounds) {
  if (bounds.size() != bounds_.size())
    detail::refuse("the number of bounds", bounds.size(), bounds_.size(), ", as at set-up");
  bounds_ = bounds;
}

const Simulator* Simulator::behind(ModelRef model) {
  return model.type().simulate == nullptr ? &simulator_at(model.data()) : nullptr;
}

}  // namespace cem
