#include "cem/check.hpp"

#include <iostream>

#include "base/text.hpp"
#include "cem/error.hpp"
#include "cli/commands.hpp"
#include "cli/report.hpp"
#include "cli/tasks.hpp"

namespace cem::cli {

void check_task(const Request& request) {
  LoadedModel model = find_task(request.subject);
  request.apply({}, model);
  std::vector<std::string> messages;
  for (const Finding& finding : check(model)) messages.push_back(finding.message);

  if (request.json) {
    print({{"task", model.name()}, {"findings", messages}}, true);
  } else {
    std::cout << (messages.empty() ? "Found nothing wrong." : detail::join(messages, "\n")) << '\n';
  }
  if (!messages.empty()) throw Error(detail::concat(model.name(), " did not pass the check"));
}

}  // namespace cem::cli
