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
constexpr float kLineChangeS = 1.2F;  ///< To or from the racing line.

}  // namespace

RouteFollower::RouteFollower(const ReferenceLine& road, const Handling& handling,
                             const Temperament& temperament, SplitMix random, bool rams)
    : road_(&road),
      handling_(handling),
      lane_grip_(temperament.lane_pace / temperament.pace *
                 std::min(handling.cornering, handling.braking / ReferenceLine::kBrakingShare)),
      line_grip_(std::min(handling.cornering, handling.braking / ReferenceLine::kLineBrakingShare)),
      rams_(rams),
      defends_(temperament.defends),
      mistakes_(temperament.mistake_every_s, random) {}

void RouteFollower::locate(const CarMotion& self) {
  station_ = road_->nearest(self.position, level_direction(self.forward));
  const ReferencePoint& here = (*road_)[station_];
  const float side = lane_offset(1, here);
  across_ = std::clamp(dot(self.position - here.position, right_of(here.forward)), -side, side);
  lane_ = across_ > side / 2 ? 1 : across_ < -side / 2 ? -1 : 0;
  leader_ = {};
  waited_s_ = 0;
  in_lane_s_ = kSettleS;
  line_share_ = 0;
  lost_ = defending_ = false;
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

std::optional<RouteFollower::FrenetPoint> RouteFollower::find_on_road(Position position,
                                                                      Position self,
                                                                      int near) const {
  const FrenetPoint it =
      project(position, near + road_->stations_in(dot(position - self, (*road_)[near].forward)));
  const ReferencePoint& station = (*road_)[it.station];
  if ((std::abs(it.along) > 2 * road_->spacing() && !road_->is_end(it.station)) ||
      std::abs(it.across) > station.half_width + 3 || std::abs((position - station.position).y) > 4)
    return std::nullopt;
  return it;
}

float RouteFollower::lead_of(const FrenetPoint& it, const FrenetPoint& me) const {
  return static_cast<float>(it.station - me.station) * road_->spacing() + it.along - me.along;
}

float RouteFollower::lane_offset(int lane, const ReferencePoint& station) const {
  const float room = std::max(station.half_width - handling_.width / 2 - kEdgeMargin, 0.0F);
  if (lane == kLine) return std::clamp(station.line.offset, -room - 0.2F, room + 0.2F);
  return static_cast<float>(lane) * std::min(room, kMaxLaneOffset);
}

float RouteFollower::lane_speed(int station) const {
  return std::sqrt((*road_)[station].speed_squared * lane_grip_);
}

// With downforce d, v^2 = plain (1 + d v^2). Not all of it is counted, as it fades under braking.
float RouteFollower::line_speed(int station) const {
  const float unit = (*road_)[station].line.speed_squared, plain = unit * line_grip_;
  const float pressed = plain / std::max(1 - 0.8F * handling_.downforce * plain, 0.5F);
  return std::sqrt(std::min(pressed, std::max(plain, 0.92F * unit * handling_.steering_limit)));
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

Vec3 RouteFollower::aim(const CarMotion& self, const FrenetPoint& me, float pace, float elapsed_s) {
  const float look_ahead = std::max(1.2F * handling_.length, 3 + pace * (0.36F + lag_s_));
  const float reach = look_ahead + me.along;
  int whole = road_->stations_in(reach);
  if (!road_->closed()) whole = std::min(whole, road_->size() - 1 - station_);
  const ReferencePoint &here = (*road_)[station_], &there = (*road_)[station_ + whole];
  // Pulling out from behind something that stands takes full lock at once.
  const bool pulling_out = pace < 5 && leader_.speed < 3 && leader_.gap < 10;
  const float slide = (pulling_out ? 20 : std::min(0.8F + 0.12F * pace, 2.4F)) * elapsed_s;
  const float room = std::max(here.half_width - handling_.width / 2, 0.0F);
  if (lane_ == kLine) {
    off_line_ -= std::clamp(off_line_, -slide, slide);
    across_ = std::clamp(me.across, -room, room);
  } else {
    across_ += std::clamp(lane_offset(lane_, there) - across_, -slide, slide);
    off_line_ = me.across - lane_offset(kLine, here);
  }
  const Vec3 in_lane = there.position - self.position + right_of(there.forward) * across_ +
                       there.forward * (reach - static_cast<float>(whole) * road_->spacing());
  if (line_share_ == 0) return in_lane;

  // Aiming at the line itself would cut each bend, so it aims along the arc that the line is on.
  // The body points outside that arc, since it is the rear wheels that do not slide.
  const float arc = look_ahead * std::clamp(0.6F + 0.1F * here.half_width, 0.8F, 1.0F) + me.along;
  const float bend =
      (*road_)[station_ + road_->stations_in(me.along + 0.5F + pace * (0.08F + lag_s_))]
          .line.curvature;
  const float sine = std::clamp(bend * (arc / 2 - 0.2F * handling_.length), -0.9F, 0.9F);
  const Vec3 chord =
      here.line.forward * std::sqrt(1 - square(sine)) + right_of(here.line.forward) * sine;

  const Vec3 on_line =
      here.position - self.position + chord * arc +
      right_of(here.forward) * std::clamp(lane_offset(kLine, here) + off_line_, -room, room);
  return lerp(in_lane, on_line, square(line_share_));
}

Setpoint RouteFollower::drive(const CarMotion& self, float speed, float elapsed_s, float lag_s) {
  lag_s_ = lag_s;
  in_lane_s_ += elapsed_s;
  since_defence_s_ += elapsed_s;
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
  // The line is no guide to a car that has spun, or left the road.
  const bool on_course =
      std::abs(me.across) < here.half_width + 1 && dot(self.forward, here.forward) > 0.6F;
  line_share_ = std::clamp(
      line_share_ + (lane_ == kLine && on_course ? elapsed_s : -elapsed_s) / kLineChangeS, 0.0F,
      1.0F);
  Setpoint setpoint{.aim = aim(self, me, pace, elapsed_s), .grip = here.grip};
  const int soon = station_ + 1 + road_->stations_in(pace * (0.15F + lag_s));
  setpoint.speed = std::min(lane_speed(station_), lane_speed(soon));
  if (line_share_ > 0) {
    const float astride = lane_ == kLine ? std::min(std::abs(off_line_) / 4, 1.0F) : 0;
    setpoint.speed += line_share_ * (1 - astride) *
                      (std::min(line_speed(station_), line_speed(soon)) - setpoint.speed);
  }
  setpoint.speed = mistakes_.misjudge(setpoint.speed, speed, elapsed_s);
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

void RouteFollower::keep_nearer(Leader& kept, const Leader& found) const {
  if (stopping_room(found) < stopping_room(kept)) kept = found;
}

void RouteFollower::note_car(const CarMotion& other, const FrenetPoint& it,
                             Surroundings& around) const {
  const ReferencePoint& station = (*road_)[it.station];
  const float lead = lead_of(it, around.me);
  const Vec3 right = right_of(station.forward);
  const float its_speed = dot(other.velocity, station.forward);
  // A car takes the width from where it is to where it drifts, and more when it lies across.
  const float drift = std::clamp(dot(other.velocity, right) * 0.5F, -1.5F, 1.5F);
  const float middle = it.across + drift / 2;
  const float clearance = handling_.width + kSideMargin + std::abs(drift) / 2 +
                          square(dot(other.forward, right)) * handling_.length / 3;
  const Leader leader{lead - handling_.length - kStandingGap, std::max(its_speed, 0.0F)};
  const float closing =
      std::max(lead > 0 ? around.speed - its_speed : its_speed - around.speed, 0.0F);
  const bool beside = std::abs(lead) < handling_.length + 1.5F + closing * (lead > 0 ? 0.6F : 1.5F);
  const bool ahead = lead > handling_.length / 2;

  for (int lane = -1; lane <= kLine; ++lane) {
    if (std::abs(middle - lane_offset(lane, station)) > clearance) continue;
    if (ahead) keep_nearer(around[lane].leader, leader);
    around[lane].taken |= beside;
  }
  if (ahead && std::abs(it.across - around.me.across) < clearance - kSideMargin)
    keep_nearer(around.straight_on, leader);

  const float aside =
      it.across - station.line.offset - around.me.across + (*road_)[around.me.station].line.offset;
  around[kLine].taken |= beside;
  around.pack += std::abs(lead) < 25;
  around.crowded |= beside && (std::abs(aside) > 1.2F || std::abs(lead) < handling_.length);
  around.pressed |=
      lead < 0 && -lead < handling_.length + 0.7F * around.speed && its_speed > around.speed - 2;
}

void RouteFollower::note_prop(const SeenProp& prop, const FrenetPoint& it,
                              Surroundings& around) const {
  // What will move is shoved aside if there is no way round: gently, unless it is light.
  constexpr float kLightShare = 0.02F, kShovingSpeed = 10;
  const ReferencePoint& station = (*road_)[it.station];
  const float lead = lead_of(it, around.me), depth = reach_along(prop, station.forward);
  const float breadth = reach_along(prop, right_of(station.forward));
  if (lead + depth < -handling_.length / 2 || !stands_in_the_way(prop, station.position) ||
      std::abs(it.across) - breadth > station.half_width - kEdgeMargin)
    return;
  const bool light = prop.motion == Motion::kMoving && prop.mass < kLightShare * handling_.mass;
  const float gap = lead - depth - handling_.length / 2 - kStandingGap;
  const Leader leader{std::max(gap, 1.0F), std::max(dot(prop.velocity, station.forward),
                                                    light ? kShovingSpeed : kNudgeSpeed)};
  const float clearance = breadth + handling_.width / 2 + kSideMargin;
  for (int lane = -1; lane <= kLine; ++lane) {
    if (std::abs(it.across - lane_offset(lane, station)) > clearance) continue;
    if (lead > 0) keep_nearer(around[lane].leader, leader);
    around[lane].taken |= gap < 0.6F * around.speed;
  }
  // The way to the line may lead across it.
  around[kLine].taken |= gap < 2 * around.speed;
  if (lead > 0 && std::abs(it.across - around.me.across) < clearance - kSideMargin)
    keep_nearer(around.straight_on, leader);
}

void RouteFollower::look(const CarMotion& self, std::span<const CarMotion> others,
                         std::span<const SeenProp> props) {
  const FrenetPoint me = project(self.position, station_);
  Surroundings around{me, dot(self.velocity, (*road_)[me.station].forward)};
  const float range = sight(std::abs(around.speed)) + kSightBehind;
  const auto find = [&](Position position) {
    return length_squared(position - self.position) < square(range)
               ? find_on_road(position, self.position, me.station)
               : std::nullopt;
  };
  for (const CarMotion& other : others) {
    if (const auto it = find(other.position); it && is_plausible(other))
      note_car(other, *it, around);
  }
  for (const SeenProp& prop : props) {
    // The road itself bends round fixed ones.
    if (prop.motion == Motion::kFixed || rams_) continue;
    if (const auto it = find(prop.centre)) note_prop(prop, *it, around);
  }

  choose_lane(around);
  leader_ = around[lane_].leader;
  // On the way to another lane, what is left behind in this one matters only at close range.
  const bool changing = std::abs(lane_offset(lane_, (*road_)[me.station]) - me.across) > 1;
  if (changing) around.straight_on.gap += kStandingGap - 0.7F;
  if (changing || lane_ != kLine || around.straight_on.gap < 5)
    keep_nearer(leader_, around.straight_on);
}

void RouteFollower::take(int lane) {
  if (lane != lane_) in_lane_s_ = 0;
  lane_ = lane;
  defending_ = false;
}

int RouteFollower::nearest_lane(const Surroundings& around) const {
  const auto cost = [&](int lane) {
    return std::abs(lane_offset(lane, (*road_)[station_]) - around.me.across) +
           (around[lane].taken ? 4.0F : 0.0F);
  };
  return std::ranges::min({0, -1, 1}, {}, cost);
}

/// About the speed that the lane allows.
float RouteFollower::worth_of(int lane, const Surroundings& around) const {
  const Leader& leader = around[lane].leader;
  if (rams_) return -std::min(leader.gap, 100.0F);
  const float wanted =
      std::min(lane == kLine ? line_speed(station_) : lane_speed(station_), around.speed + 12);
  const float allowed = speed_behind(leader);
  if (lane != kLine) {
    // The middle has the most room for mistakes.
    return std::min(allowed, wanted) + (lane == 0 && wanted > 15 ? 1.0F : 0.0F);
  }
  // A car under way is no reason to leave the line until it holds this one up.
  const bool held_up = allowed < around.speed + (leader.speed > 0.6F * around.speed ? 1.5F : 12.0F);
  return held_up ? std::min(allowed, wanted) : wanted + 3.5F;
}

/// Makes one move to the inside on the way to a bend, and stays there until it has to brake.
bool RouteFollower::defend(const Surroundings& around) {
  constexpr float kDefendEveryS = 15;
  const bool on_straight = lane_speed(station_) > around.speed + (defending_ ? 3.0F : 10.0F);
  const int inside = (*road_)[station_].line.next_bend;
  if (defending_)
    return defending_ = on_straight && speed_behind(around[lane_].leader) > around.speed;
  if (!defends_ || !around.pressed || !on_straight || inside == 0 || lane_ != kLine ||
      around[kLine].taken || since_defence_s_ < kDefendEveryS || around.speed < 15 ||
      around[inside].leader.gap < 1e3F)
    return false;
  take(inside);
  since_defence_s_ = 0;
  return defending_ = true;
}

void RouteFollower::choose_lane(const Surroundings& around) {
  if (lane_ == kLine && around.crowded) return take(nearest_lane(around));
  if (defend(around) || in_lane_s_ < kSettleS) return;
  const bool alone =
      std::ranges::all_of(around.lanes, [](const Lane& l) { return l.leader.gap > 1e3F; });
  int best = lane_;
  float most = worth_of(lane_, around) + (alone ? 0.5F : 2.0F);
  const int from = lane_ == kLine ? nearest_lane(around) : lane_;
  for (int next = std::max(from - 1, -1); next <= std::min(from + 1, 1); ++next) {
    // Two cars must not merge into the middle at once, so the one on the right gives way.
    if (next == lane_ || (!rams_ && (around[next].taken || (from == 1 && around[-1].taken))))
      continue;
    float value = worth_of(next, around);
    // The middle lane is also the way to the far one.
    if (next == 0 && from != 0 && !around[-from].taken)
      value = std::max(value, (value + worth_of(-from, around)) / 2);
    if (value > most) best = next, most = value;
  }
  // In a pack, one that sweeps from side to side holds up all the rest.
  if (!rams_ && around.pack < 3 && !around[kLine].taken && around.speed > 5 &&
      worth_of(kLine, around) > most)
    best = kLine;
  take(best);
}

}  // namespace pileup::autopilot
