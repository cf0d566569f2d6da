#include "base/text.hpp"
#include "cem/system.hpp"
#include "cli/commands.hpp"
#include "cli/report.hpp"
#include "cli/tasks.hpp"

namespace cem::cli {
namespace {

std::vector<tasks::Task> chosen_tasks(const std::string& name) {
  if (name.empty()) return tasks::all();
  if (const auto task = built_in_task(name)) return {*task};
  return {{find_task(name), "your own model"}};
}

}  // namespace

void info(const Request& request) {
  const GpuStatus gpu = gpu_status();
  Report report{
      {"version", version()},
      {"backends", gpu.available ? Report::array({"cpu", "cuda"}) : Report::array({"cpu"})},
      {"gpu", gpu.available ? gpu.description : "none: " + gpu.description},
      {"instruction_set", name_of(widest_instruction_set())},
      {"cores", available_cores()}};
  for (const auto& [model, summary] : chosen_tasks(request.subject)) {
    Report& task = report["tasks"][model.name()];
    task = {{"summary", summary},
            {"state", model.state_names()},
            {"control", model.control_names()},
            {"observation", model.observation_names()}};
    for (const auto& [name, value] : model.fields()) task["fields"][name] = value;
    for (const auto& [name, checksum] : model.tables()) task["fields"][name] = "FILE";
    const MpcOptions mpc = plan_defaults(model);
    task["plan_defaults"] = {{"method", name_of(mpc.method)},
                             {"horizon", mpc.horizon},
                             {"knots", mpc.knots},
                             {"samples", mpc.samples},
                             {"iterations", mpc.iterations}};
    task["train_defaults"] = {{"hidden", detail::join(train_defaults(model).hidden, ",")}};
  }
  print(report, request.json);
}

}  // namespace cem::cli
