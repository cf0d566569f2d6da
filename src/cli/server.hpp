#pragma once

#include <functional>
#include <string>

namespace cem::cli {

/// Answers the body of a request with JSON. An exception becomes a 400 with its message.
using Responder = std::function<std::string(const std::string& body)>;

/// Serves `page` at / and `run` at /run, to this machine only, until the process ends.
/// Port 0 takes any free one. The address goes to standard output.
void serve(int port, const std::string& page, const Responder& run);

}  // namespace cem::cli
