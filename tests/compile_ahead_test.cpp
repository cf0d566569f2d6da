#include <unistd.h>

#include <filesystem>

#include "base/files.hpp"
#include "cuda/cubin_cache.hpp"
#include "cuda/kernel_names.hpp"
#include "support/planning.hpp"

namespace test {
namespace {

using namespace cem::detail;
namespace fs = std::filesystem;

TEST(Nvrtc, APlannerFindsWhatWasCompiledAhead) {
  const fs::path folder = fs::path(testing::TempDir()) / concat("ahead-", getpid());
  const Rover model;
  cem::compile_ahead(model, 87, folder);
  const fs::path entry = fs::directory_iterator(folder)->path();
  const auto written = fs::last_write_time(entry) - std::chrono::hours(1);
  fs::last_write_time(entry, written);

  // A miss would compile, and write the entry again or another beside it.
  const ModelType& type = cem::ModelRef(model).type();
  const std::string cubin = cached_cubin(
      rollout_program(checked_source(type), pricing_kernel_name(type.name, {}), 87), folder);
  EXPECT_THAT(read_file(entry), testing::HasSubstr(cubin));
  EXPECT_EQ(fs::last_write_time(entry), written);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);

  EXPECT_THAT([&] { cem::compile_ahead(model, 12, folder); }, is_refused("architecture is 12"));
  EXPECT_THROW(cem::compile_ahead(model, 87, entry / "inside-a-file"), cem::InputError);
  fs::remove_all(folder);
}

}  // namespace
}  // namespace test
