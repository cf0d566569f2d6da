#include "cem/detail/table.hpp"

#include <algorithm>
#include <atomic>

#include "model/table_access.hpp"

namespace cem::detail {
namespace {

float zeros[TableAccess::empty_floats];

std::uint64_t new_stamp() {
  static std::atomic<std::uint64_t> last;
  return last.fetch_add(1, std::memory_order_relaxed) + 1;
}

}  // namespace

Table::Table() noexcept : floats_(zeros) {}

Table::Table(const Table& other) : Table() {
  reserve_floats(other.capacity_);
  *this = other;
}

Table& Table::operator=(const Table& other) {
  if (this == &other) return *this;
  std::copy_n(other.floats_, other.size_, rewrite(other.size_));
  stamp_ = other.stamp_;
  return *this;
}

Table::~Table() {
  if (floats_ != zeros) delete[] floats_;
}

void Table::reserve_floats(std::size_t count) {
  if (count <= capacity_) return;
  auto* larger = new float[std::max(count, std::size(zeros))]();
  std::copy_n(floats_, size_, larger);
  if (floats_ != zeros) delete[] floats_;
  floats_ = larger;
  capacity_ = count;
}

float* Table::rewrite(std::size_t count) {
  reserve_floats(count);
  size_ = count;
  stamp_ = new_stamp();
  return floats_;
}

}  // namespace cem::detail
