#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <random>

#include "pileup/physics/error.h"
#include "pileup/wire/packer.h"
#include "pileup/wire/snapshot_encoder.h"

namespace pileup::wire {
namespace {

PackedControls in_steps(const Controls& controls) {
  const auto steps = [](float value, float count) {
    return static_cast<std::int8_t>(std::lround(value * count));
  };
  return {steps(controls.throttle, kShownPedalSteps), steps(controls.steer, kShownSteerSteps),
          steps(controls.brake, kShownPedalSteps), controls.handbrake};
}

/// Alone in a block. `points` count from `centre`.
PackedCar packed_alone(Position centre, Vec3 velocity, const CarPoints& points,
                       const CarPoints& shape, const Controls& controls = {}, unsigned lane = 0) {
  const Position origin{std::round(centre.x), std::round(centre.y), std::round(centre.z)};
  CarRows rows{};
  rows.origin.set(lane, origin - Position{});
  rows.centre.set(lane, centre - origin);
  rows.move.set(lane, velocity / 60);
  for (std::size_t i = 0; i < 8; ++i) rows.points[i].set(lane, points[i] + (centre - origin));
  rows.throttle[lane] = controls.throttle, rows.steer[lane] = controls.steer;
  rows.brake[lane] = controls.brake, rows.handbrake[lane] = controls.handbrake ? 1 : 0;
  ShapeRows shapes;
  shapes.set(lane, shape);
  PackedCar packed;
  std::array<PackedCar*, kBlockCars> cars{};
  cars[lane] = &packed;
  pack_cars(rows, shapes, 60, cars);
  return packed;
}

float worst_miss(Position centre, const CarPoints& points, Position decoded_centre,
                 const CarPoints& decoded) {
  float worst = 0;
  for (std::size_t i = 0; i < 8; ++i) {
    worst = std::max(worst, length((centre + points[i]) - (decoded_centre + decoded[i])));
  }
  return worst;
}

/// A car that tumbles and speeds up, so that every number in it keeps changing.
struct FlyingCar {
  FlyingCar(std::uint32_t index, std::mt19937& random) {
    std::uniform_real_distribution<float> unit(-1, 1);
    const auto vector = [&](float size) {
      return Vec3{unit(random), unit(random), unit(random)} * size;
    };
    pose = {Position{90'000, 10, -70'000} + vector(200), rotation_about(normalised(vector(1)), 3)};
    velocity = vector(30);
    acceleration = vector(2);
    axis = normalised(vector(1));
    traits.id = {index, 1};
    traits.owner = index + 1;
    if (index % 3 == 0) traits.dents[index % 8] = vector(0.2F);
    round_damage(traits);
  }

  void step() {
    velocity += acceleration / 20;
    pose.position += velocity / 20;
    pose.rotation = normalised(rotation_about(axis, 0.05F) * pose.rotation);
    const CarPoints shape = dented_shape({}, traits.dents);
    points = unpack_points(pose.rotation, shape, {});
    if (traits.id.index % 4 == 0) points[2].y += 0.05F;
    const Controls controls{0.6F, pose.rotation.x, 0.2F, pose.rotation.y > 0};
    packed = packed_alone(pose.position, velocity, points, shape, controls,
                          traits.id.index % kBlockCars);
    EXPECT_EQ(packed.controls, in_steps(controls));
  }

  Pose pose;
  Vec3 velocity, acceleration, axis;
  CarPoints points{};
  CarTraits traits;
  std::uint16_t version = 0;
  PackedCar packed;
};

class SnapshotPipe : public ::testing::Test {
 protected:
  SnapshotPipe() {
    for (std::uint32_t i = 0; i < 20; ++i) cars_.emplace_back(i, random_);
    decoder_.start_world(1);
  }

  /// The first half of the cars are near, and the rest far.
  std::string next(SnapshotPlan plan = {}) {
    std::vector<CarEntry> entries;
    for (FlyingCar& car : cars_) {
      car.step();
      const auto slot = static_cast<std::uint16_t>(entries.size());
      const bool fine = slot < cars_.size() / 2 || !car.packed.coarse_will_do;
      car.packed.spin = {0, 1, 0};
      entries.push_back({slot, car.version, fine, false, &car.packed, &car.traits});
    }
    plan.header.world = world_;
    plan.header.tick = tick_ += 3;
    plan.near_cars = std::span(entries).first(entries.size() / 2);
    plan.far_cars = std::span(entries).subspan(entries.size() / 2);
    return std::string(encoder_.encode(plan, buffer_));
  }

  void expect_true_to_life() {
    ASSERT_EQ(snapshot_.header.tick, tick_);
    for (const CarUpdate& update : snapshot_.cars) {
      const FlyingCar& car = cars_[update.slot];
      ASSERT_EQ(*update.traits, car.traits);
      ASSERT_LE(
          worst_miss(car.pose.position, car.points, update.pose.position, points_of(update, {})),
          update.fine ? 0.01F : 0.1F);
      ASSERT_LE(length(update.velocity - car.velocity), update.fine ? 0.03F : 0.5F);
      if (update.fine) {
        ASSERT_EQ(in_steps(update.controls), car.packed.controls);
      }
    }
  }

  std::mt19937 random_{5};
  std::vector<FlyingCar> cars_;
  std::uint32_t world_ = 1;
  std::uint64_t tick_ = (std::uint64_t{1} << 32) - 300;
  SnapshotEncoder encoder_{60, 65'400};
  SnapshotDecoder decoder_{60};
  SnapshotBuffer buffer_{};
  Snapshot snapshot_;
};

TEST_F(SnapshotPipe, StaysTrueThroughLossOutagesAndTheWrapOfBothCounters) {
  std::deque<SnapshotAck> acks;
  int decoded = 0;
  for (int i = 0; i < 600; ++i) {
    FlyingCar& changed = cars_[random_() % cars_.size()];
    changed.traits.ghost = !changed.traits.ghost;
    ++changed.version;
    const std::string message = next();
    const bool down_outage = i >= 200 && i < 260, up_outage = i >= 400 && i < 480;
    if (down_outage || random_() % 4 == 0) continue;
    ASSERT_TRUE(decoder_.decode(message, snapshot_));
    ASSERT_EQ(snapshot_.cars.size(), cars_.size());
    ASSERT_EQ(snapshot_.cars[0].entered, decoded++ == 0);
    ASSERT_TRUE(snapshot_.cars_gone.empty());
    ASSERT_NO_FATAL_FAILURE(expect_true_to_life()) << i;
    if (!up_outage && random_() % 4 != 0) acks.push_back(*decoder_.ack());
    for (; acks.size() > 3; acks.pop_front()) encoder_.acknowledge(acks[random_() % 2]);
  }
}

TEST_F(SnapshotPipe, AnAcknowledgedBaselineMakesItSmallAndTellsOfLosses) {
  const std::string first = next();
  ASSERT_TRUE(decoder_.decode(first, snapshot_));
  next();
  ASSERT_TRUE(decoder_.decode(next(), snapshot_));
  const std::optional<AckNews> news = encoder_.acknowledge(*decoder_.ack());
  ASSERT_TRUE(news);
  EXPECT_EQ(std::tuple(news->received, news->lost, news->tick), std::tuple(2, 1, tick_));
  EXPECT_LT(next().size(), first.size() / 2);
  EXPECT_FALSE(encoder_.acknowledge(*decoder_.ack()));
  EXPECT_FALSE(encoder_.acknowledge({encoder_.next_sequence(), 0}));
}

TEST_F(SnapshotPipe, WhatIsOvertakenOrOfAnotherWorldIsSkipped) {
  const std::string older = next(), newer = next();
  EXPECT_TRUE(decoder_.decode(newer, snapshot_));
  EXPECT_FALSE(decoder_.decode(older, snapshot_));
  EXPECT_FALSE(decoder_.decode(newer, snapshot_));

  const std::string fresh = next();
  encoder_.acknowledge(*decoder_.ack());
  const std::string based = next();
  decoder_.start_world(++world_);
  encoder_.restart();
  EXPECT_FALSE(decoder_.decode(fresh, snapshot_));
  EXPECT_FALSE(decoder_.decode(based, snapshot_));
  ASSERT_TRUE(decoder_.decode(next(), snapshot_));
  EXPECT_TRUE(snapshot_.cars[0].entered);
  expect_true_to_life();
}

TEST_F(SnapshotPipe, FarCarsGiveWayToTheBudget) {
  SnapshotPlan plan;
  plan.budget = 350;
  const std::string message = next(plan);
  EXPECT_LE(message.size(), plan.budget);
  ASSERT_TRUE(decoder_.decode(message, snapshot_));
  EXPECT_GE(snapshot_.cars.size(), 10U);
  EXPECT_LT(snapshot_.cars.size(), 20U);
  expect_true_to_life();
}

TEST_F(SnapshotPipe, CarriesCrushAndPartsOnlyToThoseWhoKnowThem) {
  for (FlyingCar& car : cars_) {
    for (std::uint32_t hit = car.traits.id.index * 3; hit > 0; --hit)
      car.traits.crush.depths[random_() % kCrushPlaces] = static_cast<std::uint8_t>(random_());
    car.traits.crush.lost = static_cast<PartSet>(car.traits.id.index * 50);
    car.traits.crush.hanging = ~car.traits.crush.lost & part_bit(CarPart::kBonnet);
  }
  SnapshotPlan plan;
  ASSERT_TRUE(decoder_.decode(next(plan), snapshot_));
  for (const CarUpdate& update : snapshot_.cars) EXPECT_EQ(update.traits->crush, Crush{});

  const PartOrigin origin{{3, 1}, 4, 2, CarPart::kRightDoor};
  PropEntry door{.id = {70, 3}, .motion = pack(cars_[0].pose, {}), .origin = &origin};
  plan.props = {&door, 1};
  plan.damage = true;
  SnapshotDecoder knowing(60, true);
  knowing.start_world(world_);
  encoder_.restart();
  ASSERT_TRUE(knowing.decode(next(plan), snapshot_));
  EXPECT_GE(snapshot_.cars.size(), 10U);
  expect_true_to_life();
  EXPECT_EQ(snapshot_.props.at(0).origin, origin);
}

TEST_F(SnapshotPipe, SkimmingGivesTheOwnCarAndTheSameAcks) {
  SnapshotDecoder skimmer(60);
  skimmer.start_world(world_);
  Snapshot skimmed;
  for (std::uint32_t i = 0; i < 40; ++i) {
    if (i == 20) cars_[0].traits.spec = 3, ++cars_[0].version;
    const OwnCar own{rigid_car_state({}, cars_[0].pose, {41, -2, 7}, {1, 2, 3})};
    const std::string message = next({.own = &own});
    if (i % 7 == 3) continue;
    ASSERT_TRUE(decoder_.decode(message, snapshot_) && skimmer.skim(message, skimmed));
    ASSERT_EQ(skimmer.ack(), decoder_.ack());
    encoder_.acknowledge(*skimmer.ack());
    EXPECT_EQ(skimmed.header, snapshot_.header);
    ASSERT_EQ(skimmed.cars.size(), 1U);
    EXPECT_EQ(*skimmed.cars[0].traits, cars_[0].traits);
    EXPECT_LT(distance(skimmed.cars[0].pose.position, own.state.position), 0.001);
    EXPECT_GT(std::abs(dot(skimmed.cars[0].pose.rotation, car_rotation(own.state.points))),
              0.9999F);
  }
}

TEST_F(SnapshotPipe, CarriesTheOwnCarPropsAndImpacts) {
  const OwnCar own{rigid_car_state({}, cars_[0].pose, {41.3F, -2, 7}, {1, 2, 3}), {1, -1, 0, true}};
  const Pose pose{cars_[9].pose.position, rotation_about({1, 0, 0}, kPi / 2)};
  PropEntry prop{5, {70, 3}, true, false, true, false, pack(pose, {1, 2, 3}), {0, 0, 4}};
  const Contact hit{cars_[0].traits.id, prop.id, cars_[0].pose.position, {0, 1, 0}, 12};
  SnapshotPlan plan{{0, 0, 6, InputAck{tick_ + 7, -12}, true}, &own, true};
  plan.props = {&prop, 1};
  plan.impacts = {&hit, 1};
  ASSERT_TRUE(decoder_.decode(next(plan), snapshot_));

  EXPECT_EQ(snapshot_.header, (SnapshotHeader{1, tick_, 6, plan.header.input, true}));
  ASSERT_TRUE(snapshot_.own);
  const CarState& state = snapshot_.own->state;
  EXPECT_LT(worst_miss(own.state.position, own.state.points, state.position, state.points),
            0.0004F);
  EXPECT_LT(worst_miss({}, own.state.velocities, {}, state.velocities), 0.002F);
  EXPECT_EQ(state.dents, cars_[0].traits.dents);
  EXPECT_EQ(snapshot_.own->controls, own.controls);
  EXPECT_EQ(snapshot_.cars[1].spin, (Vec3{0, 1, 0}));
  ASSERT_EQ(snapshot_.props.size(), 1U);
  const PropUpdate& ball = snapshot_.props[0];
  EXPECT_TRUE(ball.ball && ball.entered && ball.id == prop.id);
  EXPECT_LT(distance(ball.state.pose.position, pose.position), 0.005);
  EXPECT_GT(std::abs(dot(ball.state.pose.rotation, pose.rotation)), 0.99999F);
  EXPECT_EQ(ball.state.spin, prop.spin);
  ASSERT_EQ(snapshot_.impacts.size(), 1U);
  EXPECT_TRUE(snapshot_.impacts[0].a == hit.a && snapshot_.impacts[0].b == hit.b);
  EXPECT_LT(distance(snapshot_.impacts[0].position, hit.position), 0.06);

  const std::array<std::uint16_t, 1> gone{5};
  plan = {};
  plan.props_gone = gone;
  for (const std::size_t reported : {1, 0}) {
    ASSERT_TRUE(decoder_.decode(next(plan), snapshot_));
    EXPECT_EQ(snapshot_.props_gone.size(), reported);
  }
}

TEST_F(SnapshotPipe, DamagedBytesAreRefusedOrGiveSaneCars) {
  const std::string good = next();
  int refused = 0;
  for (int i = 0; i < 3000; ++i) {
    std::string bad = good;
    bad[random_() % bad.size()] ^= static_cast<char>(1 << random_() % 8);
    decoder_.start_world(1);
    try {
      if (!decoder_.decode(bad, snapshot_)) continue;
      for (const CarUpdate& car : snapshot_.cars) {
        ASSERT_TRUE(in_world(car.pose.position) && car.traits->id && car.slot < kSlots);
      }
    } catch (const InputError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 300);
}

TEST(PackedCar, AnyShapeInAnyPoseIsWithinACentimetre) {
  std::mt19937 random(6);
  std::uniform_real_distribution<float> unit(-1, 1);
  const auto vector = [&] { return Vec3{unit(random), unit(random), unit(random)}; };
  for (int i = 0; i < 4000; ++i) {
    CarSpec spec;
    if (i % 2 == 0) spec.size = {3, 4, 16};
    const CarPoints shape = dented_shape(spec, {});
    const Quat nose_up =
        rotation_about({0, 1, 0}, 3 * unit(random)) * rotation_about({1, 0, 0}, kPi / 2);
    const Quat rotation =
        i % 5 == 0 ? nose_up : rotation_about(normalised(vector()), 3 * unit(random));
    CarPoints points = unpack_points(rotation, shape, {});
    if (i % 7 == 0) std::ranges::generate(points, vector);
    if (i % 11 == 0) points = {};
    const Position centre = Position{} + vector() * 9e5F;
    const PackedCar packed = packed_alone(centre, {}, points, shape, {}, i % kBlockCars);
    if (const PackedMotion far = coarsened(packed.motion); packed.coarse_will_do) {
      ASSERT_LE(
          worst_miss(centre, points, position_of(far), unpack_points(rotation_of(far), shape, {})),
          0.1F)
          << i;
    }
    ASSERT_LE(worst_miss(centre, points, position_of(packed.motion),
                         unpack_points(rotation_of(packed.motion), shape, packed.wobble)),
              0.01F)
        << i;
    if (i % 2 != 0 && i % 7 != 0 && i % 11 != 0) {
      ASSERT_EQ(packed.wobble.points, 0) << i;
    }
  }
}

}  // namespace
}  // namespace pileup::wire
