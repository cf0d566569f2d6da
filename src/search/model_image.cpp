#include "search/model_image.hpp"

#include <cstring>

#include "tables/access.hpp"

namespace cem::detail {

ModelImage::ModelImage(Engine& engine, const ModelType& type)
    : engine_(engine), type_(type), bytes_(type.size), tables_(type.tables.size()) {}

void ModelImage::update(ModelRef model, void* for_device) {
  for (std::size_t i = 0; i < tables_.size(); ++i) {
    const Table& table = TableAccess::in(model.data(), type_.tables[i]);
    const std::size_t bytes = TableAccess::contents(table).size_bytes();
    Copy& copy = tables_[i];
    if (!copy.buffer.host || bytes > copy.buffer.bytes) {
      copy = {engine_.allocate(TableAccess::capacity(table) * sizeof(float), Access::host_too)};
    }
    if (copy.stamp == TableAccess::stamp(table)) continue;
    std::memcpy(copy.buffer.host.get(), TableAccess::contents(table).data(), bytes);
    engine_.upload({copy.buffer.host, copy.buffer.device, bytes});
    copy.stamp = TableAccess::stamp(table);
  }

  const auto write = [&](void* image, std::shared_ptr<std::byte> Buffer::*side) {
    std::memcpy(image, model.data(), type_.size);
    for (std::size_t i = 0; i < tables_.size(); ++i)
      TableAccess::point(TableAccess::in(image, type_.tables[i]), (tables_[i].buffer.*side).get());
  };
  write(bytes_.data(), &Buffer::host);
  write(for_device, &Buffer::device);
}

}  // namespace cem::detail
