#include "cli/settings.hpp"

#include "base/files.hpp"
#include "cli/settings_file.hpp"
#include "fuzz.hpp"

using namespace cem::cli;

void read_input(std::string_view bytes) {
  static TrainSettings training;
  static PlanSettings planning;
  static const std::array commands{training.options(), planning.options()};

  std::vector<Setting> settings;
  accepts([&] { settings = parse_settings("file", cem::detail::read_text(file_with(bytes))); });
  for (const Setting& setting : settings) {
    for (const std::vector<Option>& options : commands) {
      for (const Option& option : options) {
        if (option.name == setting.name) accepts([&] { option.set(setting.value); });
      }
    }
  }
}
