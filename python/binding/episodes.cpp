#include "binding/episodes.hpp"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>

#include "base/files.hpp"
#include "binding/model.hpp"
#include "binding/options.hpp"
#include "binding/policy.hpp"
#include "cem/page.hpp"
#include "cem/system.hpp"

namespace cem::python {
namespace {

Record record_of(const Episode& episode) {
  std::vector<float> states, controls, costs, terms;
  const auto append = [](std::vector<float>& to, std::span<const float> row) {
    to.insert(to.end(), row.begin(), row.end());
  };
  for (int step = 0; step < episode.steps(); ++step) {
    append(states, episode.state(step));
    append(controls, episode.control(step));
    append(terms, episode.terms(step));
    costs.push_back(episode.cost(step));
  }
  append(states, episode.state(episode.steps()));
  Record record;
  record["states"] = copy_of(states);
  record["controls"] = copy_of(controls);
  record["costs"] = copy_of(costs);
  record["terms"] = copy_of(terms);
  record["cost"] = episode.cost();
  record["final_cost"] = episode.final_cost();
  record["violation"] = episode.violation();
  record["success"] = episode.success();
  return record;
}

/// Episodes of a model under one controller. It serves one call.
class Run {
 public:
  Run(const Model& model, int episodes, const Floats& starts, bool record, bool page)
      : model_(model.frozen()) {
    options_.episodes = episodes;
    options_.starts = vector_of(starts);
    if (record)
      options_.on_episode = [this](const Episode& episode) { episodes_.push_back(episode); };
    if (page) page_.emplace(*model_, model_->name());
  }
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

  Record evaluate(const Record& policy_record, const Record& keywords) {
    const Policy policy = policy_from(policy_record);
    const ComputeOptions compute = with_keywords(ComputeOptions(), keywords);
    return report(interruptibly([&] {
      return page_ ? page_->evaluate(policy, options_, compute)
                   : cem::evaluate(*model_, policy, options_, compute);
    }));
  }

  Record open_loop(const Floats& controls, const Record& keywords) {
    const std::uint64_t seed = with_keywords(ComputeOptions(), keywords).seed;
    return report(interruptibly([&] {
      return page_ ? page_->run_open_loop(vector_of(controls), options_, seed)
                   : run_open_loop(*model_, vector_of(controls), options_, seed);
    }));
  }

  Record closed_loop(const Record& keywords, const Model& plant, const Floats& initial_plan,
                     const std::vector<Floats>& candidates) {
    const MpcOptions mpc = with_keywords(plan_defaults(*model_), keywords);
    options_.plant = *plant.frozen();
    options_.initial_plan = vector_of(initial_plan);
    for (const Floats& candidate : candidates) options_.candidates.push_back(vector_of(candidate));
    const ClosedLoopScore score = interruptibly([&] {
      return page_ ? page_->run_closed_loop(mpc, options_)
                   : run_closed_loop(*model_, mpc, options_);
    });

    nb::dict terms;
    for (const CostTerm& term : score.plan_terms) terms[nb::cast(term.name)] = term.cost;
    Record record = report(score);
    record["times_ms"] = copy_of(score.times_ms);
    record["median_ms"] = score.median_ms;
    record["p99_ms"] = score.p99_ms;
    record["max_ms"] = score.max_ms;
    record["failed_plans"] = score.failed_plans;
    record["infeasible_plans"] = score.infeasible_plans;
    record["mean_iterations"] = score.mean_iterations;
    record["plan_terms"] = terms;
    return record;
  }

 private:
  [[nodiscard]] Record report(const Score& score) const {
    nb::list recorded;
    for (const Episode& episode : episodes_) recorded.append(record_of(episode));
    Record record = python::record_of(score);
    record["recorded"] = recorded;
    record["page"] = page_ ? nb::cast(page_->html()) : nb::none();
    return record;
  }

  std::shared_ptr<const AnyModel> model_;
  EpisodeOptions options_;
  std::vector<Episode> episodes_;
  std::optional<Page> page_;
};

}  // namespace

Record record_of(const Score& score) {
  Record record;
  record["backend"] = name_of(score.backend);
  record["episodes"] = score.episodes;
  record["cost"] = score.cost;
  record["success_rate"] = score.success_rate;
  record["violation_rate"] = score.violation_rate;
  return record;
}

void bind_episodes(nb::module_& module) {
  nb::class_<Run>(module, "Run")
      .def(nb::init<const Model&, int, const Floats&, bool, bool>())
      .def("evaluate", &Run::evaluate)
      .def("open_loop", &Run::open_loop)
      .def("closed_loop", &Run::closed_loop);
  module.def("write_file", [](const std::filesystem::path& file, const nb::bytes& contents) {
    detail::write_file(file, {contents.c_str(), contents.size()});
  });
}

}  // namespace cem::python
