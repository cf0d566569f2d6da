#include "fuzz.hpp"
#include "policy/policy_file.hpp"

void read_input(std::string_view bytes) {
  cem::Policy policy;
  if (!accepts([&] { policy = cem::Policy::load(file_with(bytes)); })) return;
  expect(cem::Policy::load(file_with(cem::detail::write_policy(policy))) == policy,
         "a policy is the same after saving");
}
