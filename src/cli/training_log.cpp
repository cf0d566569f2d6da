#include "cli/training_log.hpp"

#include <algorithm>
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

/// A line without what an editor may have added to it.
std::string_view bare(std::string_view line) {
  if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

/// Whether the text is a row as a run writes it or, unless it must be `whole`, the start of one.
bool is_row(std::string_view text, bool whole) {
  const auto commas = std::ranges::count(text, ',');
  const std::size_t digits = text.find_first_not_of("0123456789");
  return (commas == 4 || (commas < 4 && !whole)) &&
         (digits == std::string_view::npos || text[digits] == ',') &&
         text.find_first_not_of("0123456789,.+-einfa") == std::string_view::npos;
}

/// Up to the end of the checkpoint's row. Only rows that the run will write again may follow it.
std::uintmax_t bytes_to_keep(const std::string& path, const Checkpoint& resumed) {
  const int done = resumed.iteration;
  if (done == 0 || is_special_file(path)) return 0;
  int number = 1;
  const auto refuse_stranger = [&] {
    refuse("log", quote(path),
           "a new file, or the log of the resumed run, which did not write line ", number);
  };
  std::ifstream file(path, std::ios::binary);
  std::string line;
  if (!std::getline(file, line)) return 0;
  if (bare(line) != header) refuse_stranger();

  // A log that began at a resumed iteration has no earlier rows, and may have none to keep.
  std::uintmax_t bytes = line.size();
  std::uintmax_t kept = 0;
  int last = 0;
  for (++number; std::getline(file, line); ++number) {
    bytes += 1 + line.size();
    const std::string_view row = bare(line);
    int iteration = 0;
    std::from_chars(row.data(), row.data() + row.size(), iteration);
    const bool vouched = iteration == done && row.ends_with(standing(resumed));
    const bool cut_short = file.eof() && !vouched && is_row(row, false);
    if (row.empty() || cut_short) continue;
    const bool own = iteration < done || vouched || (iteration > done && is_row(row, true));
    if (!own || iteration <= last || (last == 0 && iteration > done + 1)) refuse_stranger();
    if (last != 0 && last < done && iteration > done) break;
    if (vouched) kept = bytes;
    last = iteration;
  }
  if (last != 0 && last < done) {
    refuse(concat("the last iteration in log ", quote(path)), last, done,
           ", as in the checkpoint; name a new file to log from there on");
  }
  return kept;
}

}  // namespace

TrainingLog::TrainingLog(const std::string& path, const std::optional<Checkpoint>& resumed)
    : kept_bytes_(resumed ? bytes_to_keep(path, *resumed) : 0), file_(path, kept_bytes_) {
  file_.append(concat(kept_bytes_ == 0 ? header : "", '\n'));
}

void TrainingLog::add(const TrainingProgress& progress) {
  file_.append(concat(progress.iteration, ',', progress.cost,
                      standing(progress.spread, progress.validation), '\n'));
}

}  // namespace cem::cli
