#include <iostream>

#include "base/require.hpp"
#include "cli/commands.hpp"
#include "cli/outputs.hpp"
#include "cli/tasks.hpp"

namespace cem::cli {
namespace {

/// A policy is exported without its model too, but then its inputs and outputs have no names.
std::optional<LoadedModel> model_for_names(const Policy& policy, const Request& request) {
  if (!request.model.empty()) return named_model(request);
  if (const auto task = built_in_task(policy.task)) return LoadedModel{task->model, {}};
  return {};
}

}  // namespace

void export_policy(const Request& request) {
  const Policy policy = Policy::load(request.subject);
  ExportSettings settings;
  request.apply_flags(settings.options());
  if (settings.out.empty()) throw InputError("--out is required, as in --out policy.h");
  check_outputs({{"out", settings.out}}, {request.subject});

  for (const char* other : {".json", ".onnx", ".ckpt"}) {
    if (settings.out.ends_with(other))
      detail::refuse("out", detail::quote(settings.out), "named as a C header, such as policy.h");
  }

  CNames names{settings.prefix};
  if (const auto model = model_for_names(policy, request)) {
    check_outputs({{"out", settings.out}}, with_files_of(*model, {}, {}));
    if (model->observation_names().size() == policy.input.offset.size())
      names.inputs = model->observation_names();
    if (model->control_names().size() == policy.control_size())
      names.outputs = model->control_names();
  } else if (names_a_header(policy.task)) {
    // The model is not read here, but a slip of the hand must not replace it.
    if (std::filesystem::path(settings.out).filename() ==
        policy.task.substr(0, policy.task.find(':')))
      detail::refuse("out", detail::quote(settings.out),
                     "a different file from the model's header");
    std::cerr << "For the names of the inputs and outputs, run:\n  "
              << command_with_model(policy, request) << '\n';
  }
  export_c(policy, settings.out, names);
}

}  // namespace cem::cli
