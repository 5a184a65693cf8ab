#include "boundary.h"
#include "pileup/import/load_level.h"

pileup_level::pileup_level(std::shared_ptr<const pileup::Level> data,
                           std::shared_ptr<const pileup::Ground> built)
    : level(std::move(data)), ground(std::move(built)) {
  for (const pileup::Material& material : level->mesh.materials) {
    materials.push_back({material.name.c_str(), pileup::capi::to_c(material.colour), material.grip,
                         material.collides});
  }
}

namespace pileup::capi {
namespace {

pileup_level* new_level(LoadedLevel loaded) {
  return new pileup_level(std::make_shared<const Level>(std::move(loaded.level)), loaded.ground);
}

}  // namespace

extern "C" {

pileup_status pileup_level_load(const char* name, pileup_level** level) {
  return guarded([&] {
    pileup_level*& made = cleared(level, "level");
    made = new_level(load_level(need_text(name, "name")));
  });
}

pileup_status pileup_level_parse(const char* name, const void* content, size_t size,
                                 pileup_level** level) {
  return guarded([&] {
    pileup_level*& made = cleared(level, "level");
    made = new_level(
        load_level_from_memory(need_text(name, "name"), need_bytes(content, size, "content")));
  });
}

pileup_status pileup_level_get_info(const pileup_level* level, pileup_level_info* info) {
  return guarded([&] {
    pileup_level_info& given = cleared(info, "info");
    const Level& data = *need(level, "level").level;
    given = {data.name.c_str(),          lend<pileup_position>(data.mesh.vertices),
             data.mesh.vertices.size(),  lend<pileup_triangle>(data.mesh.triangles),
             data.mesh.triangles.size(), level->materials.data(),
             level->materials.size(),    lend<pileup_route_point>(data.route.points),
             data.route.points.size(),   lend<pileup_spawn>(data.spawns),
             data.spawns.size(),         data.route.closed};
  });
}

void pileup_level_free(pileup_level* level) { delete level; }

}  // extern "C"
}  // namespace pileup::capi
