#include "emulator/host_cuda.hpp"
#include "support/rig.hpp"
#include "support/targets.hpp"

namespace test {
namespace {

curandStatePhilox4_32_10_t curand_at(std::uint64_t round, std::uint64_t member,
                                     std::uint64_t channel) {
  curandStatePhilox4_32_10_t state;
  curand_init(Rig::candidate_key, channel << 32U | member, round << 34U, &state);
  return state;
}

TEST(Philox, GivesCurandsBits) {
  for (const std::uint32_t place : {0U, 1U, 12345U, 999'999'999U}) {
    auto state = curand_at(place, place + 1, place + 2);
    for (std::uint32_t block = 0; block < 100; ++block) {
      const cem::detail::RandomBlock<cem::detail::Single> ours(
          {Rig::candidate_key, place, place + 2}, {place + 1, 0}, block);
      const uint4 theirs = curand4(&state);
      ASSERT_THAT(ours.words[0], testing::ElementsAre(theirs.x, theirs.y, theirs.z, theirs.w));
    }
  }
}

SUITE_ON_EVERY_TARGET(Sampling);

TEST_P(Sampling, GivesCurandsNormals) {
  auto options = here<cem::SearchOptions>();
  options.samples = 1000;
  Rig rig(options, {.dimension = 200, .problems = 2});
  rig.run([&](auto& /*stages*/) { rig.sample(5); });
  const Eigen::MatrixXd ours = rig.read(rig.memory.candidates, 1);
  for (int candidate = 0; candidate < options.samples; ++candidate) {
    auto state = curand_at(5, candidate, 1);
    // One ulp of an angle near 2 pi, times a radius of up to 6.
    for (int row = 0; row < 200; ++row)
      ASSERT_NEAR(ours(row, candidate), curand_normal(&state), 4e-6);
  }
}

}  // namespace
}  // namespace test
