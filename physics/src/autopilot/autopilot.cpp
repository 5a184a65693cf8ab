#include "pileup/physics/autopilot.h"

#include <algorithm>
#include <utility>

#include "autopilot/reference_line.h"
#include "autopilot/roamer.h"
#include "autopilot/route_follower.h"

namespace pileup {

struct RoadMap::Contents {
  std::shared_ptr<const Ground> ground;
  autopilot::ReferenceLine road;
  autopilot::RoamingMaps roaming;  ///< With a route, only its grips.
  std::unique_ptr<const RoadMap> routeless;
};

RoadMap::RoadMap(const Level& level, std::shared_ptr<const Ground> ground) {
  autopilot::ReferenceLine road(level.route, ground.get(), level.props);
  autopilot::RoamingMaps roaming;
  for (const Material& material : level.mesh.materials) roaming.grips.push_back(material.grip);
  if (road.empty() && ground && ground->triangle_count() > 0) {
    roaming.floors = {*ground, level.spawns.empty() ? Position{} : level.spawns[0].position};
    roaming.viability = {roaming.floors, ground->bounds(), level.spawns};
  }
  std::unique_ptr<const RoadMap> routeless;
  if (level.route.races_only) {
    routeless = std::make_unique<const RoadMap>(
        Level{.mesh = {.materials = level.mesh.materials}, .spawns = level.spawns}, ground);
  }
  contents_ = std::make_unique<const Contents>(
      Contents{std::move(ground), std::move(road), std::move(roaming), std::move(routeless)});
}

RoadMap::~RoadMap() = default;

const RoadMap& RoadMap::outside_races() const {
  return contents_->routeless ? *contents_->routeless : *this;
}

bool RoadMap::leads_on(const Spawn& start) const {
  return contents_->roaming.viability.leads_on(start.position, heading_direction(start.heading));
}

float RoadMap::route_length() const {
  return contents_->road.empty() ? 0 : contents_->road.length();
}

float RoadMap::distance_along(Position position) const {
  const autopilot::ReferenceLine& road = contents_->road;
  if (road.empty()) return 0;
  const int index = road.nearest(position);
  const float past = dot(position - road[index].position, road[index].forward);
  const float along = static_cast<float>(index) * road.spacing() +
                      std::clamp(past, -road.spacing(), road.spacing());
  return road.closed() && along < 0 ? along + road.length()
                                    : std::clamp(along, 0.0F, road.length());
}

Spawn RoadMap::place(float along, float across) const {
  const autopilot::ReferenceLine& road = contents_->road;
  if (road.empty() || !(std::abs(along) < 1e8F)) return {};
  const float stations = along / road.spacing();
  const int index = static_cast<int>(std::floor(stations));
  const autopilot::ReferencePoint& station = road[index];
  Position position =
      lerp(station.position, road[index + 1].position, stations - static_cast<float>(index)) +
      autopilot::right_of(station.forward) * (across * station.half_width);
  // The road may be banked.
  if (contents_->ground) {
    const auto hit = contents_->ground->cast_ray(position + Vec3{0, 2.5F, 0}, {0, -1, 0}, 6);
    if (hit) position = hit->position;
  }
  return {position, heading_of(station.forward)};
}

namespace autopilot {

/// Turns the follower's or the roamer's setpoint into controls, and gets the car out of trouble.
class Controller {
 public:
  Controller(const ReferenceLine& road, const GroundProbe& probe, const CarSpec& spec,
             const Temperament& temperament, SplitMix random, std::uint32_t seed,
             DrivingStyle style)
      : handling_(spec, temperament.pace),
        follower_(road, handling_, temperament, SplitMix(seed ^ 0x5bd1e995U),
                  style == DrivingStyle::kRam),
        style_(style),
        has_road_(!road.empty()),
        most_throttle_(temperament.throttle),
        look_in_s_(random.between(0, kLookEveryS)),
        roamer_(probe, Handling(spec, temperament.lane_pace), ~seed) {}

  Controls drive(const CarMotion& seen, float elapsed_s, float delay_s) {
    if (!is_plausible(seen) || !(elapsed_s >= 0) || (style_ == DrivingStyle::kIdle && !ordered_)) {
      return {.brake = 1};
    }
    elapsed_s = std::min(elapsed_s, 1.0F);
    delay_s = delay_s > 0 ? std::min(delay_s, 1.0F) : 0;
    notice_reset(seen, elapsed_s);
    look_in_s_ -= elapsed_s;

    const CarMotion self = delay_s > 0 ? extrapolated(seen, delay_s) : seen;
    const float speed = dot(self.velocity, self.forward);
    const float lag_s = std::min(elapsed_s, 0.1F) / 2 + delay_s / 2;
    const Setpoint setpoint = on_road() ? follower_.drive(self, speed, elapsed_s, lag_s)
                                        : roamer_.drive(self, speed, elapsed_s, lag_s);
    watch_progress(self, setpoint, speed, elapsed_s);
    return backing_s_ > 0 ? back_up(self, speed, elapsed_s) : pursue(self, setpoint, speed);
  }

  bool wants_look() const { return look_in_s_ <= 0 && placed_; }

  Autopilot::View view(const CarMotion& self) const {
    if (!is_plausible(self)) return {};
    if (hunts()) return {self.position, 80};
    return on_road() ? follower_.view(self) : roamer_.view(self);
  }

  void look(const CarMotion& self, std::span<const CarMotion> others,
            std::span<const SeenProp> props) {
    look_in_s_ = std::max(look_in_s_, -kLookEveryS / 2) + kLookEveryS;
    look_in_s_ = std::min(look_in_s_, kLookEveryS);
    if (!placed_ || !is_plausible(self)) return;
    if (on_road()) return follower_.look(self, others, props);
    if (hunts()) roamer_.chase(choose_target(self, others));
    roamer_.look(self, others, props);
  }

  void chase(std::optional<Position> target) {
    if (target && !in_world(*target)) target.reset();
    if (ordered_ != target.has_value()) placed_ = false;
    ordered_ = target.has_value();
    roamer_.chase(target);
  }

  bool wants_reset() const {
    return overturned_s_ > 3 || no_progress_s_ > 14 || (on_road() && follower_.lost());
  }

 private:
  static constexpr float kLookEveryS = 0.25F;

  bool on_road() const { return has_road_ && !ordered_; }
  bool hunts() const { return style_ == DrivingStyle::kRam && !has_road_ && !ordered_; }

  void notice_reset(const CarMotion& self, float elapsed_s) {
    const float jump = length_squared(self.position - last_position_);
    const float plausible = 3 + (length(self.velocity) + 20) * 2 * elapsed_s;
    last_position_ = self.position;
    if (placed_ && jump < square(plausible)) return;
    placed_ = true;
    if (has_road_) follower_.locate(self);
    roamer_.forget_path();
    milestone_ = self.position;
    backing_s_ = stalled_s_ = overturned_s_ = no_progress_s_ = curvature_ = 0;
  }

  /// Where the car will be if it keeps to the arc that it was last told to take.
  CarMotion extrapolated(CarMotion self, float delay_s) const {
    const float turn =
        std::clamp(curvature_ * dot(self.velocity, self.forward) * delay_s * 0.8F, -0.7F, 0.7F);
    const auto turned = [](Vec3 v, float angle) {
      return v * (1 - angle * angle / 2) + right_of(v) * angle;
    };
    self.position += turned(self.velocity, turn / 2) * delay_s;
    self.velocity = turned(self.velocity, turn);
    self.forward = normalised(turned(self.forward, turn));
    return self;
  }

  void watch_progress(const CarMotion& self, const Setpoint& setpoint, float speed,
                      float elapsed_s) {
    overturned_s_ = self.up.y < 0.3F ? overturned_s_ + elapsed_s : 0;
    no_progress_s_ += setpoint.waiting ? elapsed_s / 4 : elapsed_s;
    if (length_squared(self.position - milestone_) > square(8)) {
      milestone_ = self.position;
      no_progress_s_ = 0;
    }
    roamer_.set_stuck_for(no_progress_s_);
    const bool stalled = std::abs(speed) < 0.6F && !setpoint.waiting && backing_s_ <= 0;
    stalled_s_ = stalled ? stalled_s_ + elapsed_s : 0;
    const bool wanders = !on_road() && !roamer_.chasing();
    if (stalled_s_ < (setpoint.speed > 1 ? 1.2F : wanders ? 0.3F : 0.6F)) return;

    // Backing up on the opposite lock swings the nose toward the aim. With the aim dead ahead,
    // any side will do, but it must stay the same for a turn in several goes to add up.
    const float side = dot(level_direction(setpoint.aim), right_of(self.forward));
    if (on_road() && std::abs(side) > 0.2F) backing_steer_ = side > 0 ? -1.0F : 1.0F;
    if (on_road() && std::abs(side) <= 0.2F) follower_.try_another_lane();
    // A rammer needs a run-up.
    backing_s_ = roamer_.chasing() ? 2.0F : 1.5F;
    backing_m_ = 1e3F;
    stalled_s_ = 0;
    if (backing_steer_ == 0) backing_steer_ = 1;
    if (!wanders) return;
    const Reversal way_out = roamer_.way_out(self, backing_steer_);
    backing_steer_ = way_out.steer;
    backing_m_ = way_out.metres;
  }

  Controls back_up(const CarMotion& self, float speed, float elapsed_s) {
    if (backing_m_ < 100 && !roamer_.room_behind(self, backing_steer_)) backing_steer_ = 0;
    if (roamer_.room_behind(self, backing_steer_)) {
      // A planned reversal takes as long as it needs, unless something stops it.
      if (backing_m_ > 100 || speed > -1) backing_s_ -= elapsed_s;
      backing_m_ += speed * elapsed_s;
      if (backing_m_ < square(speed) / (2 * handling_.braking)) backing_s_ = 0;
    } else {
      // If it could not even begin on this lock, it may on the other.
      if (speed > -0.3F) backing_steer_ = -backing_steer_;
      backing_s_ = 0;
    }
    curvature_ = 0;
    if (backing_s_ <= 0) {
      roamer_.forget_path();
      return {.brake = 1};
    }
    const float limit = roamer_.chasing() ? 7.0F : backing_m_ < 100 ? 4.5F : 3.0F;
    return {.throttle = speed > -limit ? -1.0F : 0.0F, .steer = backing_steer_};
  }

  /// Pure pursuit: takes the arc that runs through the aim.
  Controls pursue(const CarMotion& self, const Setpoint& setpoint, float speed) {
    if (speed < -1) return {.brake = 1};
    // Counting some of the way that the car really moves makes it steer into a slide.
    const Vec3 course = level_direction(self.forward * (3 + speed) + self.velocity * 0.5F);
    const Vec3 aim = flat(setpoint.aim);
    const float aside = dot(aim, right_of(course)), ahead = dot(aim, course);
    const float lock =
        std::min(handling_.steering, handling_.steering_limit / std::max(speed * speed, 1.0F));
    const float wanted = ahead > 0 ? 2 * aside / std::max(length_squared(aim), 1.0F)
                                   : (aside < 0 ? -1 : 1) * handling_.steering;
    curvature_ = std::clamp(wanted, -lock, lock);

    // A turn that the tyres cannot make at this speed calls for a lower one.
    const float turning =
        std::abs(wanted) * speed * speed /
        (setpoint.grip * handling_.cornering * (1 + handling_.downforce * speed * speed));
    const float spare = turning > 1.4F && speed > 5
                            ? std::min(setpoint.speed - speed, 1.4F - turning)
                            : setpoint.speed - speed;
    Controls controls{.steer = curvature_ / lock};
    if (setpoint.speed < 0.3F) {
      controls.brake = 1;
    } else if (spare < -0.3F) {
      controls.brake = std::min((-0.3F - spare) * 0.6F, 1.0F);
    } else {
      const float slippery = std::max(1 - setpoint.grip, 0.0F) * std::min(2 * turning, 1.0F);
      const float traction =
          (1.2F - turning * (handling_.rear_drive ? 0.9F : 0.6F)) * (1 - slippery);
      controls.throttle =
          std::min((spare + 0.3F) * 0.5F,
                   std::clamp(traction, 0.25F * (1 - slippery), speed > 8 ? most_throttle_ : 1));
    }
    return controls;
  }

  /// Where to meet the car that is quickest to get at. Standing cars are likely to be wrecks.
  static std::optional<Position> choose_target(const CarMotion& self,
                                               std::span<const CarMotion> others) {
    std::optional<Position> target;
    float least = 1e9F;
    for (const CarMotion& other : others) {
      const Vec3 offset = other.position - self.position;
      const float range = length(offset);
      const float cost = range - 12 * dot(offset, self.forward) / (range + 1) +
                         (length_squared(other.velocity) < 1 ? 40.0F : 0.0F);
      if (cost < least && is_plausible(other)) {
        least = cost;
        target = other.position + other.velocity * std::min(range / 25, 1.0F);
      }
    }
    return target;
  }

  Handling handling_;
  RouteFollower follower_;
  DrivingStyle style_;
  bool has_road_;
  float most_throttle_;
  bool ordered_ = false;  ///< By chase().
  bool placed_ = false;
  float look_in_s_;
  float curvature_ = 0;
  float backing_s_ = 0;
  float backing_m_ = 0;  ///< What is left of a planned reversal; very far for any other.
  float backing_steer_ = 1;
  float stalled_s_ = 0;
  float overturned_s_ = 0;
  float no_progress_s_ = 0;  ///< Since it was last well away from `milestone_`.
  Position milestone_;
  Position last_position_;
  Roamer roamer_;
};

}  // namespace autopilot

Autopilot::Autopilot(const RoadMap& map, const CarSpec& spec, std::uint32_t seed,
                     DrivingStyle style, Skill skill) {
  const RoadMap::Contents& known = *map.contents_;
  autopilot::SplitMix random(seed);
  const autopilot::Temperament temperament(skill, random);
  const autopilot::GroundProbe probe(known.ground.get(), known.roaming,
                                     autopilot::Handling(spec, 1).width);
  controller_ = std::make_unique<autopilot::Controller>(known.road, probe, spec, temperament,
                                                        random, seed, style);
}

Autopilot::~Autopilot() = default;
Autopilot::Autopilot(Autopilot&&) noexcept = default;
Autopilot& Autopilot::operator=(Autopilot&&) noexcept = default;

Controls Autopilot::drive(const CarMotion& self, float elapsed_s, float delay_s) {
  return controller_->drive(self, elapsed_s, delay_s);
}
bool Autopilot::wants_look() const { return controller_->wants_look(); }
Autopilot::View Autopilot::view(const CarMotion& self) const { return controller_->view(self); }
void Autopilot::look(const CarMotion& self, std::span<const CarMotion> others,
                     std::span<const SeenProp> props) {
  controller_->look(self, others, props);
}
void Autopilot::chase(std::optional<Position> target) { controller_->chase(target); }
bool Autopilot::wants_reset() const { return controller_->wants_reset(); }

}  // namespace pileup
