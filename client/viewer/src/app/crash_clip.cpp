#include "app/crash_clip.h"

#include <algorithm>

namespace pileup::viewer {
namespace {

constexpr double kLeadInS = 0.7, kAftermathS = 1.3, kHintS = 8;
constexpr double kMomentS = 1.0 / 70;
constexpr float kHardCrashSpeed = 9;
constexpr float kClipRange = 70;
/// Of cars, and again of props.
constexpr std::size_t kMostClipBodies = 96;

bool is_hard_crash(const Scene& scene, const SceneCar& car, const Contact& hit) {
  if (hit.speed < kHardCrashSpeed || (hit.a.car != car.id && hit.b.car != car.id)) return false;
  const SceneProp* prop = scene.find(hit.a.prop ? hit.a.prop : hit.b.prop);
  return prop == nullptr || prop->look->def.motion != Motion::kMoving ||
         prop->look->def.mass > scene.specs[car.spec].mass / 4;
}

/// The nearest, in their own order.
template <class Body>
std::vector<Body> bodies_near(const std::vector<Body>& all, Position centre, const auto& wanted) {
  const auto range = [&](const Body* body) { return length(body->pose.position - centre); };
  std::vector<const Body*> near;
  for (const Body& body : all) {
    if (range(&body) < kClipRange && wanted(body)) near.push_back(&body);
  }
  if (near.size() > kMostClipBodies) {
    std::ranges::nth_element(near, near.begin() + kMostClipBodies, {}, range);
    near.resize(kMostClipBodies);
    std::ranges::sort(near);
  }
  std::vector<Body> copies;
  for (const Body* body : near) copies.push_back(*body);
  return copies;
}

/// Moves each body a share of the way to where it is in `later`.
template <class Body>
void ease_toward(std::vector<Body>& bodies, const std::vector<Body>& later, float share) {
  for (Body& body : bodies) {
    const auto next = std::ranges::find(later, body.id, &Body::id);
    if (next == later.end()) continue;
    if constexpr (requires { body.points; }) {
      if (next->resets != body.resets) continue;
      for (std::size_t i = 0; i < 8; ++i)
        body.points[i] = lerp(body.points[i], next->points[i], share);
    }
    body.pose = {lerp(body.pose.position, next->pose.position, share),
                 slerp(body.pose.rotation, next->pose.rotation, share)};
  }
}

bool can_move(const SceneProp& prop) { return prop.look->def.motion != Motion::kFixed; }

}  // namespace

void CrashClip::record(const Scene& live, float seconds) {
  now_ += seconds;
  if (live.level != level_ || live.round.number != round_) {
    level_ = live.level, round_ = live.round.number;
    recent_.clear(), clip_.clear();
    stop();
  }
  const SceneCar* own = live.find(live.own_car);
  if (own == nullptr ||
      (live.impacts.empty() && !recent_.empty() && now_ < recent_.back().time + kMomentS))
    return;
  recent_.push_back(
      {now_, bodies_near(live.cars, own->pose.position, [](const SceneCar&) { return true; }),
       bodies_near(live.props, own->pose.position, can_move), live.impacts});
  while (recent_.front().time < now_ - kLeadInS) recent_.pop_front();

  if (has_crash() && now_ <= crashed_at_ + kAftermathS) return clip_.push_back(recent_.back());
  const auto is_hard = [&](const Contact& hit) { return is_hard_crash(live, *own, hit); };
  if (playing() || std::ranges::none_of(live.impacts, is_hard)) return;
  clip_ = recent_;
  crashed_at_ = now_;
}

bool CrashClip::is_fresh() const { return has_crash() && now_ < crashed_at_ + kHintS; }

const Scene& CrashClip::advance(const Scene& live, float seconds) {
  const double before = shown_at_.value_or(now_), time = before + seconds * kPace;
  const auto next = std::ranges::upper_bound(clip_, time, {}, &Moment::time);
  if (next == clip_.end()) return stop(), live;
  shown_at_ = time;
  const Moment& last = next[-1];
  const auto share = static_cast<float>((time - last.time) / (next->time - last.time));

  scene_ = live;
  scene_.cars = last.cars;
  std::erase_if(scene_.cars, [&](const SceneCar& car) { return car.spec >= live.specs.size(); });
  ease_toward(scene_.cars, next->cars, share);
  scene_.props = last.props;
  ease_toward(scene_.props, next->props, share);
  std::ranges::remove_copy_if(live.props, std::back_inserter(scene_.props), can_move);
  std::ranges::sort(scene_.props, {}, [](const SceneProp& prop) { return prop.id.index; });
  scene_.joints.clear();
  scene_.impacts.clear();
  for (auto moment = std::ranges::upper_bound(clip_, before, {}, &Moment::time); moment != next;
       ++moment)
    scene_.impacts.insert(scene_.impacts.end(), moment->impacts.begin(), moment->impacts.end());
  return scene_;
}

}  // namespace pileup::viewer
