#include "cli/training_log.hpp"

#include <fstream>

#include "base/require.hpp"

namespace cem::cli {
namespace {

using namespace detail;

constexpr std::string_view header = "iteration,cost,spread,validation_cost,validation_success_rate";

std::uintmax_t bytes_to_keep(const std::string& path, int done) {
  if (done == 0 || is_special_file(path)) return 0;
  std::ifstream file(path, std::ios::binary);
  std::string line;
  if (!std::getline(file, line)) return 0;
  if (line != header) refuse("log", quote(path), "a new file, or the log of the resumed run");

  // A log that began at a resumed iteration has no earlier rows, and may have none to keep.
  std::uintmax_t bytes = line.size() + 1;
  int last = 0;
  while (std::getline(file, line) && !file.eof()) {
    int iteration = 0;
    std::from_chars(line.data(), line.data() + line.size(), iteration);
    if (iteration > done || iteration <= last) break;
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

TrainingLog::TrainingLog(const std::string& path, int done)
    : kept_bytes_(bytes_to_keep(path, done)), file_(path, kept_bytes_) {
  if (kept_bytes_ == 0) file_.append(concat(header, '\n'));
}

void TrainingLog::add(const TrainingProgress& progress) {
  const std::optional<Validation>& best = progress.validation;
  file_.append(concat(progress.iteration, ',', progress.cost, ',', progress.spread, ',',
                      best ? concat(best->cost) : "", ',',
                      best && best->success_rate ? concat(*best->success_rate) : "", '\n'));
}

}  // namespace cem::cli
