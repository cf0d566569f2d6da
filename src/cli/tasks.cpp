#include "cli/tasks.hpp"

#include "base/require.hpp"
#include "cem/tasks/cartpole.hpp"
#include "cem/tasks/navigate.hpp"
#include "cem/tasks/pendulum.hpp"

namespace cem::cli {

std::vector<Task> built_in_tasks() {
  return {
      {{tasks::Navigate{}, "navigate"}, "drive a car to a goal anywhere, and stop"},
      {{tasks::NavigateClassic{}, "navigate-classic"},
       "the same car, seeing its raw state, between two small regions"},
      {{tasks::CartPole{}, "cartpole"}, "swing up a pole on a cart, and hold it"},
      {{tasks::Pendulum{}, "pendulum"}, "swing up a weakly driven pendulum, as in Gymnasium"},
  };
}

AnyModel find_task(std::string_view name) {
  const std::vector<Task> tasks = built_in_tasks();
  std::vector<std::string> known;
  known.reserve(tasks.size());
  for (const Task& task : tasks) known.push_back(task.model.name());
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
