// The hot loops. Highway compiles them for each instruction set, and picks the best that runs here.
#include "bits.h"
#include "list_writer.h"
#include "pileup/wire/packer.h"
#include "snapshot_reader.h"

// Vectors of no fixed size cannot be struct members, and the others gain too little to compile.
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_AVX3 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "packer-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pileup::wire::HWY_NAMESPACE {

// These use no vectors, but gain from the shifts and bit counts that come with AVX2.

[[gnu::flatten]] void write_own_car(ListWriter& lists, const OwnCar& own) {
  lists.write_own_car(own);
}

[[gnu::flatten]] void write_bodies(ListWriter& lists, SnapshotPlan& plan, std::size_t budget) {
  lists.cars(plan.near_cars, true, plan.spins, kMaxSnapshotBytes);
  lists.impacts(plan.impacts, budget);
  lists.props(plan.props, budget);
  lists.cars(plan.far_cars, false, false, budget);
}

[[gnu::flatten]] void read_cars(SnapshotReader& reader, BitReader& in, layout::MotionCoder& motions,
                                bool near, bool spins, Snapshot& snapshot) {
  reader.read_each_car(in, motions, near, spins, snapshot);
}

}  // namespace pileup::wire::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pileup::wire {

HWY_EXPORT(pack_block);
HWY_EXPORT(set_shape);
HWY_EXPORT(pack_motion);
HWY_EXPORT(write_own_car);
HWY_EXPORT(write_bodies);
HWY_EXPORT(read_cars);

void pack_cars(const CarRows& rows, const ShapeRows& shapes, int tick_rate,
               const std::array<PackedCar*, kBlockCars>& cars) {
  HWY_DYNAMIC_DISPATCH(pack_block)(rows, shapes, tick_rate, cars);
}

void ShapeRows::set(unsigned lane, const CarPoints& shape) {
  HWY_DYNAMIC_DISPATCH(set_shape)(*this, lane, shape);
}

PackedMotion pack(const Pose& pose, Vec3 velocity) {
  return HWY_DYNAMIC_DISPATCH(pack_motion)(pose, velocity);
}

void ListWriter::own_car(const OwnCar& own) { HWY_DYNAMIC_DISPATCH(write_own_car)(*this, own); }

void ListWriter::bodies(SnapshotPlan& plan, std::size_t budget) {
  HWY_DYNAMIC_DISPATCH(write_bodies)(*this, plan, budget);
}

void SnapshotReader::read_cars(BitReader& in, layout::MotionCoder& motions, bool near, bool spins,
                               Snapshot& snapshot) {
  HWY_DYNAMIC_DISPATCH(read_cars)(*this, in, motions, near, spins, snapshot);
}

}  // namespace pileup::wire
#endif
