#include "training/resume.hpp"

#include <algorithm>
#include <numeric>

#include "base/require.hpp"
#include "policy/packed_policy.hpp"
#include "training/stored_options.hpp"

namespace cem::detail {
namespace {

template <class Value>
void require_same(std::string_view name, const Value& given, const Value& stored) {
  if (given != stored) refuse(name, as_text(given), as_text(stored), ", as in the checkpoint");
}

/// What the model has gained since is let through, so that old checkpoints still resume.
template <class Value>
void require_all_same(std::string_view kind,
                      const std::vector<std::pair<std::string, Value>>& given,
                      const std::map<std::string, Value>& stored, std::string_view aspect = "") {
  for (const auto& [name, value] : stored) {
    const auto found = std::ranges::find(given, name, &std::pair<std::string, Value>::first);
    if (found == given.end())
      throw InputError(
          concat("the checkpoint has a ", kind, " ", quote(name), " that the model lacks"));
    require_same(concat(aspect, kind, " ", quote(name)), found->second, value);
  }
}

std::size_t triangle_size(const SearchView& view) {
  const std::size_t side = view.covariance == nullptr ? 0 : view.dimension;
  return side * (side + 1) / 2;
}

/// Calls `visit` with each entry's place in a checkpoint's triangle, and its place in the view.
void for_each_entry(const SearchView& view, int problem, const auto& visit) {
  if (view.covariance == nullptr) return;
  std::size_t stored = 0;
  for (int column = 0; column < view.dimension; ++column) {
    for (int row = column; row < view.dimension; ++row)
      visit(stored++, view.entry(problem, row, column));
  }
}

/// A task's name, as in "robot.hpp" or "robot.hpp:Arm". No other kind of name has a dot.
struct HeaderName {
  explicit HeaderName(std::string_view name)
      : file(name.substr(0, name.find(':', name.rfind('.')))), type(name.substr(file.size())) {}

  [[nodiscard]] bool is_header() const { return file.find('.') != std::string_view::npos; }

  std::string_view file;
  std::string_view type;
};

}  // namespace

bool is_moved_header(std::string_view name, std::string_view stored) {
  const HeaderName now(name);
  const HeaderName then(stored);
  return now.is_header() && then.is_header() &&
         (now.type.empty() || then.type.empty() || now.type == then.type);
}

bool is_same_task(std::string_view name, std::string_view stored) {
  return name == stored ||
         (is_moved_header(name, stored) && HeaderName(name).file == HeaderName(stored).file);
}

float mean_spread(std::span<const float> stddev) {
  return std::reduce(stddev.begin(), stddev.end()) / static_cast<float>(stddev.size());
}

void check_resumable(const Checkpoint& checkpoint, const AnyModel& model,
                     const TrainerOptions& options) {
  if (!is_moved_header(model.name(), checkpoint.start.task))
    require_same("the task", model.name(), checkpoint.start.task);
  require_all_same("field", model.fields(), checkpoint.start.fields);
  require_all_same("table", model.tables(), checkpoint.start.tables, "the checksum of ");
  for_each_fixed_option([&](const char* name, auto member) {
    require_same(name, options.*member, checkpoint.options.*member);
  });
  if (options.iterations < checkpoint.iteration) {
    refuse("iterations", options.iterations, "at least the ", checkpoint.iteration,
           " that the checkpoint has run");
  }

  require_between("validation_interval", checkpoint.validation_interval, 1, limit::iterations);
  const bool exploring = checkpoint.phase == Checkpoint::Phase::exploring;
  require_between("the checkpoint's iteration", checkpoint.iteration, 0,
                  exploring ? options.exploring_iterations : limit::iterations);
  if (checkpoint.champion) {
    check_numbers("champion.weights", checkpoint.champion->weights,
                  pack(checkpoint.start).weights.size(), "weight");
  }
}

std::vector<Checkpoint::Gaussian> gaussians_of(const Search& search) {
  const SearchView& view = search.view();
  std::vector<Checkpoint::Gaussian> gaussians;
  for (int problem = 0; problem < view.problems; ++problem) {
    const std::size_t first = view.coordinate(problem, 0);
    Checkpoint::Gaussian& gaussian = gaussians.emplace_back();
    gaussian.mean.assign(view.mean + first, view.mean + first + view.dimension);
    gaussian.stddev.assign(view.stddev + first, view.stddev + first + view.dimension);
    for_each_entry(view, problem, [&](std::size_t /*stored*/, std::size_t entry) {
      gaussian.covariance.push_back(view.covariance[entry]);
      gaussian.factor.push_back(view.factor[entry]);
    });
  }
  return gaussians;
}

void restore(Search& search, const Checkpoint& checkpoint) {
  const SearchView& view = search.view();
  if (std::ssize(checkpoint.searches) != view.problems)
    refuse("the checkpoint's number of searches", checkpoint.searches.size(), view.problems);
  for (int problem = 0; problem < view.problems; ++problem) {
    const Checkpoint::Gaussian& gaussian = checkpoint.searches[problem];
    const std::string name = concat("searches[", problem, "].");
    check_numbers(name + "mean", gaussian.mean, view.dimension, "weight");
    check_numbers(name + "stddev", gaussian.stddev, view.dimension, "weight");
    check_numbers(name + "factor", gaussian.factor, triangle_size(view), "entry of its triangle");
    if (gaussian.covariance.size() != gaussian.factor.size()) {
      refuse(concat("the length of ", name, "covariance"), gaussian.covariance.size(),
             gaussian.factor.size());
    }
    std::ranges::copy(gaussian.mean, view.mean + view.coordinate(problem, 0));
    std::ranges::copy(gaussian.stddev, view.stddev + view.coordinate(problem, 0));
    for_each_entry(view, problem, [&](std::size_t stored, std::size_t entry) {
      view.covariance[entry] = gaussian.covariance[stored];
      view.factor[entry] = gaussian.factor[stored];
    });
  }
  view.settings->iteration = checkpoint.iteration;
}

}  // namespace cem::detail
