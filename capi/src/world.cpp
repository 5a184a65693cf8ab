#include "pileup/physics/world.h"

#include <fmt/format.h>

#include <algorithm>

#include "flat_scene.h"

struct pileup_world {
  std::shared_ptr<const pileup::Level> level;
  pileup::World world;

  // What each call last lent.
  pileup::capi::FlatScene scene;
  std::vector<pileup_body> overlapping;
};

struct pileup_saved_world {
  pileup::SavedWorld state;
};

namespace pileup::capi {
namespace {

/// Every prop and joint is the level's, since C adds none.
Scene scene_of(const World& world, const std::shared_ptr<const Level>& level) {
  const Cars& cars = world.cars();
  Scene scene{.specs = {cars.specs().begin(), cars.specs().end()},
              .tick = static_cast<double>(world.tick()),
              .impacts = {world.contacts().begin(), world.contacts().end()}};
  for (const CarId id : cars.all()) {
    const CarMotion motion = cars.motion(id);
    scene.cars.push_back({.id = id,
                          .spec = cars.spec_index(id),
                          .pose = {motion.position, car_rotation(cars.points(id))},
                          .points = cars.points(id),
                          .velocity = motion.velocity,
                          .controls = cars.controls(id),
                          .damage = cars.damage(id),
                          .ghost = cars.ghost(id),
                          .resets = cars.resets(id)});
  }
  for (const PropId id : world.props().all()) {
    const PropState state = world.props().state(id);
    scene.props.push_back({id, {level, &level->props.at(id.index)}, state.pose, state.velocity});
  }
  const Joints& joints = world.joints();
  for (const JointId id : joints.all()) {
    const std::array<JointEnd, 2> ends = joints.ends(id);
    const auto gone = [&](const JointEnd& end) {
      return end.body.car && !cars.contains(end.body.car);
    };
    if (std::ranges::any_of(ends, gone)) continue;  // It goes with the next step.
    const std::array<Pose, 2> frames = joints.frames(id);
    scene.joints.push_back({.id = id,
                            .def = {level, &level->joints.at(id.index).def},
                            .a = ends[0].body,
                            .b = ends[1].body,
                            .anchor_a = frames[0].position,
                            .anchor_b = frames[1].position,
                            .broken = joints.broken(id)});
  }
  return scene;
}

std::uint32_t spec_named(const Cars& cars, const char* name) {
  if (name == nullptr) return 0;
  const std::optional<std::uint32_t> found = find_spec(cars.specs(), name);
  if (!found) throw InputError(fmt::format("spec: the level has no \"{}\"", name));
  return *found;
}

}  // namespace

extern "C" {

pileup_status pileup_world_create(const pileup_level* level, int32_t tick_rate, int32_t threads,
                                  pileup_world** world) {
  return guarded([&] {
    pileup_world*& made = cleared(world, "world");
    const pileup_level& given = need(level, "level");
    made = new pileup_world{given.level, World(*given.level, {tick_rate, threads}, given.ground)};
  });
}

void pileup_world_free(pileup_world* world) { delete world; }

pileup_status pileup_world_add_car(pileup_world* world, const char* spec, const pileup_spawn* spawn,
                                   pileup_body* car) {
  return guarded([&] {
    pileup_body& made = cleared(car, "car");
    Cars& cars = need(world, "world").world.cars();
    const pileup_spawn& place = need(spawn, "spawn");
    made = to_c(cars.add(
        {.spec = spec_named(cars, spec), .spawn = {from_c(place.position), place.heading}}));
  });
}

pileup_status pileup_world_remove(pileup_world* world, pileup_body body) {
  return guarded([&] {
    World& target = need(world, "world").world;
    const BodyId id = from_c(body);
    id.car ? target.cars().remove(id.car) : target.props().remove(id.prop);
  });
}

pileup_status pileup_world_set_controls(pileup_world* world, pileup_body car,
                                        const pileup_controls* controls) {
  return guarded([&] {
    need(world, "world")
        .world.cars()
        .set_controls(from_c(car).car, from_c(need(controls, "controls")));
  });
}

pileup_status pileup_world_apply_impulse(pileup_world* world, pileup_body body,
                                         const pileup_vec3* impulse) {
  return guarded([&] {
    World& target = need(world, "world").world;
    const BodyId id = from_c(body);
    const Vec3 push = from_c(need(impulse, "impulse"));
    id.car ? target.cars().apply_impulse(id.car, push)
           : target.props().apply_impulse(id.prop, push);
  });
}

pileup_status pileup_world_step(pileup_world* world) {
  return guarded([&] { need(world, "world").world.step(); });
}

pileup_status pileup_world_get_scene(pileup_world* world, pileup_scene* scene) {
  return guarded([&] {
    pileup_scene& given = cleared(scene, "scene");
    pileup_world& source = need(world, "world");
    given = source.scene.flatten(scene_of(source.world, source.level));
  });
}

pileup_status pileup_world_get_hash(const pileup_world* world, uint64_t* hash) {
  return guarded([&] {
    std::uint64_t& given = cleared(hash, "hash");
    given = need(world, "world").world.hash();
  });
}

pileup_status pileup_world_cast_ray(const pileup_world* world, const pileup_position* from,
                                    const pileup_vec3* direction, float max_distance,
                                    pileup_ray_hit* hit) {
  return guarded([&] {
    pileup_ray_hit& given = cleared(hit, "hit");
    const std::optional<RayHit> found =
        need(world, "world")
            .world.cast_ray(from_c(need(from, "from")), from_c(need(direction, "direction")),
                            max_distance);
    if (found)
      given = {to_c(found->body), to_c(found->position), to_c(found->normal), found->distance};
    return found.has_value();
  });
}

pileup_status pileup_world_overlap(pileup_world* world, const pileup_position* centre, float radius,
                                   const pileup_body** bodies, size_t* count) {
  return guarded([&] {
    cleared(bodies, "bodies");
    cleared(count, "count");
    std::vector<BodyId> found;
    need(world, "world")
        .world.overlap({.type = ShapeType::kSphere, .radius = radius},
                       {from_c(need(centre, "centre"))}, found, {.ground = false});
    world->overlapping.clear();
    for (const BodyId body : found) world->overlapping.push_back(to_c(body));
    *bodies = world->overlapping.data();
    *count = found.size();
  });
}

pileup_status pileup_world_save(const pileup_world* world, pileup_saved_world** saved) {
  return guarded([&] {
    pileup_saved_world*& made = cleared(saved, "saved");
    made = new pileup_saved_world{need(world, "world").world.save()};
  });
}

pileup_status pileup_world_restore(pileup_world* world, const pileup_saved_world* saved) {
  return guarded([&] { need(world, "world").world.restore(need(saved, "saved").state); });
}

void pileup_saved_world_free(pileup_saved_world* saved) { delete saved; }

}  // extern "C"
}  // namespace pileup::capi
