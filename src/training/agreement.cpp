#include "training/agreement.hpp"

#include "base/checksum.hpp"
#include "policy/policy_file.hpp"
#include "search/keys.hpp"
#include "training/stored_options.hpp"

namespace cem::detail {
namespace {

template <class Number>
std::string_view bytes_of(const std::vector<Number>& numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)};
}

std::string checksum_of(const Checkpoint& run) {
  std::string bytes = concat(static_cast<int>(run.phase), ' ', run.validation_interval);
  for (const Checkpoint::Gaussian& search : run.searches)
    bytes += concat(bytes_of(search.mean), bytes_of(search.stddev), bytes_of(search.factor));
  if (run.champion) bytes += bytes_of(run.champion->weights);
  return checksum(bytes);
}

std::string describe(const Validation& score) {
  return concat(score.cost, score.success_rate ? concat(" with success ", *score.success_rate) : "",
                score.violation ? concat(" with violation ", *score.violation) : "");
}

/// Its weights are not zero, so that what controls do and cost shows too.
Validation try_policy(std::size_t weight_count, PolicyRunner& runner) {
  std::vector<float> weights(weight_count);
  for (std::size_t i = 0; i < weight_count; ++i)
    weights[i] = static_cast<float>(i * 37 % 64) / 64 - 0.5F;
  const PolicyScore score = runner.run(weights, stream_key(0, Purpose::validation));
  return {score.cost, score.success_rate, score.violation};
}

}  // namespace

Facts facts_of(const AnyModel& model, const Checkpoint& start, Backend backend,
               PolicyRunner& runner) {
  TrainerOptions used = start.options;
  used.backend = backend;
  if (backend != Backend::cpu) {
    used.instruction_set = InstructionSet::automatic;
  } else if (used.instruction_set == InstructionSet::automatic) {
    used.instruction_set = widest_instruction_set();
  }

  Facts facts{{"cemkit's version", std::string(version())},
              {"the model", ModelRef(model).type().name}};
  for (const auto& [name, value] : model.fields())
    facts.emplace_back(concat("field ", quote(name)), concat(value));
  for (const auto& [name, sum] : model.tables())
    facts.emplace_back(concat("the checksum of table ", quote(name)), sum);
  for_each_stored_option(
      [&](const char* name, auto member) { facts.emplace_back(name, as_text(used.*member)); });
  facts.emplace_back("the first iteration", concat(start.iteration));
  Policy unnamed = start.start;
  unnamed.task.clear();
  facts.emplace_back("the checksum of the starting policy", checksum(write_policy(unnamed)));
  facts.emplace_back("the model's cost for a trial policy",
                     describe(try_policy(start.searches.front().mean.size(), runner)));
  const Facts standing = standing_of(start, 0);
  facts.insert(facts.end(), standing.begin(), standing.end());
  return facts;
}

Facts standing_of(const Checkpoint& now, int leader) {
  return {{"the model's cost for the best policy",
           now.champion ? describe(now.champion->validation) : "none"},
          {"the leading search", concat(leader)},
          {"the checksum of the search", checksum_of(now)}};
}

}  // namespace cem::detail
