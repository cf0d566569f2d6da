#include "base/require.hpp"
#include "cem/tasks/list.hpp"
#include "cli/commands.hpp"
#include "cli/outputs.hpp"

namespace cem::cli {

void export_policy(const Request& request) {
  const Policy policy = Policy::load(request.subject);
  ExportSettings settings;
  request.apply_flags(settings.options());
  if (settings.out.empty()) throw InputError("--out is required, as in --out policy.h");
  check_outputs({{"out", settings.out}}, {request.subject});

  // A policy for the user's own model is exported too, without names.
  CNames names{settings.prefix};
  for (const auto& [model, summary] : tasks::all()) {
    if (model.name() != policy.task) continue;
    if (model.observation_names().size() == policy.input.offset.size())
      names.inputs = model.observation_names();
    if (model.control_names().size() == policy.output.low.size())
      names.outputs = model.control_names();
  }
  export_c(policy, settings.out, names);
}

}  // namespace cem::cli
