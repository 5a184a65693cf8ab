#pragma once

#include <vector>

#include "car/broad_phase.h"
#include "car/pair_body.h"

namespace pileup::car {

/// An overlap between cars is undone at most this fast, in m/s.
inline constexpr float kFastestParting = 2;

/// A pair that is close enough for the swept box test.
struct PairCandidate {
  CarPair* pair = nullptr;
  std::uint32_t a = 0, b = 0;  ///< Bodies.
  simd::Float4 normal{};       ///< As in SweptSeparation, with the gap as its tag.
  float end_gap = 0;
  float closing = 0;  ///< The most that they do in a tick.
  bool touching = false;
  bool stacked = false;  ///< One's wheels are toward the other.
};

/// Finds which pairs touch in the coming tick.
class PairContacts {
 public:
  PairContacts(Fleet& fleet, Workers& workers) : fleet_(fleet), workers_(workers) {}

  void find(std::span<CarPair> pairs);
  /// By body.
  std::span<const std::uint32_t> cars() const { return cars_; }
  const PairBody* bodies() const { return bodies_.data(); }
  /// In the order of their pairs.
  std::span<PairCandidate> candidates() { return candidates_; }

 private:
  void make_room();
  bool may_touch(CarPair& pair) const;
  std::uint32_t body_index(std::uint32_t car);
  PairBody body_of(std::uint32_t car) const;
  /// Takes up to one for each lane.
  void collide(std::span<PairCandidate> some) const;

  Fleet& fleet_;
  Workers& workers_;
  std::vector<std::uint32_t> body_indices_;  ///< By car.
  std::vector<std::uint32_t> cars_;
  std::vector<PairBody> bodies_;
  std::vector<PairCandidate> candidates_;
};

}  // namespace pileup::car
