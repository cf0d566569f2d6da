#pragma once

#include <memory>

#include "cem/any_model.hpp"

namespace cem::python {

/// A model whose fields one thread may set while another plans with it. Its calls need the GIL.
class Model {
 public:
  explicit Model(AnyModel model) : model_(std::make_shared<AnyModel>(std::move(model))) {}

  const AnyModel* operator->() const { return model_.get(); }

  /// The model as it is now, whatever is set later.
  [[nodiscard]] std::shared_ptr<const AnyModel> frozen() const { return model_; }

  AnyModel& edit() {
    if (model_.use_count() > 1) model_ = std::make_shared<AnyModel>(*model_);
    return *model_;
  }

 private:
  std::shared_ptr<AnyModel> model_;
};

}  // namespace cem::python
