#include "autopilot/roamer.h"

#include <algorithm>
#include <utility>

namespace pileup::autopilot {
namespace {

constexpr float kChaseSpeed = 24;

/// A wanderer takes the first of these that leads anywhere.
constexpr GroundLimits kEasyGround{.clearance = 1.2F,
                                   .gradient = 0.35F,
                                   .climb = 0.3F,
                                   .descent = 0.3F,
                                   .crest = 0.16F,
                                   .min_normal_y = 0.85F};
constexpr GroundLimits kTightGround{.clearance = 0.65F,
                                    .gradient = 0.68F,
                                    .climb = 0.42F,
                                    .descent = 0.5F,
                                    .crest = 0.22F,
                                    .min_normal_y = 0.78F};
constexpr GroundLimits kAnyGround{.clearance = 0.2F,
                                  .gradient = 0.9F,
                                  .climb = 0.5F,
                                  .descent = 0.9F,
                                  .crest = 0.35F,
                                  .min_normal_y = 0.65F,
                                  .exact = true};
constexpr GroundLimits kChasingGround{
    .clearance = 0.6F, .gradient = 100, .climb = 1, .descent = 1, .min_normal_y = 0.8F};

/// The ways to try when the wanted one is blocked, as the cosine and sine of the turn from it.
constexpr std::array<std::array<float, 2>, 4> kDetours{
    {{0.921F, 0.389F}, {0.622F, 0.783F}, {0, 1}, {-0.801F, 0.598F}}};

Vec3 turned_right(Vec3 direction, float cosine, float sine) {
  return direction * cosine + right_of(direction) * sine;
}

/// The path from its point `passed` on, as far as other cars leave it clear; empty if the car has
/// left it.
RoamingPath remainder_of(const RoamingPath& path, int passed, const SearchStart& car,
                         const Hazards& hazards) {
  if (passed + 1 >= path.count) return {};
  RoamingPath rest{.origin = path.origin + path.points[passed], .step = path.step};
  const Vec3 way = level_direction(path.points[passed + 1] - path.points[passed]);
  if (std::abs(dot(car.place.position - rest.origin, right_of(way))) > 1 ||
      dot(car.direction, way) < 0.85F)
    return {};
  for (int i = passed; i < path.count; ++i) {
    const Position place = path.origin + path.points[i];
    const float in_s = static_cast<float>(i - passed) * path.step / std::max(car.speed, 4.0F);
    if (i > passed && hazards.blocks(place, in_s)) break;
    rest.add({.position = place, .grip = path.grips[i]}, i < path.viable);
  }
  return rest;
}

}  // namespace

Roamer::Roamer(const GroundProbe& probe, const Handling& handling, std::uint32_t seed)
    : probe_(probe), handling_(handling), random_(seed), cruise_(random_.between(12, 17)) {}

SearchStart Roamer::start_of(const CarMotion& self) const {
  const float gradient = self.forward.y / std::max(length(flat(self.forward)), 0.5F);
  const float grip = path_.count > 1 ? path_.grips[std::min(passed_ + 1, path_.count - 1)] : 1;
  return {{probe_.ground_under(self.position), gradient, grip, gradient},
          level_direction(self.forward),
          length(self.velocity)};
}

Hazards Roamer::hazards_of(std::span<const CarMotion> others) const {
  return {others,
          (handling_.width + handling_.length) / 2 + 0.3F,
          target_,
          {props_.data(), prop_count_}};
}

RoamingPath Roamer::roll_out(const SearchStart& start, Vec3 goal, const Hazards& hazards) const {
  RoamingPath path{.origin = start.place.position,
                   .step = std::clamp(0.3F * start.speed, target_ ? 1.8F : 2.4F, 6.0F)};
  path.add(start.place);
  const float cornering =
      (target_ ? 1 : kRoamingShare) * handling_.cornering * std::max(start.place.grip, 0.1F);
  const float radius = std::max(1.15F / handling_.steering, square(start.speed) / cornering);
  const float turn = std::min(path.step / radius, 0.7F);
  const float per_step_s = path.step / std::max(start.speed, 4.0F);
  Vec3 direction = start.direction;
  for (int i = 1; i <= kWholePathSteps && !path.reaches; ++i) {
    if (dot(direction, goal) > 1 - square(turn) / 2) {
      direction = goal;
    } else {
      const float way = dot(right_of(direction), goal) < 0 ? -1.0F : 1.0F;
      direction = normalised(turned_right(direction, 1, way * (i == 1 ? turn / 2 : turn)));
    }
    const Vec3 next = path.points[i - 1] + direction * path.step;
    if (hazards.blocks(path.origin + next, static_cast<float>(i) * per_step_s)) break;
    path.points[path.count++] = next;
    path.reaches =
        target_ && length_squared(flat(*target_ - path.origin - next)) < square(path.step + 1);
  }
  return path;
}

void Roamer::clip_to_ground(RoamingPath& path, ProbedPlace at) const {
  const RoamingPath wanted = path;
  path.count = 1;
  while (path.count < wanted.count) {
    const Vec3 move = wanted.points[path.count] - wanted.points[path.count - 1];
    const auto next = probe_.step(at, move, target_ ? kChasingGround : kEasyGround);
    if (!next) break;
    at = *next;
    path.add(at, target_ || probe_.leads_on(at.position, move));
  }
  // A target that stands against a wall can still be hit.
  path.reaches &= path.count + 1 >= wanted.count;
  path.whole = path.viable > kWholePathSteps;
}

Vec3 Roamer::wander_direction(const CarMotion& self, std::span<const CarMotion> others) {
  // Going with the flow keeps a crowd from meeting itself head on.
  Vec3 flow;
  for (const CarMotion& other : others) {
    if (is_plausible(other)) flow += other.velocity / static_cast<float>(others.size());
  }
  const float wander = random_.between(-0.35F, 0.35F) / static_cast<float>(others.size() + 1);
  return level_direction(turned_right(self.forward, 1, wander) + flow * 0.04F);
}

void Roamer::plan(const CarMotion& self, std::span<const CarMotion> others) {
  const Vec3 wanted =
      target_ ? level_direction(*target_ - self.position) : wander_direction(self, others);
  // Keeping to the side of the last turn stops it from dithering in front of a wall. Otherwise it
  // bears right, as the car coming the other way will.
  const Vec3 last_goal = path_.count > 1 ? level_direction(path_.points[path_.count - 1]) : wanted;
  SearchStart start = start_of(self);
  start.side = dot(last_goal, right_of(wanted)) < -0.25F ? -1.0F : 1.0F;
  const Hazards hazards = hazards_of(others);

  const RoamingPath last_path = std::exchange(path_, {});
  bool hemmed_in = false;  // By the ground, and not only by other cars.
  const auto consider = [&](Vec3 goal) {
    if (path_.reaches || path_.whole) return;
    RoamingPath path = roll_out(start, goal, hazards);
    const int clear_of_cars = path.count;
    if (path.count <= path_.viable && !path.reaches) return;
    clip_to_ground(path, start.place);
    hemmed_in |= path.viable < clear_of_cars;
    if (path.worth() > path_.worth() || path.reaches) path_ = path;
  };
  consider(wanted);
  for (const auto& [cosine, sine] : kDetours) {
    consider(turned_right(wanted, cosine, start.side * sine));
    consider(turned_right(wanted, cosine, -start.side * sine));
  }
  const auto search = [&](const GroundLimits& limits, int budget) {
    if (path_.whole || target_ || !hemmed_in) return;
    const RoamingPath path = search_path(probe_, handling_, start, limits, hazards, budget);
    if (path.whole || path.worth() > path_.worth()) path_ = path;
  };
  search(kEasyGround, 120);
  if (path_.viable < 4) search(kTightGround, 160);
  // A car a little off its line may find no way as good as the one that it is on.
  if (!path_.whole && !target_ && hemmed_in) {
    const RoamingPath rest = remainder_of(last_path, passed_, start, hazards);
    if (rest.worth() > path_.worth() + rest.step) path_ = rest;
  }
  // It would rather wait for other cars than be turned into a dead end by them.
  if (path_.viable > 1 && !path_.reaches && stuck_s_ < 4) path_.count = path_.viable;
  // And it would rather turn round where it can than drive on to where it cannot.
  if (path_.viable <= 1 && !target_ && stuck_s_ < 8 && probe_.has_way_on(start.place.position))
    path_.count = std::min(path_.count, 1);
  if (path_.count < 3 && stuck_s_ > 4) {
    // Bad ground is crossed a little at a time, in the hope of better.
    search(kAnyGround, 40);
    path_.count = std::min(path_.count, 5);
    path_.viable = 0;
    path_.whole = false;
  }
  plan_speeds();
  passed_ = 0;
  planned_s_ = 0;
}

void Roamer::plan_speeds() {
  if (path_.count == 0) return;
  const float share = target_ ? 1 : kRoamingShare, top = square(target_ ? kChaseSpeed : cruise_);
  const int last = path_.count - 1;
  speeds_squared_[last] = path_.reaches ? top : 0;
  for (int i = last - 1; i >= 0; --i) {
    const Vec3 out = (path_.points[i + 1] - path_.points[i]) / path_.step;
    const Vec3 in = i > 0 ? (path_.points[i] - path_.points[i - 1]) / path_.step : out;
    const float grip = path_.grips[i + 1];
    // A crest lightens the car as a bend loads its tyres.
    const float curvature = (length(flat(out - in)) + std::max(in.y - out.y, 0.0F)) / path_.step;
    const float slowest = out.y < -0.15F ? 12 : 38;  // (m/s)²
    const float bend =
        std::max(share * grip * handling_.cornering / std::max(curvature, 1e-3F), slowest * grip);
    const float slowing = std::max(
        kRoamingShare * grip * handling_.braking + 0.7F * kGravity * std::min(out.y, 0.0F), 0.4F);
    speeds_squared_[i] = std::min({top, bend, speeds_squared_[i + 1] + 2 * slowing * path_.step});
  }
}

Autopilot::View Roamer::view(const CarMotion& self) const {
  return {self.position + self.velocity * 0.8F, 9 + 0.7F * length(self.velocity)};
}

void Roamer::note_props(const CarMotion& self, std::span<const SeenProp> props) {
  prop_count_ = 0;
  // A chaser, or a car that they have hemmed in, shoves through what can be shoved.
  const bool shoves = target_ || stuck_s_ > 3;
  const Position ground = self.position - Vec3{0, 0.7F, 0};
  const auto away = [&](const PropFootprint& prop) { return length_squared(prop.centre - ground); };
  for (const SeenProp& prop : props) {
    if ((shoves && prop.motion == Motion::kMoving) || !stands_in_the_way(prop, ground)) continue;
    const PropFootprint footprint(prop, handling_.width / 2 + 0.7F);
    if (footprint.contains(self.position) || (target_ && footprint.contains(*target_))) continue;
    if (prop_count_ < props_.size()) {
      props_[prop_count_++] = footprint;
    } else if (PropFootprint& farthest = *std::ranges::max_element(props_, {}, away);
               away(footprint) < away(farthest)) {
      farthest = footprint;
    }
  }
}

void Roamer::look(const CarMotion& self, std::span<const CarMotion> others,
                  std::span<const SeenProp> props) {
  note_props(self, props);
  // Planning is the dear part, so a good path is kept until it is half used or a car is on it.
  bool stale = target_ || planned_s_ > 2 || 2 * passed_ >= kWholePathSteps ||
               (!path_.whole && planned_s_ > 0.4F);
  const float per_step_s = path_.step / std::max(length(self.velocity), 4.0F);
  const Hazards hazards = hazards_of(others);
  for (int i = passed_ + 1; !stale && i < std::min(path_.count, kWholePathSteps + 1); ++i)
    stale = hazards.blocks(path_.origin + path_.points[i],
                           static_cast<float>(i - passed_) * per_step_s);
  if (stale) plan(self, others);
}

Setpoint Roamer::drive(const CarMotion& self, float speed, float elapsed_s, float lag_s) {
  planned_s_ += elapsed_s;
  if (planned_s_ > 3) plan(self, {});
  if (path_.count < 2) return {.aim = self.forward};

  const Vec3 at = flat(self.position - path_.origin);
  const auto past = [&](int i) {
    return dot(at - path_.points[i], flat(path_.points[i + 1] - path_.points[i])) / path_.step;
  };
  while (passed_ + 2 < path_.count && past(passed_) > path_.step) ++passed_;
  const float done = static_cast<float>(passed_) * path_.step + past(passed_);
  // Knocked off the path, it no longer knows what is ahead.
  if (length_squared(at - flat(path_.points[passed_])) > square(path_.step + 2.5F)) planned_s_ = 3;
  // Downhill it drifts to the outside of a bend, which may be an edge.
  const Vec3 leg_way = flat(path_.points[passed_ + 1] - path_.points[passed_]);
  const float wide = std::abs(dot(at - path_.points[passed_], right_of(leg_way))) / path_.step;
  const bool runs_wide = !target_ && wide > 0.6F && self.forward.y < -0.1F;
  if (runs_wide && planned_s_ > 0.3F) planned_s_ = 3;

  const auto leg_at = [&](float metres) {
    const float steps = std::max(metres, 0.0F) / path_.step;
    const int leg = std::min(static_cast<int>(steps), path_.count - 2);
    return std::pair{leg, steps - static_cast<float>(leg)};
  };
  const auto [aim_leg, aim_share] = leg_at(done + 2.5F + std::abs(speed) * (0.25F + lag_s));
  // It must stop with its nose, and not its middle, short of the end of the path.
  const float ahead = done + std::max(speed, 0.0F) * (0.2F + lag_s);
  const auto speed_squared_at = [&](float metres) {
    const auto [leg, share] = leg_at(metres);
    return speeds_squared_[leg] +
           (speeds_squared_[leg + 1] - speeds_squared_[leg]) * std::min(share, 1.0F);
  };
  const float nose = handling_.length / 2 + (target_ ? 0 : 0.5F);
  const float speed_squared = std::min(speed_squared_at(ahead), speed_squared_at(ahead + nose));
  return {.aim = lerp(path_.points[aim_leg], path_.points[aim_leg + 1], aim_share) - at,
          .speed = std::sqrt(std::max(speed_squared, 0.0F)) * (runs_wide ? 0.6F : 1)};
}

Reversal Roamer::way_out(const CarMotion& self, float steer) {
  constexpr float kStride = 2;
  constexpr int kMostStrides = 6;
  // If the last way out did not work, the rays have missed something, so it tries others.
  const bool failed_before = stuck_s_ > 7;
  const int fewest = failed_before ? static_cast<int>(random_.between(1, 4)) : 1;
  Reversal best{steer, kStride};
  float best_worth = -1e3F;
  for (const float lock : {steer, -steer, 0.0F}) {
    SearchStart start = start_of(self);
    start.speed = 0;
    start.side = -steer;
    const float half_turn = -lock * handling_.steering * kStride / 2;
    for (int strides = 1; strides <= kMostStrides; ++strides) {
      const Vec3 chord = normalised(turned_right(start.direction, 1, half_turn));
      start.direction = normalised(turned_right(chord, 1, half_turn));
      start.place.gradient_before = start.place.gradient = -start.place.gradient;
      const auto middle = probe_.step(start.place, chord * -kStride, kAnyGround);
      if (!middle ||
          !probe_.step(*middle, start.direction * (0.5F - handling_.length / 2), kAnyGround))
        break;
      start.place = {middle->position, -middle->gradient, middle->grip, -middle->gradient};

      const RoamingPath ahead = search_path(probe_, handling_, start, kTightGround, {}, 40);
      const float metres = kStride * static_cast<float>(strides);
      // The stretch that it has just backed along leads only to where it stuck.
      const float worth = ahead.reach() + (ahead.viable > 1 ? 40.0F : 0.0F) - 0.8F * metres +
                          (lock == steer ? 3.0F : 0.0F) - (strides < fewest ? 50.0F : 0.0F) +
                          (failed_before ? random_.between(0, 6) : 0);
      if (worth > best_worth) best = {lock, metres}, best_worth = worth;
      if (ahead.whole && strides >= fewest && !failed_before) return {lock, metres};
    }
  }
  return best;
}

bool Roamer::room_behind(const CarMotion& self, float steer) const {
  const Position origin = probe_.ground_under(self.position);
  const Vec3 right = cross(self.forward, self.up), swing = right * steer;
  const Vec3 back = self.forward * -(handling_.length / 2 + 0.6F + 0.3F * length(self.velocity));
  const Vec3 side = right * (handling_.width / 2);
  // The tail swings to the side that is steered to, and the nose to the other.
  const std::array corners{back + side + swing * 0.4F, back - side + swing * 0.4F,
                           self.forward * (std::abs(steer) * (handling_.length / 2 - 0.6F)) -
                               swing * (handling_.width / 2 + 0.4F)};
  return std::ranges::none_of(corners, [&](Vec3 corner) { return probe_.is_edge(origin, corner); });
}

}  // namespace pileup::autopilot
