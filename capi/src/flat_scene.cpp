#include "flat_scene.h"

#include <algorithm>

namespace pileup::capi {
namespace {

static_assert(PILEUP_HULL == static_cast<int>(ShapeType::kHull) &&
              PILEUP_RESULTS == static_cast<int>(Phase::kResults));

template <class Item, class CItem, class Convert>
void convert_all(const std::vector<Item>& items, std::vector<CItem>& converted, Convert convert) {
  converted.resize(items.size());
  std::ranges::transform(items, converted.begin(), convert);
}

/// JointTypeInfo::name need not end with a zero.
const char* joint_type_name(JointType type) {
  static const std::vector<std::string> kNames = [] {
    std::vector<std::string> names;
    for (const JointTypeInfo& info : joint_types()) names.emplace_back(info.name);
    return names;
  }();
  return kNames.at(static_cast<std::size_t>(type)).c_str();
}

}  // namespace

void FlatScene::flatten_cars() {
  cargo_.clear();
  for (const SceneCar& car : scene_.cars) {
    for (const Cargo& cargo : car.effects.cargo) {
      cargo_.push_back({cargo.name.c_str(), to_c(cargo.size), to_c(cargo.offset),
                        to_c(cargo.colour), cargo.round});
    }
  }
  const pileup_cargo* next = cargo_.data();
  convert_all(scene_.cars, cars_, [&](const SceneCar& car) {
    pileup_car flat{.id = to_c(car.id),
                    .spec = scene_.specs.at(car.spec).name.c_str(),
                    .position = to_c(car.pose.position),
                    .rotation = to_c(car.pose.rotation),
                    .velocity = to_c(car.velocity),
                    .controls = to_c(car.controls),
                    .damage = car.damage,
                    .owner = car.owner,
                    .resets = car.resets,
                    .ghost = car.ghost,
                    .cargo = next,
                    .cargo_count = car.effects.cargo.size()};
    for (std::size_t i = 0; i < car.points.size(); ++i) flat.points[i] = to_c(car.points[i]);
    next += flat.cargo_count;
    return flat;
  });
}

void FlatScene::flatten_props() {
  shapes_.clear();
  for (const SceneProp& prop : scene_.props) {
    for (const Shape& shape : prop.look->def.shapes) {
      shapes_.push_back({static_cast<std::int32_t>(shape.type), to_c(shape.size), shape.radius,
                         shape.length, to_c(shape.position), to_c(shape.rotation),
                         lend<pileup_vec3>(shape.hull), shape.hull.size()});
    }
  }
  const pileup_shape* next = shapes_.data();
  convert_all(scene_.props, props_, [&](const SceneProp& prop) {
    const pileup_prop flat{to_c(prop.id),
                           prop.look->def.name.c_str(),
                           to_c(prop.pose.position),
                           to_c(prop.pose.rotation),
                           to_c(prop.velocity),
                           to_c(prop.look->colour),
                           next,
                           prop.look->def.shapes.size()};
    next += flat.shape_count;
    return flat;
  });
  convert_all(scene_.joints, joints_, [](const SceneJoint& joint) {
    return pileup_joint{joint_type_name(joint.def->type),
                        to_c(joint.a),
                        to_c(joint.b),
                        to_c(joint.anchor_a),
                        to_c(joint.anchor_b),
                        joint.broken};
  });
  convert_all(scene_.impacts, impacts_, [](const Contact& hit) {
    return pileup_impact{to_c(hit.a), to_c(hit.b), to_c(hit.position), to_c(hit.normal), hit.speed};
  });
}

void FlatScene::flatten_match() {
  convert_all(scene_.players, players_, [](const PlayerInfo& player) {
    return pileup_player{player.name.c_str(), player.id, player.team, to_c(player.colour),
                         player.watching};
  });
  convert_all(scene_.standings, standings_, [](const Standing& row) {
    return pileup_standing{row.player,     row.place,      row.laps,     row.score,
                           row.last_lap_s, row.best_lap_s, row.finish_s, row.finished,
                           row.out,        row.dnf,        row.gap_s,    row.name.c_str()};
  });
  convert_all(scene_.teams, teams_, [](const Team& team) {
    return pileup_team{team.name.c_str(), team.id, team.place, team.score, to_c(team.colour)};
  });
  convert_all(scene_.markers, markers_, [](const Marker& marker) {
    return pileup_marker{marker.name.c_str(), marker.label.c_str(), to_c(marker.position),
                         marker.radius, to_c(marker.colour)};
  });
  convert_all(scene_.texts, texts_, [](const ScreenText& text) {
    return pileup_text{text.slot.c_str(), text.text.c_str()};
  });
}

pileup_scene FlatScene::flatten(const Scene& scene) {
  scene_ = scene;
  flatten_cars();
  flatten_props();
  flatten_match();
  const SceneCar* own = scene_.find(scene_.own_car);
  return {.tick = scene_.tick,
          .own_player = scene_.own_player,
          .phase = static_cast<std::int32_t>(scene_.round.phase),
          .phase_end_tick = scene_.round.phase_end_tick,
          .mode = scene_.round.mode.c_str(),
          .own_car = own != nullptr ? cars_.data() + (own - scene_.cars.data()) : nullptr,
          .cars = cars_.data(),
          .car_count = cars_.size(),
          .props = props_.data(),
          .prop_count = props_.size(),
          .joints = joints_.data(),
          .joint_count = joints_.size(),
          .impacts = impacts_.data(),
          .impact_count = impacts_.size(),
          .players = players_.data(),
          .player_count = players_.size(),
          .standings = standings_.data(),
          .standing_count = standings_.size(),
          .teams = teams_.data(),
          .team_count = teams_.size(),
          .markers = markers_.data(),
          .marker_count = markers_.size(),
          .texts = texts_.data(),
          .text_count = texts_.size()};
}

}  // namespace pileup::capi
