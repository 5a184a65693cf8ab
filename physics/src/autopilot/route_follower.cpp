#include "autopilot/route_follower.h"

#include <algorithm>

namespace pileup::autopilot {
namespace {

constexpr float kMaxLaneOffset = 3.6F;
constexpr float kEdgeMargin = 0.4F;
constexpr float kSideMargin = 0.35F;  ///< Cars that would pass closer than this are in the way.
constexpr float kStandingGap = 2;
constexpr float kHeadwayS = 0.33F;
constexpr float kFollowingShare = 0.75F;  ///< Of the braking; the rest is for surprises.
constexpr float kSightBehind = 12;
constexpr float kNudgeSpeed = 2.5F;
constexpr float kPatienceS = 4;   ///< Then it nudges whatever stands in its way.
constexpr float kSettleS = 1.5F;  ///< Between changes of lane.
constexpr float kLostBeyond = 30;

}  // namespace

RouteFollower::RouteFollower(const ReferenceLine& road, const Handling& handling, bool rams)
    : road_(&road), handling_(handling), rams_(rams) {}

void RouteFollower::locate(const CarMotion& self) {
  station_ = road_->nearest(self.position, level_direction(self.forward));
  const ReferencePoint& here = (*road_)[station_];
  const float side = lane_offset(1, here);
  across_ = std::clamp(dot(self.position - here.position, right_of(here.forward)), -side, side);
  lane_ = across_ > side / 2 ? 1 : across_ < -side / 2 ? -1 : 0;
  leader_ = {};
  waited_s_ = 0;
  in_lane_s_ = kSettleS;
  lost_ = false;
}

RouteFollower::FrenetPoint RouteFollower::project(Position position, int guess) const {
  for (int tries = 0;; ++tries) {
    if (!road_->closed()) guess = road_->wrap(guess);
    const ReferencePoint& station = (*road_)[guess];
    const Vec3 offset = position - station.position;
    const float along = dot(offset, station.forward);
    const int move = road_->stations_in(std::clamp(along, -500.0F, 500.0F));
    if (move == 0 || tries == 3) return {guess, along, dot(offset, right_of(station.forward))};
    guess += move;
  }
}

float RouteFollower::lane_offset(int lane, const ReferencePoint& station) const {
  const float room = station.half_width - handling_.width / 2 - kEdgeMargin;
  return static_cast<float>(lane) * std::clamp(room, 0.0F, kMaxLaneOffset);
}

float RouteFollower::road_speed(int station) const {
  const float grip =
      std::min(handling_.cornering, handling_.braking / ReferenceLine::kBrakingShare);
  return std::sqrt((*road_)[station].speed_squared * grip);
}

float RouteFollower::stopping_room(const Leader& leader) const {
  return square(leader.speed) + 2 * kFollowingShare * handling_.braking * leader.gap;
}

// The speed v at which this car stops in time if the leader brakes now: with deceleration b and
// headway t, v t + v^2 / 2b = gap + leader_speed^2 / 2b.
float RouteFollower::speed_behind(const Leader& leader) const {
  const float lost = kFollowingShare * handling_.braking * (kHeadwayS + lag_s_);
  return std::sqrt(square(lost) + std::max(stopping_room(leader), 0.0F)) - lost;
}

Setpoint RouteFollower::drive(const CarMotion& self, float speed, float elapsed_s, float lag_s) {
  lag_s_ = lag_s;
  in_lane_s_ += elapsed_s;
  const FrenetPoint me = project(self.position, station_ + road_->stations_in(speed * elapsed_s));
  station_ = road_->wrap(me.station);
  const ReferencePoint& here = (*road_)[station_];
  const float astray = length_squared(self.position - here.position);
  const bool arrived = road_->is_end(station_) && me.along > 2 && station_ > 0;
  if (arrived) {
    lost_ = speed < 1;
    return {.aim = here.forward * 30, .waiting = true};
  }
  if (astray > square(here.half_width + kLostBeyond)) {
    // A route may start far from the spawns, so a car that is still under way is not lost yet.
    if (in_lane_s_ > kSettleS + 1) locate(self);
    lost_ = std::abs(speed) < 1 && astray > square(10 * kLostBeyond);
  } else {
    lost_ = false;
  }

  const float pace = std::abs(speed);
  const float reach = std::max(1.2F * handling_.length, 3 + pace * (0.36F + lag_s)) + me.along;
  int whole = road_->stations_in(reach);
  if (!road_->closed()) whole = std::min(whole, road_->size() - 1 - station_);
  const ReferencePoint& there = (*road_)[station_ + whole];
  // Pulling out from behind something that stands takes full lock at once.
  const bool pulling_out = pace < 5 && leader_.speed < 1 && leader_.gap < 10;
  const float slide = (pulling_out ? 20 : std::min(0.8F + 0.12F * pace, 2.4F)) * elapsed_s;
  across_ += std::clamp(lane_offset(lane_, there) - across_, -slide, slide);

  Setpoint setpoint;
  setpoint.aim = there.position - self.position + right_of(there.forward) * across_ +
                 there.forward * (reach - static_cast<float>(whole) * road_->spacing());
  setpoint.speed = std::min(road_speed(station_),
                            road_speed(station_ + 1 + road_->stations_in(pace * (0.15F + lag_s))));
  // Verges are slippery, and a car that has run wide is too fast already.
  const float wide = std::abs(me.across) - here.half_width;
  if (wide > 0) setpoint.speed = std::min(setpoint.speed, std::max(pace - 1 - wide, 9.0F));

  leader_.gap += (leader_.speed - speed) * elapsed_s;
  const float following = rams_ ? setpoint.speed : speed_behind(leader_);
  setpoint.waiting = following < 1.5F;
  waited_s_ = setpoint.waiting && leader_.speed < 0.5F ? waited_s_ + elapsed_s : 0;
  setpoint.speed = std::min(setpoint.speed, following);
  if (waited_s_ > kPatienceS) setpoint.speed = kNudgeSpeed, setpoint.waiting = false;
  return setpoint;
}

float RouteFollower::sight(float speed) const {
  const float stopping = speed * (kHeadwayS + lag_s_) + square(speed) / (2 * handling_.braking);
  // In a queue, the cars beyond the leader are the leader's worry.
  return std::min({15 + stopping, 1.5F * std::max(leader_.gap, 0.0F) + 18, 220.0F});
}

Autopilot::View RouteFollower::view(const CarMotion& self) const {
  const float ahead = sight(length(self.velocity));
  const ReferencePoint& middle =
      (*road_)[station_ + road_->stations_in((ahead - kSightBehind) / 2)];
  return {middle.position, (ahead + kSightBehind) / 2 + 2};
}

void RouteFollower::look(const CarMotion& self, std::span<const CarMotion> others) {
  const FrenetPoint me = project(self.position, station_);
  const float speed = dot(self.velocity, (*road_)[me.station].forward);
  const float ahead = sight(std::abs(speed));
  const Vec3 tangent = (*road_)[me.station].forward;
  const auto keep_nearer = [&](Leader& kept, const Leader& found) {
    if (stopping_room(found) < stopping_room(kept)) kept = found;
  };

  std::array<Lane, 3> lanes;
  Leader straight_on;
  for (const CarMotion& other : others) {
    const Vec3 offset = other.position - self.position;
    if (length_squared(offset) > square(ahead + kSightBehind) || !is_plausible(other)) continue;
    const FrenetPoint it =
        project(other.position, me.station + road_->stations_in(dot(offset, tangent)));
    const ReferencePoint& station = (*road_)[it.station];
    if ((std::abs(it.along) > 2 * road_->spacing() && !road_->is_end(it.station)) ||
        std::abs(it.across) > station.half_width + 3 ||
        std::abs((other.position - station.position).y) > 4) {
      continue;  // On another stretch of road.
    }
    const float lead =
        static_cast<float>(it.station - me.station) * road_->spacing() + it.along - me.along;
    const Vec3 right = right_of(station.forward);
    const float its_speed = dot(other.velocity, station.forward);
    // A car takes the width from where it is to where it drifts, and more when it lies across.
    const float drift = std::clamp(dot(other.velocity, right) * 0.5F, -1.5F, 1.5F);
    const float middle = it.across + drift / 2;
    const float clearance = handling_.width + kSideMargin + std::abs(drift) / 2 +
                            square(dot(other.forward, right)) * handling_.length / 3;
    const Leader leader{lead - handling_.length - kStandingGap, std::max(its_speed, 0.0F)};
    const float closing = std::max(lead > 0 ? speed - its_speed : its_speed - speed, 0.0F);
    const bool beside =
        std::abs(lead) < handling_.length + 1.5F + closing * (lead > 0 ? 0.6F : 1.5F);

    for (int lane = -1; lane <= 1; ++lane) {
      if (std::abs(middle - lane_offset(lane, station)) > clearance) continue;
      if (lead > handling_.length / 2) keep_nearer(lanes[lane + 1].leader, leader);
      lanes[lane + 1].taken |= beside;
    }
    if (lead > handling_.length / 2 && std::abs(it.across - me.across) < clearance - kSideMargin) {
      keep_nearer(straight_on, leader);
    }
  }

  choose_lane(lanes, speed);
  leader_ = lanes[lane_ + 1].leader;
  // On the way to another lane, what is left behind in this one matters only at close range.
  if (std::abs(lane_offset(lane_, (*road_)[me.station]) - me.across) > 1) {
    straight_on.gap += kStandingGap - 0.7F;
  }
  keep_nearer(leader_, straight_on);
}

void RouteFollower::choose_lane(const std::array<Lane, 3>& lanes, float speed) {
  if (in_lane_s_ < kSettleS) return;
  const float wanted = std::min(road_speed(station_), speed + 12);
  const auto worth = [&](int lane) {
    const Leader& leader = lanes[lane + 1].leader;
    if (rams_) return -std::min(leader.gap, 100.0F);
    // The middle has the most room for mistakes.
    return std::min(speed_behind(leader), wanted) + (lane == 0 && wanted > 15 ? 1.0F : 0.0F);
  };
  const bool alone = std::ranges::all_of(lanes, [](const Lane& l) { return l.leader.gap > 1e3F; });
  int best = lane_;
  float most = worth(lane_) + (alone ? 0.5F : 2.0F);
  for (const int next : {lane_ - 1, lane_ + 1}) {
    if (std::abs(next) > 1) continue;
    // Two cars must not merge into the middle at once, so the one on the right gives way.
    if (!rams_ && (lanes[next + 1].taken || (lane_ == 1 && lanes[0].taken))) continue;
    float value = worth(next);
    // The middle lane is also the way to the far one.
    if (next == 0 && !lanes[1 - lane_].taken) value = std::max(value, (value + worth(-lane_)) / 2);
    if (value > most) best = next, most = value;
  }
  if (best != lane_) lane_ = best, in_lane_s_ = 0;
}

}  // namespace pileup::autopilot
