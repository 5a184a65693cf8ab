// Sites, and the tables that only mark places: spawns, checkpoints and the route.
#include "level_file/tables.h"
#include "pileup/base/text.h"

namespace pileup::import {

Position Site::place(const TomlField& blamed, Position local) const {
  const Position placed = transform_of(pose)(local);
  if (!in_world(placed))
    blamed.fail(fmt::format("past the limit of {:g} km from the origin", kWorldLimit / 1000));
  return placed;
}

Pose Site::place(const TomlField& blamed, const Pose& local) const {
  return {place(blamed, local.position), pose.rotation * local.rotation};
}

Spawn Site::spawn(const TomlField& table) const {
  const std::optional<TomlField> heading = table.find("heading");
  return {place(table, table.pose().position),
          turned(transform_of(pose), heading ? heading->real() : 0)};
}

std::string Site::name(const TomlField& table) const {
  const std::optional<TomlField> field = table.find("name");
  const std::string own = field ? field->text() : "";
  if (own.empty()) return "";
  if (prefix.size() + own.size() > kMaxLevelNameBytes)
    field->fail(fmt::format("over the limit of {} bytes, with its group's", kMaxLevelNameBytes));
  if (!is_plain_text(own)) field->fail("it has a control character");
  return prefix + own;
}

void check_room(const TomlField& table, std::size_t count, std::size_t most) {
  if (count >= most) table.fail(fmt::format("over the limit of {}", most));
}

void read_spawn(const TomlField& table, const Site& site, Draft& draft) {
  table.only({"position", "heading"});
  check_room(table, draft.level.spawns.size(), kMaxSpawns);
  draft.level.spawns.push_back(site.spawn(table));
  draft.spawn_lines.push_back(table.where());
}

void read_checkpoint(const TomlField& table, const Site& site, Draft& draft) {
  table.only({"position", "heading", "width"}).need("position");
  check_room(table, draft.level.checkpoints.size(), kMaxCheckpoints);
  const Spawn spot = site.spawn(table);
  Checkpoint gate{spot.position, spot.heading};
  if (const auto width = table.find("width")) gate.width = width->real(1, 1000);
  draft.level.checkpoints.push_back(gate);
}

void read_route(const TomlField& table, Draft& draft) {
  table.only({"points", "width", "closed"});
  Route& route = draft.level.route = {};
  table.read("closed", route.closed);
  const auto read_width = [](const TomlField& holder, RoutePoint& point) {
    if (const auto width = holder.find("width")) point.left = point.right = width->real(1, 200) / 2;
  };
  RoutePoint usual;
  read_width(table, usual);

  const TomlField points = table.need("points");
  points.for_each([&](const TomlField& item) {
    check_room(item, route.points.size(), kMaxRoutePoints);
    RoutePoint point = usual;
    if (item.is_table()) read_width(item.only({"position", "width"}), point);
    point.position = (item.is_table() ? item.need("position") : item).position();
    if (route.points.empty() || distance(route.points.back().position, point.position) > 0.01)
      route.points.push_back(point);
  });
  if (route.closed && route.points.size() > 1 &&
      distance(route.points.front().position, route.points.back().position) <= 0.01) {
    route.points.pop_back();
  }
  if (route.points.size() < (route.closed ? 3U : 2U))
    points.fail("a loop needs 3 different points, and a stage (closed = false) 2");
}

}  // namespace pileup::import
