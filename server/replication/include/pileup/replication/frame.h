#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

#include "pileup/game/game.h"
#include "pileup/wire/bodies.h"

namespace pileup::replication {

/// The world at one tick, at the wire's precision. A body is packed when a view first asks for it,
/// so each is packed at most once, and those that nobody sees cost nothing. Between calls of
/// begin(), any number of threads may use it.
class Frame {
 public:
  struct CarDetails {
    std::uint64_t next_check = 0;
    std::uint32_t tuning = 0;
    wire::CarTraits traits;
    wire::CarShape shape;
  };
  struct alignas(64) Car {
    std::uint64_t stamp = 0;
    std::uint32_t generation = 0;  ///< Of the car that holds this index, if `stamp` is current.
    std::uint16_t version = 0;     ///< Of its traits.
    std::unique_ptr<CarDetails> details;
    wire::PackedCar packed;
  };
  struct Prop {
    std::uint64_t stamp = 0;
    std::uint32_t generation = 0;
    std::uint32_t ball_generation = 0;
    bool asleep = false;
    wire::PackedMotion motion;
    Vec3 spin;
    bool ball() const { return ball_generation == generation; }
  };
  /// A car's hardest recent hit.
  struct Hit {
    std::uint64_t tick = 0;
    Contact contact;
  };

  explicit Frame(const Game& game) : game_(game) {}

  /// Call it after every step of the game.
  void begin();

  const Game& game() const { return game_; }
  const Cars& cars() const { return *cars_; }
  std::uint64_t tick() const { return tick_; }
  int tick_rate() const { return tick_rate_; }
  std::size_t car_indices() const { return packed_cars_.size(); }
  std::size_t prop_indices() const { return packed_props_.size(); }

  /// Null if the car has gone.
  const Car* car(CarId id) {
    if (id.index >= packed_cars_.size()) return nullptr;
    Car& car = packed_cars_[id.index];
    if (std::atomic_ref(car.stamp).load(std::memory_order_acquire) != stamp_) return pack_car(id);
    return car.generation == id.generation ? &car : nullptr;
  }
  void prefetch(CarId id) const { __builtin_prefetch(&packed_cars_[id.index]); }
  /// Null if the prop has gone.
  const Prop* prop(PropId id);
  /// Its tick is 0 if there has been none.
  const Hit& hit(CarId id) const { return hits_[id.index]; }

  /// Replaces `found` with the props that are awake within `radius`.
  void awake_props(Position centre, float radius, std::vector<PropId>& found) const;

 private:
  struct AwakeProp {
    std::uint64_t cell;
    PropId id;
    Position position;
  };

  const Car* pack_car(CarId id);
  void check_traits(CarId id, Car& car) const;
  void note_props();
  void note_hits();

  const Game& game_;
  const Cars* cars_ = nullptr;
  std::uint64_t tick_ = 0;
  std::uint64_t stamp_ = 0;  ///< Even. A body that has one more is being packed.
  std::uint32_t tuning_ = 1;
  int tick_rate_ = 60;
  std::vector<Car> packed_cars_;
  std::vector<Prop> packed_props_;
  std::vector<Hit> hits_;
  std::vector<AwakeProp> awake_;  ///< By cell.
};

}  // namespace pileup::replication
