#include "cli/progress_bar.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <iostream>
#include <utility>

#include "base/text.hpp"

namespace cem::cli {

constexpr const char* erase_line = "\r\033[K";

ProgressBar::ProgressBar(std::string unit, int total)
    : unit_(std::move(unit)), total_(total), visible_(isatty(STDERR_FILENO) == 1) {
  show(0);
}

ProgressBar::~ProgressBar() {
  if (visible_) std::cerr << erase_line;
}

void ProgressBar::show(int done, const std::string& note) {
  const auto now = std::chrono::steady_clock::now();
  if (!visible_ || now < next_draw_) return;
  next_draw_ = now + std::chrono::milliseconds(50);
  constexpr std::int64_t width = 24;
  const std::int64_t filled = width * done / std::max(total_, 1);
  std::cerr << detail::concat(erase_line, "[", std::string(filled, '#'),
                              std::string(width - filled, '.'), "] ", unit_, " ", done, "/", total_,
                              "  ", note);
}

}  // namespace cem::cli
