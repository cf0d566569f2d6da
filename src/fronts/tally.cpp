#include "fronts/tally.hpp"

#include "base/require.hpp"
#include "model/checks.hpp"

namespace cem::detail {

Tally::Tally(const ModelType& type, const EpisodeOptions& options)
    : type_(type), options_(options), episodes_(options.episodes) {
  const std::int64_t size = type.state_size();
  const std::int64_t given = std::ssize(options.starts);
  if (given % size != 0) refuse("the length of starts", given, "a multiple of the state's, ", size);
  require_between("episodes", given > 0 ? given / size : episodes_, 1, limit::episodes);
  if (given == 0) {
    require_start(type);
    return;
  }
  episodes_ = static_cast<int>(given / size);
  for (int episode = 0; episode < episodes_; ++episode)
    check_state(type, {start(episode), type.state_names.size()});
}

const float* Tally::start(int episode) const {
  return options_.starts.empty() ? nullptr : &options_.starts[episode * type_.state_names.size()];
}

void Tally::add(std::span<const float> record) {
  cost_ += record[RecordLayout::cost];
  successes_ += record[RecordLayout::success] != 0 ? 1 : 0;
  violations_ += record[RecordLayout::violation] != 0 ? 1 : 0;
  if (traced()) options_.on_episode(Episode(added_, type_.record(), record));
  ++added_;
}

Score Tally::score(Backend backend) const {
  Score score{backend, added_, cost_ / added_, {}};
  if (type_.has_success) score.success_rate = static_cast<double>(successes_) / added_;
  if (type_.has_violation) score.violation_rate = static_cast<double>(violations_) / added_;
  return score;
}

}  // namespace cem::detail
