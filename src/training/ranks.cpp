#include "training/ranks.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>

#include "base/text.hpp"
#include "cem/error.hpp"
#include "cuda/gpu_engine.hpp"

namespace cem::detail {
namespace {

template <class Kind>
struct Shared : Kind, OnEveryRank {
  using Kind::Kind;
};

std::string pack(const Facts& facts) {
  std::string text;
  for (const auto& [name, value] : facts) text += concat(name, '\0', value, '\0');
  return text;
}

Facts unpack(std::string_view text) {
  const auto next = [&] {
    std::string part(text.substr(0, text.find('\0')));
    text.remove_prefix(part.size() + 1);
    return part;
  };
  Facts facts;
  while (!text.empty()) facts.push_back({next(), next()});
  return facts;
}

std::string value_in(const Facts& facts, const std::string& name) {
  const auto found = std::ranges::find(facts, name, &Facts::value_type::first);
  return found == facts.end() ? "absent" : found->second;
}

struct Seat {
  std::array<char, HOST_NAME_MAX + 1> machine{};
  cpu_set_t cores{};
};

/// A core that several ranks may run on goes to each of them in turn.
int cores_of(std::size_t index, const std::vector<Seat>& neighbours) {
  std::vector<int> counts(neighbours.size());
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    int* fewest = nullptr;
    for (std::size_t i = 0; i < neighbours.size(); ++i) {
      if (CPU_ISSET(core, &neighbours[i].cores) && (fewest == nullptr || counts[i] < *fewest))
        fewest = &counts[i];
    }
    if (fewest != nullptr) ++*fewest;
  }
  return std::max(counts[index], 1);
}

}  // namespace

std::vector<std::string> Ranks::gather_text(std::string_view mine) const {
  const std::vector<std::size_t> lengths = gather(mine.size());
  const std::size_t block = std::ranges::max(lengths);
  std::string blocks(block * size(), '\0');
  blocks.replace(block * rank(), mine.size(), mine);
  if (team_) team_->all_gather(std::as_writable_bytes(std::span(blocks)));
  std::vector<std::string> all(size());
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = blocks.substr(block * i, lengths[i]);
  return all;
}

void Ranks::together(const std::function<void()>& step) const {
  if (size() == 1) return step();
  enum class Outcome { done, refused, failed };
  Outcome mine = Outcome::done;
  std::string message;
  try {
    step();
  } catch (const std::exception& error) {
    mine = dynamic_cast<const InputError*>(&error) != nullptr ? Outcome::refused : Outcome::failed;
    message = error.what();
  }
  const std::vector<Outcome> outcomes = gather(mine);
  const auto first = std::ranges::find_if(outcomes, [](Outcome o) { return o != Outcome::done; });
  if (first == outcomes.end()) return;
  const auto culprit = first - outcomes.begin();
  message =
      concat(culprit == 0 ? "" : concat("rank ", culprit, ": "), gather_text(message)[culprit]);
  if (*first == Outcome::refused) throw Shared<InputError>(message);
  throw Shared<Error>(message);
}

void Ranks::require_same(const Facts& facts) const {
  const std::vector<std::string> all = gather_text(pack(facts));
  const auto odd = std::ranges::find_if(all, [&](const auto& text) { return text != all[0]; });
  if (odd == all.end()) return;
  const Facts wanted = unpack(all[0]), found = unpack(*odd);
  for (const Facts* side : {&wanted, &found}) {
    for (const auto& [name, value] : *side) {
      if (value_in(found, name) == value_in(wanted, name)) continue;
      throw Shared<InputError>(concat(name, " is ", value_in(found, name), " on rank ",
                                      odd - all.begin(), ", but must be ", value_in(wanted, name),
                                      ", as on rank 0"));
    }
  }
}

TrainerOptions Ranks::share_machine(TrainerOptions options) const {
  if (size() == 1) return options;
  Seat mine;
  gethostname(mine.machine.data(), HOST_NAME_MAX);
  sched_getaffinity(0, sizeof mine.cores, &mine.cores);
  std::vector<Seat> seats = gather(mine);
  const auto elsewhere = [&](const Seat& seat) { return seat.machine != mine.machine; };
  const auto local_rank = rank() - std::count_if(seats.begin(), seats.begin() + rank(), elsewhere);
  std::erase_if(seats, elsewhere);
  together([&] {
    // A stream belongs to a GPU, which the caller has therefore chosen.
    if (options.backend != Backend::cpu && options.cuda_stream == nullptr)
      take_gpu(static_cast<int>(local_rank));
  });
  if (options.threads == 0) options.threads = cores_of(local_rank, seats);
  return options;
}

}  // namespace cem::detail
