#pragma once

// Each command's options, listed once for its flags, its help and its settings file.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cem/options.hpp"

namespace cem::cli {

struct Option {
  std::string name;  // as in C++ and in a settings file; the flag has dashes for underscores
  std::string placeholder;
  std::string help;
  std::function<void(std::string_view)> set;
};

struct Outputs {
  std::string out{};
  std::string html{};
};

struct EpisodeSettings {
  int default_episodes;
  std::optional<int> episodes{};
  std::string cases{};
  Outputs files{};
};

// The options that each `options` returns write to the settings that made them.

struct TrainSettings {
  TrainerOptions trainer;
  Outputs files{};
  std::string from{};
  std::string resume{};
  std::string checkpoint{};
  std::string log{};
  std::vector<Option> options();
};

struct ExportSettings {
  std::string out;
  std::string prefix;
  std::vector<Option> options();
};

struct EvalSettings {
  ComputeOptions compute;
  EpisodeSettings run{.default_episodes = 1000};
  std::vector<Option> options();
};

struct PlanSettings {
  MpcOptions mpc;
  EpisodeSettings run{.default_episodes = 10};
  std::optional<int> steps{};
  std::string initial_plan{};
  std::string candidates{};
  std::vector<Option> options();
};

struct RolloutSettings {
  EpisodeSettings run{.default_episodes = 1};
  std::string controls{};
  std::uint64_t seed = 0;
  std::vector<Option> options();
};

struct CompileSettings {
  std::optional<int> architecture;
  std::string kernel_cache;
  std::vector<Option> options();
};

struct ViewSettings {
  MpcOptions mpc;
  bool planning = true;
  int port = 0;
  std::vector<Option> options();
};

}  // namespace cem::cli
