#pragma once

#include "cli/request.hpp"
#include "training/ranks.hpp"

namespace cem::cli {

void train(const Request& request, const detail::Ranks& ranks);
void eval(const Request& request);
void plan(const Request& request);
void rollout(const Request& request);
void compile(const Request& request);
void view(const Request& request);
void export_policy(const Request& request);
void new_model(const Request& request);
void check_task(const Request& request);
void info(const Request& request);

}  // namespace cem::cli
