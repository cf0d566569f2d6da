#include "training/ranks.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "emulator/device.hpp"

namespace test {
namespace {

/// Six ranks on two machines, the even on one and the odd on the other. Those of this rank's
/// machine say what it says, and the others send zeros: no machine's name, and no error.
class TwoMachines final : public cem::Team {
 public:
  explicit TwoMachines(int rank) : rank_(rank) {}

  [[nodiscard]] int size() const override { return 6; }
  [[nodiscard]] int rank() const override { return rank_; }

  void all_gather(std::span<std::byte> blocks) override {
    const std::size_t each = blocks.size() / size();
    const auto block = [&](int rank) { return blocks.subspan(rank * each, each); };
    for (int other = 0; other < size(); ++other) {
      if (other % 2 != rank_ % 2) {
        std::ranges::fill(block(other), std::byte{});
      } else if (other != rank_) {
        std::ranges::copy(block(rank_), block(other).begin());
      }
    }
  }

 private:
  int rank_;
};

int device_of(int rank, const cem::TrainerOptions& options) {
  static_cast<void>(cem::detail::Ranks(std::make_shared<TwoMachines>(rank)).share_machine(options));
  int device = -1;
  cudaGetDevice(&device);
  cudaSetDevice(0);
  return device;
}

TEST(Cuda, TheRanksOfAMachineTakeItsGpusInTurn) {
  cem::TrainerOptions options;
  for (int rank = 0; rank < 6; ++rank)
    EXPECT_EQ(device_of(rank, options), rank == 2 || rank == 3 ? 1 : 0) << rank;
  options.cuda_stream = cudaStreamLegacy;
  EXPECT_EQ(device_of(2, options), 0);
}

}  // namespace
}  // namespace test
