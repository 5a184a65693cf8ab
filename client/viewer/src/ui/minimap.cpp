#include "ui/minimap.h"

#include <algorithm>
#include <cmath>

#include "art/level_model.h"
#include "draw/car_instancer.h"

namespace pileup::viewer::ui {
namespace {

constexpr float kMapInset = 12;
constexpr std::size_t kMostRoutePlots = 240, kMostPropPlots = 600;
constexpr int kReliefCells = 76;

}  // namespace

void Minimap::draw(const Scene& scene, CarId subject) {
  if (scene.level != level_) chart(scene);
  const ImVec2 corner{kMargin, screen_size().y - kMargin - kSize};
  ImDrawList& map = canvas();
  draw_panel(corner, {kSize, kSize});
  for (const ReliefPatch& patch : relief_)
    map.AddRectFilled(corner + patch.low, corner + patch.high, patch.colour);
  for (const ImVec2 point : route_) map.PathLineTo(corner + point);
  map.PathStroke(faded(kWhite, 0.75F), level_->route.closed ? ImDrawFlags_Closed : 0, 3.5F);

  const auto draw_spot = [&](Position place, float reach, ImU32 colour) {
    const ImVec2 at = corner + plot(place);
    map.AddRectFilled(at - ImVec2{reach, reach}, at + ImVec2{reach, reach}, colour);
  };
  if (!level_->checkpoints.empty()) draw_spot(level_->checkpoints[0].position, 4, kWhite);
  for (std::size_t i = 0; i < std::min(scene.props.size(), kMostPropPlots); ++i) {
    draw_spot(scene.props[i].pose.position, 1, to_imgui(scene.props[i].look->colour, 0.8F));
  }
  draw_markers(scene, corner);
  for (const SceneCar& car : scene.cars) {
    if (scene.cars.size() < 100) draw_spot(car.pose.position, 3.5F, kPanel);
    draw_spot(car.pose.position, 2.5F, to_imgui(car_colour(scene, car)));
  }
  if (const SceneCar* car = scene.find(subject)) {
    const Vec3 nose = heading_direction(heading_of(rotate(car->pose.rotation, {0, 0, 1})));
    const ImVec2 at = corner + plot(car->pose.position), ahead{nose.x, nose.z},
                 side{-nose.z, nose.x};
    for (const auto& [size, colour] : {std::pair{11.0F, kPanel}, {7.5F, kAccent}}) {
      map.AddTriangleFilled(at + ahead * size, at + (side - ahead) * (size * 0.65F),
                            at - (side + ahead) * (size * 0.65F), colour);
    }
  }
}

void Minimap::draw_markers(const Scene& scene, ImVec2 corner) const {
  ImDrawList& map = canvas();
  map.PushClipRect(corner, corner + ImVec2{kSize, kSize}, true);
  for (const Marker& marker : scene.markers) {
    const ImVec2 at = corner + plot(marker.position);
    if (marker.radius > 0) {
      const auto radius = static_cast<float>(std::max(marker.radius * scale_, 5.0));
      map.AddCircleFilled(at, radius, to_imgui(marker.colour, 0.35F), 32);
      map.AddCircle(at, radius, to_imgui(marker.colour), 32, 1.5F);
    } else {
      map.AddNgonFilled(at, 8, kWhite, 4);
      map.AddNgonFilled(at, 6, to_imgui(marker.colour), 4);
    }
  }
  map.PopClipRect();
}

void Minimap::chart(const Scene& scene) {
  level_ = scene.level;
  const Bounds box = map_bounds(*level_, *scene.ground);
  centre_ = lerp(box.min, box.max, 0.5);
  scale_ = (kSize - 2 * kMapInset) / std::max({box.max.x - box.min.x, box.max.z - box.min.z, 30.0});
  route_.clear();
  relief_.clear();
  const std::vector<RoutePoint>& points = level_->route.points;
  for (std::size_t i = 0; i < points.size(); i += points.size() / kMostRoutePlots + 1) {
    route_.push_back(plot(points[i].position));
  }
  if (points.empty()) chart_relief(*scene.ground, box);
}

void Minimap::chart_relief(const Ground& ground, const Bounds& box) {
  constexpr float kCell = (kSize - 2 * kMapInset) / kReliefCells;
  const double rise = std::max(box.max.y - box.min.y, 1.0);
  for (int row = 0; row < kReliefCells; ++row) {
    for (int column = 0; column < kReliefCells; ++column) {
      const ImVec2 low{kMapInset + kCell * column, kMapInset + kCell * row};
      const Position above{centre_.x + (low.x + (kCell - kSize) / 2) / scale_, box.max.y + 1,
                           centre_.z + (low.y + (kCell - kSize) / 2) / scale_};
      const auto hit = ground.cast_ray(above, {0, -1, 0}, static_cast<float>(rise + 2));
      if (!hit) continue;
      const double band = std::ceil(6 * (hit->position.y - box.min.y - 0.05) / rise);
      const ImU32 colour = faded(kDim, static_cast<float>(0.22 + 0.1 * band));
      const bool extends = !relief_.empty() && relief_.back().colour == colour &&
                           relief_.back().low.y == low.y && relief_.back().high.x > low.x - 0.1F;
      if (!extends) relief_.push_back({low, {}, colour});
      relief_.back().high = low + ImVec2{kCell, kCell};
    }
  }
}

ImVec2 Minimap::plot(Position place) const {
  const auto along = [&](double metres) {
    return static_cast<float>(std::clamp(kSize / 2 + metres * scale_, 5.0, kSize - 5.0));
  };
  return {along(place.x - centre_.x), along(place.z - centre_.z)};
}

}  // namespace pileup::viewer::ui
