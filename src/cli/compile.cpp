#include "cem/any_mpc.hpp"
#include "cem/error.hpp"
#include "cli/commands.hpp"
#include "cli/tasks.hpp"

namespace cem::cli {

void compile(const Request& request) {
  CompileSettings settings;
  request.apply_flags(settings.options());
  if (!settings.architecture)
    throw InputError("--architecture is required, as in --architecture 87");
  compile_ahead(find_task(request.subject), *settings.architecture, settings.kernel_cache);
}

}  // namespace cem::cli
