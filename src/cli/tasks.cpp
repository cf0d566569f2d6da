#include "cli/tasks.hpp"

#include "base/require.hpp"
#include "cem/tasks/list.hpp"

namespace cem::cli {

AnyModel find_task(std::string_view name) {
  const std::vector<tasks::Task> tasks = tasks::all();
  std::vector<std::string> known;
  known.reserve(tasks.size());
  for (const tasks::Task& task : tasks) known.push_back(task.model.name());
  return tasks[detail::find_name("task", name, known)].model;
}

AnyModel task_of(const Policy& policy, std::string_view file) {
  return detail::with_context(file, [&] {
    AnyModel model = find_task(policy.task);
    for (const auto& [name, value] : policy.fields) model.set(name, value);
    return model;
  });
}

}  // namespace cem::cli
