#include "autopilot/roamer.h"

#include <algorithm>

namespace pileup::autopilot {
namespace {

constexpr float kChaseSpeed = 24;
constexpr float kWhiskerHeight = 0.45F;    ///< Anything lower is a kerb to climb.
constexpr float kMaxGradient = 0.7F;       ///< Rise over run.
constexpr float kMinGroundNormalY = 0.8F;  ///< Of the normal of ground that is no wall.
constexpr float kRoamingShare = 0.55F;     ///< Of the car's grip, since the ground is unknown.
constexpr float kClearance = 0.6F;         ///< Kept between the car's sides and walls or edges.

/// The ways to try when the wanted one is blocked, as the cosine and sine of the turn from it.
constexpr std::array<std::array<float, 2>, 4> kDetours{
    {{0.921F, 0.389F}, {0.622F, 0.783F}, {0, 1}, {-0.801F, 0.598F}}};

Vec3 turned_right(Vec3 direction, float cosine, float sine) {
  return direction * cosine + right_of(direction) * sine;
}

}  // namespace

Roamer::Roamer(const Ground* ground, const Handling& handling, std::uint32_t seed)
    : ground_(ground), handling_(handling), random_(seed), cruise_(random_.between(12, 17)) {}

std::optional<Position> Roamer::floor_at(Position from, Vec3 offset) const {
  const float run = length(offset), reach = kMaxGradient * run + kWhiskerHeight;
  const auto hit = ground_->cast_ray(from + offset + Vec3{0, reach, 0}, {0, -1, 0}, 2 * reach);
  if (!hit || hit->normal.y < kMinGroundNormalY) return {};
  // A change of height that the slope there does not explain is a ledge.
  const float slope = length(flat(hit->normal)) / hit->normal.y;
  if (std::abs((hit->position - from).y) > (slope + 0.2F) * run + 0.2F) return {};
  return hit->position;
}

bool Roamer::walled_off(Position from, Vec3 way) const {
  const auto hit =
      ground_->cast_ray(from + Vec3{0, kWhiskerHeight, 0}, normalised(way), length(way));
  return hit && hit->normal.y < kMinGroundNormalY;
}

std::optional<Position> Roamer::step_to(Position from, Vec3 move) const {
  if (!ground_) return from + move;
  // Two whiskers fan out from the middle, so between steps they sweep the whole width.
  const Vec3 side = right_of(level_direction(move)) * (handling_.width / 2 + kClearance);
  const auto left = floor_at(from, move - side);
  if (!left || walled_off(from, *left - from)) return {};
  const auto right = floor_at(from, move + side);
  if (!right || walled_off(from, *right - from)) return {};
  return lerp(*left, *right, 0.5);
}

bool Roamer::meets_car(Position where, float in_s, std::span<const CarMotion> others) const {
  const float clearance = square((handling_.width + handling_.length) / 2 + 0.3F);
  return std::ranges::any_of(others, [&](const CarMotion& other) {
    // A chaser minds only wrecks, and not even those if they are its target.
    if (target_ && (length_squared(other.velocity) > 1 ||
                    length_squared(other.position - *target_) < clearance)) {
      return false;
    }
    return length_squared(flat(other.position - where + other.velocity * in_s)) < clearance;
  });
}

Roamer::Path Roamer::roll_out(const CarMotion& self, Position origin, Vec3 goal,
                              std::span<const CarMotion> others) const {
  const float speed = length(self.velocity);
  Path path{.origin = origin, .count = 1, .step = std::clamp(0.3F * speed, 1.8F, 6.0F)};
  path.radius = std::max(1.15F / handling_.steering,
                         square(speed) / ((target_ ? 1 : kRoamingShare) * handling_.cornering));
  const float turn = std::min(path.step / path.radius, 0.7F);
  const float per_step_s = path.step / std::max(speed, 4.0F);
  Vec3 direction = level_direction(self.forward);
  for (int i = 1; i <= kMaxSteps && !path.reaches; ++i) {
    if (dot(direction, goal) > 1 - square(turn) / 2) {
      direction = goal;
    } else {
      const float way = dot(right_of(direction), goal) < 0 ? -1.0F : 1.0F;
      direction = normalised(turned_right(direction, 1, way * (i == 1 ? turn / 2 : turn)));
      path.turning = i;
    }
    const Vec3 next = path.points[i - 1] + direction * path.step;
    if (meets_car(origin + next, std::min(static_cast<float>(i) * per_step_s, 2.0F), others)) break;
    path.points[path.count++] = next;
    path.reaches =
        target_ && length_squared(flat(*target_ - origin - next)) < square(path.step + 1);
  }
  return path;
}

void Roamer::clip_to_ground(Path& path) const {
  Position at = path.origin;
  for (int i = 1; i < path.count; ++i) {
    const auto next = step_to(at, path.points[i] - path.points[i - 1]);
    if (!next) {
      // A target that stands against a wall can still be hit.
      path.reaches &= i + 1 == path.count;
      path.count = i;
      return;
    }
    at = *next;
  }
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
  const Vec3 last_goal = path_.count > 1 ? normalised(path_.points[path_.count - 1]) : wanted;
  const float first_side = dot(last_goal, right_of(wanted)) < -0.25F ? -1.0F : 1.0F;
  const Position origin = ground_under(self);

  path_ = {};
  const auto consider = [&](Vec3 goal) {
    if (path_.reaches || path_.count > kMaxSteps) return;
    Path path = roll_out(self, origin, goal, others);
    if (path.count <= path_.count && !path.reaches) return;
    clip_to_ground(path);
    if (path.count > path_.count || path.reaches) path_ = path;
  };
  consider(wanted);
  for (const auto& [cosine, sine] : kDetours) {
    consider(turned_right(wanted, cosine, first_side * sine));
    consider(turned_right(wanted, cosine, -first_side * sine));
  }
  passed_ = 0;
  planned_s_ = 0;
}

Position Roamer::ground_under(const CarMotion& self) const {
  const auto hit = ground_ ? ground_->cast_ray(self.position, {0, -1, 0}, 6) : std::nullopt;
  return hit ? hit->position : self.position;
}

Autopilot::View Roamer::view(const CarMotion& self) const {
  return {self.position + self.velocity * 0.8F, 9 + 0.7F * length(self.velocity)};
}

void Roamer::look(const CarMotion& self, std::span<const CarMotion> others) {
  // Rays are the dear part, so a good path is kept until it is half used or a car is on it.
  bool stale = target_ || planned_s_ > 2 || 2 * passed_ >= kMaxSteps ||
               (path_.count <= kMaxSteps && planned_s_ > 0.4F);
  const float per_step_s = path_.step / std::max(length(self.velocity), 4.0F);
  for (int i = passed_ + 1; !stale && !others.empty() && i < path_.count; ++i) {
    const float in_s = std::min(static_cast<float>(i - passed_) * per_step_s, 2.0F);
    stale = meets_car(path_.origin + path_.points[i], in_s, others);
  }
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

  const float steps = std::max(done + 3 + std::abs(speed) * (0.3F + lag_s), 0.0F) / path_.step;
  const int leg = std::min(static_cast<int>(steps), path_.count - 2);
  Setpoint setpoint;
  setpoint.aim =
      lerp(path_.points[leg], path_.points[leg + 1], steps - static_cast<float>(leg)) - at;
  setpoint.speed = target_ ? kChaseSpeed : cruise_;
  if (!path_.reaches) {
    const float room = path_.length() - done - handling_.length / 2 - speed * (0.2F + lag_s);
    setpoint.speed = std::min(
        setpoint.speed, std::sqrt(2 * kRoamingShare * handling_.braking * std::max(room, 0.0F)));
  }
  if (passed_ + 1 < path_.turning) {
    // Slowing down in a long turn tightens the next plan's.
    const float eager = path_.turning - passed_ > 3 ? 0.8F : 1.1F;
    const float share = target_ ? 1 : kRoamingShare;
    setpoint.speed =
        std::min(setpoint.speed,
                 std::max(eager * std::sqrt(share * handling_.cornering * path_.radius), 5.0F));
  }
  return setpoint;
}

bool Roamer::room_behind(const CarMotion& self, float steer) const {
  if (!ground_) return true;
  const Position origin = ground_under(self);
  const Vec3 forward = level_direction(self.forward), swing = right_of(forward) * steer;
  const Vec3 back = forward * -(handling_.length / 2 + 0.6F + 0.3F * length(self.velocity));
  const float side = handling_.width / 2;
  // The tail swings to the side that is steered to, and the nose to the other.
  const std::array corners{back + swing * (side + 0.4F), back - swing * side,
                           forward * (handling_.length / 2 - 0.6F) - swing * (side + 0.4F)};
  // A wall only stops the car, so it is the edges that count.
  return std::ranges::all_of(corners, [&](Vec3 corner) {
    return ground_->cast_ray(origin + corner + Vec3{0, 2, 0}, {0, -1, 0}, 2.6F).has_value() ||
           floor_at(origin, corner) || walled_off(origin, corner);
  });
}

}  // namespace pileup::autopilot
