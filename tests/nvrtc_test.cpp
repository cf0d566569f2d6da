// What the compiler can tell of the rollout kernels with no GPU.

#include "cuda/nvrtc.hpp"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "cem/tasks/learned.hpp"
#include "cem/tasks/list.hpp"
#include "cem/tasks/navigate.hpp"
#include "cem/tasks/pendulum.hpp"
#include "cuda/cubin_cache.hpp"
#include "cuda/kernel_names.hpp"
#include "support/robots.hpp"
#include "support/targets.hpp"

namespace test {
namespace {

using namespace cem::detail;
using namespace cem::tasks;
using testing::HasSubstr;

const ModelType& type_of(cem::ModelRef model) { return model.type(); }

std::string resources(const ModelType& type, const std::string& kernel) {
  Program program = rollout_program(type.gpu_source, kernel, 90);
  program.options.emplace_back("--ptxas-options=--verbose");
  // With a driver present, NVRTC may answer from a cache of its own, and then reports nothing.
  program.options.push_back(concat("-DUNIQUE=", getpid(), std::time(nullptr)));
  return compile(program).log;
}

NetworkShape network_for(const ModelType& type, const std::vector<int>& hidden) {
  NetworkShape network{type.observation_size(), {}};
  for (const int width : hidden) network.layers.push_back({width, cem::Activation::leaky_relu});
  const int outputs = type.choice_count > 0 ? type.choice_count : type.control_size();
  network.layers.push_back({outputs, cem::Activation::linear});
  return network;
}

TEST(Nvrtc, EveryTasksRolloutsStayInRegisters) {
  std::vector<const ModelType*> types;
  for (const Task& task : all()) types.push_back(&type_of(task.model));
  // It has room for layers of 256, which no thread's registers hold.
  std::erase(types, &type_of(Learned{}));
  for (const ModelType* type : types) {
    const NetworkShape usual = network_for(*type, type->train_defaults.hidden);
    for (const std::string& kernel :
         {pricing_kernel_name(type->name, {}), pricing_kernel_name(type->name, usual),
          pricing_kernel_name(type->name, network_for(*type, {5, 6, 4})),
          episode_kernel_name(type->name, usual)}) {
      const std::string log = resources(*type, kernel);
      EXPECT_THAT(log, HasSubstr(" 0 bytes stack frame, 0 bytes spill stores")) << kernel;
      EXPECT_THAT(log, testing::Not(HasSubstr("warning"))) << kernel;
    }
  }
}

TEST(Nvrtc, NarrowLearnedDynamicsStayInRegisters) {
  const ModelType& narrow = type_of(Rover{});
  EXPECT_THAT(resources(narrow, pricing_kernel_name(narrow.name, {})),
              HasSubstr(" 0 bytes stack frame, 0 bytes spill stores"));
  const ModelType& roomy = type_of(Learned{});
  EXPECT_THAT(resources(roomy, pricing_kernel_name(roomy.name, {})),
              HasSubstr(" 0 bytes spill stores"));
}

TEST(Nvrtc, ALargeNetworkCompiles) {
  const ModelType& type = type_of(Navigate{});
  EXPECT_THAT(resources(type, pricing_kernel_name(type.name, network_for(type, {256, 256}))),
              HasSubstr(" 0 bytes spill stores"));
}

TEST(Nvrtc, AnErrorShowsTheCompilersLog) {
  EXPECT_THAT([] { compile(rollout_program("# 7 \"robot.hpp\"\nint x = missing;", "void", 90)); },
              testing::ThrowsMessage<cem::Error>(HasSubstr("robot.hpp(7): error")));
}

TEST(Nvrtc, TheCacheIsReusedAndSurvivesDamage) {
  namespace fs = std::filesystem;
  const fs::path folder = fs::path(testing::TempDir()) / concat("cache-", getpid());
  setenv("XDG_CACHE_HOME", folder.c_str(), 1);
  const ModelType& type = type_of(Pendulum{});
  const auto program = [&](int architecture) {
    return rollout_program(type.gpu_source, pricing_kernel_name(type.name, {}), architecture);
  };

  const std::string cubin = cached_cubin(program(90));
  const fs::path entry = fs::directory_iterator(folder / "cemkit")->path();
  const auto written = fs::last_write_time(entry);
  EXPECT_EQ(cached_cubin(program(90)), cubin);
  EXPECT_EQ(fs::last_write_time(entry), written);
  EXPECT_NE(cached_cubin(program(80)), cubin);

  fs::resize_file(entry, fs::file_size(entry) - 100);
  EXPECT_EQ(cached_cubin(program(90)), cubin);
  setenv("XDG_CACHE_HOME", entry.c_str(), 1);
  EXPECT_EQ(cached_cubin(program(90)), cubin);
  fs::remove_all(folder);
  unsetenv("XDG_CACHE_HOME");
}

}  // namespace
}  // namespace test
