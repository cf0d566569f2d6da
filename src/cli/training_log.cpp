#include "cli/training_log.hpp"

#include <fstream>

#include "base/require.hpp"
#include "training/resume.hpp"

namespace cem::cli {
namespace {

using namespace detail;

constexpr std::string_view header = "iteration,cost,spread,validation_cost,validation_success_rate";

/// The end of a row, which is all of it that a checkpoint can vouch for.
std::string standing(float spread, const std::optional<Validation>& best) {
  return concat(',', spread, ',', best ? concat(best->cost) : "", ',',
                best && best->success_rate ? concat(*best->success_rate) : "");
}

std::string standing(const Checkpoint& checkpoint) {
  std::vector<float> stddev;
  for (const Checkpoint::Gaussian& search : checkpoint.searches)
    stddev.insert(stddev.end(), search.stddev.begin(), search.stddev.end());
  std::optional<Validation> best;
  if (checkpoint.champion) best = checkpoint.champion->validation;
  return standing(mean_spread(stddev), best);
}

std::uintmax_t bytes_to_keep(const std::string& path, const Checkpoint& resumed) {
  const int done = resumed.iteration;
  if (done == 0 || is_special_file(path)) return 0;
  const auto refuse_stranger = [&] {
    refuse("log", quote(path), "a new file, or the log of the resumed run");
  };
  std::ifstream file(path, std::ios::binary);
  std::string line;
  if (!std::getline(file, line)) return 0;
  // An editor may have added a byte-order mark, or ended the lines in "\r\n".
  const auto ends_in = [&](std::string_view text) {
    return line.ends_with(text) || line.ends_with(concat(text, '\r'));
  };
  if (!ends_in(header)) refuse_stranger();

  // A log that began at a resumed iteration has no earlier rows, and may have none to keep.
  std::uintmax_t bytes = line.size() + 1;
  int last = 0;
  while (std::getline(file, line) && !file.eof()) {
    int iteration = 0;
    std::from_chars(line.data(), line.data() + line.size(), iteration);
    if (last == 0 && iteration > done + 1) refuse_stranger();
    if (iteration > done || iteration <= last) break;
    if (iteration == done && !ends_in(standing(resumed))) refuse_stranger();
    last = iteration;
    bytes += line.size() + 1;
  }
  if (last != 0 && last != done) {
    refuse(concat("the last iteration in log ", quote(path)), last, done,
           ", as in the checkpoint; name a new file to log from there on");
  }
  return last == 0 ? 0 : bytes;
}

}  // namespace

TrainingLog::TrainingLog(const std::string& path, const std::optional<Checkpoint>& resumed)
    : kept_bytes_(resumed ? bytes_to_keep(path, *resumed) : 0), file_(path, kept_bytes_) {
  if (kept_bytes_ == 0) file_.append(concat(header, '\n'));
}

void TrainingLog::add(const TrainingProgress& progress) {
  file_.append(concat(progress.iteration, ',', progress.cost,
                      standing(progress.spread, progress.validation), '\n'));
}

}  // namespace cem::cli
