#include "pileup/sdk/scene.h"

#include <algorithm>

namespace pileup {
namespace {

template <class Body, class Id>
const Body* find_by_index(const std::vector<Body>& bodies, Id id) {
  const auto found = std::partition_point(
      bodies.begin(), bodies.end(), [&](const Body& body) { return body.id.index < id.index; });
  return found != bodies.end() && found->id == id ? &*found : nullptr;
}

template <class Row>
const Row* find_by_key(const std::vector<Row>& rows, std::uint32_t Row::*key, std::uint32_t id) {
  if (id == 0) return nullptr;
  const auto found =
      std::find_if(rows.begin(), rows.end(), [&](const Row& row) { return row.*key == id; });
  return found != rows.end() ? &*found : nullptr;
}

}  // namespace

const SceneCar* Scene::find(CarId car) const { return find_by_index(cars, car); }

const SceneProp* Scene::find(PropId prop) const { return find_by_index(props, prop); }

const SceneCar* Scene::car_of(PlayerId id) const { return find_by_key(cars, &SceneCar::owner, id); }

const PlayerInfo* Scene::player(PlayerId id) const {
  const auto found = std::partition_point(players.begin(), players.end(),
                                          [&](const PlayerInfo& info) { return info.id < id; });
  return found != players.end() && found->id == id ? &*found : nullptr;
}

const Team* Scene::team(TeamId id) const { return find_by_key(teams, &Team::id, id); }

const Standing* Scene::standing(PlayerId id) const {
  return find_by_key(standings, &Standing::player, id);
}

}  // namespace pileup
