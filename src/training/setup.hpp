#pragma once

// What a run begins from. Each function throws InputError for a bad model, option or policy.

#include "cem/any_model.hpp"
#include "cem/policy.hpp"

namespace cem::detail {

/// A policy with the options' shape, its scaling measured, and weights of zero.
Policy blank_policy(const AnyModel& model, const TrainerOptions& options);

/// The policy, labelled with this model's task, fields and tables, and kept within its bounds.
Policy adopt_policy(const AnyModel& model, const Policy& policy);

/// The options, with `hidden` and `activation` describing a valid policy.
TrainerOptions with_shape_of(const Policy& policy, TrainerOptions options);

/// Checks the options that a search does not.
const TrainerOptions& checked(const ModelType& type, const TrainerOptions& options);

/// If the fields differ from those that it was trained with, it may use all of the new bounds.
Policy with_bounds_of(const AnyModel& model, const Policy& policy);

}  // namespace cem::detail
