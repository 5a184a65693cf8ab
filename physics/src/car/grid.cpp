#include "car/grid.h"

namespace pileup::car {

void SpatialHash::put(std::uint32_t car, Vec3 origin) {
  if (car >= links_.size()) links_.resize(car + 1);
  if (heads_.size() < 2 * links_.size()) {
    heads_.assign(std::bit_ceil(4 * links_.size()), kNoCar);
    row_stride_ = heads_.size() * 382 / 1000 | 1;  // The golden section spreads rows evenly.
    for (std::uint32_t other = 0; other < links_.size(); ++other) {
      if (links_[other].cell != kNowhere) link(other, links_[other].cell);
    }
  }
  const GridCell cell{cell_of(origin.x), cell_of(origin.z)};
  if (links_[car].cell == cell) return;
  remove(car);
  link(car, cell);
}

void SpatialHash::remove(std::uint32_t car) {
  const GridLink old = links_[car];
  if (old.cell == kNowhere) return;
  (old.previous == kNoCar ? heads_[bucket(old.cell)] : links_[old.previous].next) = old.next;
  if (old.next != kNoCar) links_[old.next].previous = old.previous;
  links_[car] = {};
}

void SpatialHash::link(std::uint32_t car, GridCell cell) {
  std::uint32_t& head = heads_[bucket(cell)];
  if (head != kNoCar) links_[head].previous = car;
  links_[car] = {cell, head, kNoCar};
  head = car;
}

}  // namespace pileup::car
