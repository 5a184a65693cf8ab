#include "draw/draw_list_builder.h"

#include <algorithm>
#include <cmath>

#include "draw/markers.h"
#include "draw/ropes.h"

namespace pileup::viewer {
namespace {

constexpr float kSparkSpeed = 2.5F, kSparkRange = 150;
/// Seconds after which the shaders' clock starts again, with clouds where they were.
constexpr float kClockPeriod = 5000;

}  // namespace

const DrawList& DrawListBuilder::build(const Scene& scene, const CameraView& view,
                                       const DrawOptions& options, float seconds) {
  if (scene.level != level_) list_ = {};
  if (scene.level != level_ || scene.round.number != round_) particles_.clear();
  level_ = scene.level;
  round_ = scene.round.number;

  list_.view = view;
  list_.time = std::fmod(list_.time + seconds, kClockPeriod);
  list_.overlay.clear();
  particles_.advance(seconds);
  add_impacts(scene);
  cars_.add_instances(scene, seconds, options.detail, particles_, list_);
  const SceneCar* subject = scene.find(options.subject);
  props_.add_instances(scene, subject ? subject->selected : PropId{}, list_);
  add_ropes(scene, view.eye, list_.shapes[kTubeModel].instances);
  particles_.draw(view, list_.overlay);
  draw_pulls(scene);
  draw_markers(scene, view, list_.overlay);
  draw_next_checkpoint(scene);
  draw_debug_views(scene, view, options.debug, list_.overlay);
  return list_;
}

void DrawListBuilder::add_impacts(const Scene& scene) {
  for (const Contact& impact : scene.impacts) {
    const SceneCar* car = scene.find(impact.a.car ? impact.a.car : impact.b.car);
    const SceneProp* prop = scene.find(impact.a.prop ? impact.a.prop : impact.b.prop);
    if (!car || (prop && prop->ball) || impact.speed < kSparkSpeed) continue;
    if (distance(impact.position, list_.view.eye) > kSparkRange) continue;
    Contact felt = impact;
    if (prop && prop->look->def.motion == Motion::kMoving) felt.speed /= 4;  // It gives way.
    particles_.add_sparks(felt, car->velocity * 0.7F);
  }
}

void DrawListBuilder::draw_pulls(const Scene& scene) {
  for (const SceneCar& car : scene.cars) {
    const SceneProp* prop = car.pulling ? scene.find(car.selected) : nullptr;
    if (!prop) continue;
    const Vec3 from = car.pose.position - list_.view.eye + skinned(car.points, {0.5F, 0.9F, 0.5F});
    const Vec3 to = prop->pose.position - list_.view.eye;
    list_.overlay.add_beam(from, to, 0.16F, paint_ink({40, 200, 255}, 0.55F));
    list_.overlay.add_beam(from, to, 0.05F, light_ink({255, 255, 255}));
    for (int i = 0; i < 4; ++i) {
      const Vec3 bead = lerp(to, from, std::fmod(list_.time * 1.5F + 0.25F * i, 1.0F));
      list_.overlay.add_blot(bead, list_.view.right() * 0.11F, list_.view.up * 0.11F,
                             light_ink({150, 235, 255}));
    }
  }
}

void DrawListBuilder::draw_next_checkpoint(const Scene& scene) {
  const auto index = static_cast<std::size_t>(scene.next_checkpoint);
  if (!scene.level || index >= scene.level->checkpoints.size()) return;
  const Checkpoint& gate = scene.level->checkpoints[index];
  const Vec3 across = cross({0, 1, 0}, heading_direction(gate.heading)) * (gate.width / 2);
  const Vec3 centre = gate.position - list_.view.eye, rise{0, 2.2F, 0};
  const Ink ink = light_ink({40, 190, 255}, std::min(length(centre) / 120, 0.3F));
  list_.overlay.add_quad({{{centre - across, {0, 0.3F}, ink},
                           {centre + across, {0, 0.3F}, ink},
                           {centre + across + rise, {0, 1}, ink},
                           {centre - across + rise, {0, 1}, ink}}});
}

}  // namespace pileup::viewer
