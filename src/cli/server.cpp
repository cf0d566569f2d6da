#include "cli/server.hpp"

#include <httplib.h>

#include <iostream>
#include <mutex>

#include "base/json.hpp"

namespace cem::cli {
namespace {

using detail::concat;
using httplib::Request;
using httplib::Response;

constexpr const char* loopback = "127.0.0.1";
constexpr std::size_t largest_request = 1'000'000;

void refuse(Response& response, int status, const std::string& reason) {
  response.status = status;
  response.set_content(detail::dump({{"error", reason}}), "application/json");
}

/// Any web page can make a browser send requests here, under its own Origin or, by rebinding its
/// name, under its own Host. The port is free to differ, for a tunnel from a robot.
bool comes_from_own_page(const Request& request) {
  const std::string host = request.get_header_value("Host");
  const std::string name = host.substr(0, host.find_last_of(':'));
  return request.get_header_value_count("Host") == 1 && (name == loopback || name == "localhost") &&
         (!request.has_header("Origin") || request.get_header_value("Origin") == "http://" + host);
}

httplib::Server::HandlerResponse screen(const Request& request, Response& response) {
  if (!comes_from_own_page(request)) {
    refuse(response, 403, "the Host and the Origin must be this server's own");
  } else if (request.has_header("Transfer-Encoding") || request.has_header("Content-Encoding")) {
    // httplib's limit on a body's size does not cover these.
    refuse(response, 400, "the body must be neither chunked nor compressed");
  } else {
    return httplib::Server::HandlerResponse::Unhandled;
  }
  return httplib::Server::HandlerResponse::Handled;
}

}  // namespace

void serve(int port, const std::string& page, const Responder& run) {
  detail::require_between("port", port, 0, 65'535);
  httplib::Server server;
  // httplib's default would share a port that another server is using.
  server.set_socket_options([](socket_t socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  server.set_tcp_nodelay(true);
  server.set_payload_max_length(largest_request);
  // A refused request's unread body must not be taken for the next request.
  server.set_keep_alive_max_count(1);
  server.set_default_headers({{"Cache-Control", "no-store"},
                              {"X-Content-Type-Options", "nosniff"},
                              {"X-Frame-Options", "DENY"}});
  server.set_pre_routing_handler([](const Request& request, Response& response) {
    // Otherwise httplib compresses each answer, which takes far longer than sending it.
    const_cast<Request&>(request).headers.erase("Accept-Encoding");
    return screen(request, response);
  });

  server.Get("/", [&](const Request& /*request*/, Response& response) {
    response.set_content(page, "text/html; charset=utf-8");
  });
  std::mutex one_run_at_a_time;
  server.Post("/run", [&](const Request& request, Response& response) {
    const std::lock_guard lock(one_run_at_a_time);
    try {
      response.set_content(run(request.body), "application/json");
    } catch (const Error& error) {
      refuse(response, 400, error.what());
    }
  });

  const int bound = port == 0 ? server.bind_to_any_port(loopback) : port;
  if (bound < 0 || (port != 0 && !server.bind_to_port(loopback, port))) {
    throw InputError(
        concat("port is ", port, ", but it is in use or reserved; 0 takes any free one"));
  }
  std::cout << "Serving http://" << loopback << ':' << bound << "/ until Ctrl-C" << std::endl;
  if (!server.listen_after_bind()) throw Error("the server could not accept connections");
}

}  // namespace cem::cli
