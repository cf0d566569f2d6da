// The same stages, when the caller prices the candidates.

#include <utility>

#include "search/sampling.hpp"
#include "search/search.hpp"

namespace cem::detail {

void Search::ask() {
  schedule(1);
  enqueue_sampling();
  engine_.download(memory_.rows);
  engine_.wait();
}

void Search::tell() {
  engine_.upload(memory_.costs.buffer);
  execute([this] { enqueue_update(); }, 1);
}

void Search::set_pricer(Pricer price) {
  pricer_ = std::move(price);
  burst_ = 1;
  one_iteration_ = [this] {
    enqueue_sampling();
    this->price(latest_population_);
    enqueue_update();
  };
}

const float* Search::price_rows(int count) {
  engine_.upload({memory_.rows.host, memory_.rows.device,
                  row_major(view().controls, 0, count, 0) * sizeof(float)});
  price(count);
  return memory_.costs.fetch(engine_).data;
}

void Search::enqueue_sampling() {
  engine_.upload(memory_.state);
  stages_->sample(0);
}

void Search::price(int count) {
  try {
    engine_.on_device([&] { pricer_(memory_.device.rows, memory_.device.costs.data, count); });
  } catch (...) {
    // The host must not write to what is still being uploaded.
    engine_.wait();
    throw;
  }
}

void Search::enqueue_update() {
  stages_->select(0);
  stages_->refit(0);
  engine_.download(memory_.state);
}

}  // namespace cem::detail
