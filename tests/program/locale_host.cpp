// Takes on the user's locale, as a GUI toolkit does, and then reads and writes each kind of file
// through the library. test_locale.py compares the results between locales.

#include <fstream>
#include <iostream>
#include <locale>

#include "cem/cem.hpp"
#include "cem/tasks/diffdrive.hpp"

namespace {

void use_every_file() {
  cem::AnyModel model(cem::tasks::DiffDrive{});
  model.load("map", "map.csv");
  model.set("steps", 3);
  cem::TrainerOptions options;
  options.backend = cem::Backend::cpu;
  options.samples = 1024;
  options.iterations = options.searches = options.scenarios = options.validation_episodes = 1;
  cem::AnyTrainer trainer(model, options);
  trainer.run().policy.save("policy.json");
  trainer.checkpoint().save("run.ckpt");
  cem::Checkpoint::load("run.ckpt").save("again.ckpt");

  const cem::Policy policy = cem::Policy::load("policy.json");
  cem::export_c(policy, "policy.h");
  cem::Page page(model, "1234.5");
  page.evaluate(policy, {1234, {}, {}}, options);
  page.save("page.html");

  try {
    model.set("steps", 1234.5);
  } catch (const cem::InputError& error) {
    std::ofstream("message.txt") << error.what();
  }
}

}  // namespace

int main() {
  try {
    std::locale::global(std::locale(""));
    std::cout.imbue(std::locale());
    std::cout << 1234.5;
    use_every_file();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
