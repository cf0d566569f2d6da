#include "search/model_image.hpp"

#include <cstring>
#include <utility>

#include "model/table_access.hpp"

namespace cem::detail {

ModelImage::ModelImage(Engine& engine, const ModelType& type)
    : engine_(engine), type_(type), bytes_(type.size), tables_(type.tables.size()) {}

void ModelImage::update(ModelRef model, void* for_device) {
  const auto table_at = [&](std::size_t i) -> const Table& {
    return TableAccess::in(model.data(), type_.tables[i]);
  };
  // All the room comes first, so that the image stays whole if there is none.
  std::vector<std::pair<std::size_t, Buffer>> larger;
  for (std::size_t i = 0; i < tables_.size(); ++i) {
    const Buffer& buffer = tables_[i].buffer;
    if (buffer.host && TableAccess::contents(table_at(i)).size_bytes() <= buffer.bytes) continue;
    larger.emplace_back(
        i, engine_.allocate(TableAccess::capacity(table_at(i)) * sizeof(float), Access::host_too));
  }
  for (auto& [i, buffer] : larger) tables_[i] = {std::move(buffer)};

  const auto write = [&](void* image, std::shared_ptr<std::byte> Buffer::*side) {
    std::memcpy(image, model.data(), type_.size);
    for (std::size_t i = 0; i < tables_.size(); ++i)
      TableAccess::point(TableAccess::in(image, type_.tables[i]), (tables_[i].buffer.*side).get());
  };
  write(bytes_.data(), &Buffer::host);
  write(for_device, &Buffer::device);

  for (std::size_t i = 0; i < tables_.size(); ++i) {
    const std::span<const float> contents = TableAccess::contents(table_at(i));
    Copy& copy = tables_[i];
    if (copy.stamp == TableAccess::stamp(table_at(i))) continue;
    std::memcpy(copy.buffer.host.get(), contents.data(), contents.size_bytes());
    engine_.upload({copy.buffer.host, copy.buffer.device, contents.size_bytes()});
    copy.stamp = TableAccess::stamp(table_at(i));
  }
}

}  // namespace cem::detail
