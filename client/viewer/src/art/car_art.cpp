#include "art/car_art.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "art/model_mesh.h"

namespace pileup::viewer {
namespace {

/// A wreck is cut along planes this many to the cage's width and length, on which the panels end.
constexpr float kCutsAcross = 12, kCutsAlong = 24;
constexpr float kBumperTop = 0.1F;
/// Past this many corners, triangles are left whole: a model can be made of long, thin ones.
constexpr std::size_t kMostWreckCorners = 240'000;

struct Extent {
  Vec3 low{1e9F, 1e9F, 1e9F}, high{-1e9F, -1e9F, -1e9F};

  void grow(Vec3 point) { low = min(low, point), high = max(high, point); }
  bool empty() const { return low.x > high.x; }
  Vec3 middle() const { return (low + high) / 2; }
  Vec3 size() const { return max(high - low, {1e-3F, 1e-3F, 1e-3F}); }
};

Vec3 times(Vec3 a, Vec3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
Vec3 over(Vec3 a, Vec3 b) { return {a.x / b.x, a.y / b.y, a.z / b.z}; }

void for_each_corner(CarMesh& mesh, const auto& visit) {
  for (CarBatch& batch : mesh) std::ranges::for_each(batch.corners, visit);
}

/// Stretches a model from the ground to the top of the cage, and puts its wheels on their hubs.
void fit_to_cage(CarArt& art) {
  CarShape& shape = art.shape;
  const auto is_on_wheel = [](const CarVertex& vertex) {
    return vertex.part >= 0 && vertex.part < 4;
  };
  Extent whole;
  std::array<Extent, 4> wheels;
  for_each_corner(art.variants[0], [&](const CarVertex& vertex) {
    whole.grow(vertex.place);
    if (is_on_wheel(vertex)) wheels[static_cast<std::size_t>(vertex.part)].grow(vertex.place);
  });
  const Vec3 stretch = over(shape.size + Vec3{0, shape.ride_height, 0}, whole.size());
  const auto in_cage = [&](Vec3 place) {
    return over(times(place - whole.low, stretch) - Vec3{0, shape.ride_height, 0}, shape.size);
  };
  const Vec3 wheel_stretch{stretch.x, stretch.y, stretch.y};
  for (std::size_t wheel = 0; wheel < 4; ++wheel) {
    if (wheels[wheel].empty()) continue;
    const Vec3 size = times(wheels[wheel].size(), wheel_stretch);
    shape.hubs[wheel] = in_cage(wheels[wheel].middle());
    shape.wheel_radius = size.y / 2, shape.wheel_width = size.x;
  }
  for (CarMesh& mesh : std::span(art.variants).first(kCarDetails)) {
    for_each_corner(mesh, [&](CarVertex& vertex) {
      if (is_on_wheel(vertex)) vertex.wheel = vertex.part;
      vertex.place =
          is_on_wheel(vertex)
              ? times(vertex.place - wheels[static_cast<std::size_t>(vertex.part)].middle(),
                      wheel_stretch)
              : in_cage(vertex.place);
    });
  }
}

CarVertex between(const CarVertex& a, const CarVertex& b, float share) {
  CarVertex vertex = a;
  const auto blend = [&](std::uint8_t from, std::uint8_t to) {
    return static_cast<std::uint8_t>(std::lround(std::lerp(1.0F * from, 1.0F * to, share)));
  };
  vertex.place = lerp(a.place, b.place, share);
  vertex.normal = normalised(lerp(a.normal, b.normal, share));
  vertex.colour = {blend(a.colour.r, b.colour.r), blend(a.colour.g, b.colour.g),
                   blend(a.colour.b, b.colour.b)};
  vertex.uv = {std::lerp(a.uv[0], b.uv[0], share), std::lerp(a.uv[1], b.uv[1], share)};
  return vertex;
}

/// Cuts a triangle into convex pieces along planes. Neighbours are cut alike, so no crack opens.
class Slicer {
 public:
  explicit Slicer(const CarShape& shape) {
    for (int i = 1; i < kCutsAlong; ++i)
      planes_.push_back({&Vec3::z, static_cast<float>(i) / kCutsAlong});
    for (int i = 1; i < kCutsAcross; ++i)
      planes_.push_back({&Vec3::x, static_cast<float>(i) / kCutsAcross});
    for (const float y : {kBumperTop, shape.waist * 0.55F, shape.waist, 0.75F})
      planes_.push_back({&Vec3::y, y});
  }

  void slice(std::vector<CarVertex> polygon, std::size_t first_plane,
             std::vector<CarVertex>& out) const {
    for (std::size_t i = first_plane; i < planes_.size(); ++i) {
      const auto height = [&](const CarVertex& vertex) {
        return vertex.place.*planes_[i].axis - planes_[i].at;
      };
      const auto [lowest, highest] = std::ranges::minmax(polygon, {}, height);
      if (height(lowest) > -1e-4F || height(highest) < 1e-4F) continue;
      std::array<std::vector<CarVertex>, 2> sides;
      for (std::size_t k = 0; k < polygon.size(); ++k) {
        const CarVertex &a = polygon[k], &b = polygon[(k + 1) % polygon.size()];
        sides[height(a) > 0 ? 1 : 0].push_back(a);
        if ((height(a) > 0) == (height(b) > 0)) continue;
        const CarVertex &below = height(a) > 0 ? b : a, &above = height(a) > 0 ? a : b;
        for (std::vector<CarVertex>& side : sides)
          side.push_back(between(below, above, height(below) / (height(below) - height(above))));
      }
      slice(std::move(sides[0]), i + 1, out);
      polygon = std::move(sides[1]);
    }
    for (std::size_t k = 2; k < polygon.size(); ++k)
      out.insert(out.end(), {polygon[0], polygon[k - 1], polygon[k]});
  }

 private:
  struct CutPlane {
    float Vec3::*axis;
    float at;
  };
  std::vector<CutPlane> planes_;
};

CarMesh sliced(const CarMesh& mesh, const CarShape& shape) {
  const Slicer slicer(shape);
  CarMesh cut;
  std::size_t before = 0;
  for (const auto& [texture, corners] : mesh) {
    std::vector<CarVertex>& out = cut.emplace_back(CarBatch{texture}).corners;
    for (auto first = corners.begin(); first != corners.end(); first += 3) {
      if (first->wheel >= 0 || before + out.size() > kMostWreckCorners) {
        out.insert(out.end(), first, first + 3);
      } else {
        slicer.slice({first, first + 3}, 0, out);
      }
    }
    before += out.size();
  }
  return cut;
}

/// The panel that a piece of plain bodywork belongs to, by where it is and how it faces.
std::optional<CarPart> panel_at(const CarShape& shape, Vec3 at, Vec3 normal, Finish finish) {
  const float aside = std::abs(at.x - 0.5F) * kCutsAcross, along = at.z * kCutsAlong;
  if (finish == Finish::kGlass || finish >= Finish::kHeadlamp) return std::nullopt;
  if (at.y < kBumperTop && (along > 23 || along < 1))
    return at.z > 0.5F ? CarPart::kFrontBumper : CarPart::kRearBumper;
  if (aside > 5 && along > 9 && along < 15 && at.y < shape.waist)
    return at.x > 0.5F ? CarPart::kLeftDoor : CarPart::kRightDoor;
  if (aside > 4 || at.y < kBumperTop || at.y > shape.waist + 0.2F) return std::nullopt;
  if (along > std::ceil(shape.scuttle * kCutsAlong + 0.1F) && normal.y > 0.6F)
    return CarPart::kBonnet;
  if (along < 1 && at.y < shape.waist) return CarPart::kBoot;
  return std::nullopt;
}

/// Cuts from the bodywork the panels that the mesh has none of.
void mark_panels(CarMesh& mesh, const CarShape& shape) {
  PartSet named = 0;
  for_each_corner(mesh, [&](const CarVertex& vertex) {
    if (vertex.part >= 0) named |= part_bit(static_cast<CarPart>(vertex.part));
  });
  for (CarBatch& batch : mesh) {
    for (auto first = batch.corners.begin(); first != batch.corners.end(); first += 3) {
      if (first->part != kBodywork) continue;
      const auto panel =
          panel_at(shape, (first[0].place + first[1].place + first[2].place) / 3,
                   normalised(first[0].normal + first[1].normal + first[2].normal), first->finish);
      if (panel && (named & part_bit(*panel)) == 0)
        first[0].part = first[1].part = first[2].part = static_cast<float>(*panel);
    }
  }
}

CarMesh only_part(CarMesh mesh, int part) {
  for (CarBatch& batch : mesh)
    std::erase_if(batch.corners,
                  [&](const CarVertex& vertex) { return vertex.part != static_cast<float>(part); });
  std::erase_if(mesh, [](const CarBatch& batch) { return batch.corners.empty(); });
  return mesh;
}

/// A model that lacks a part borrows it from the built-in body.
void separate_parts(const CarSpec& spec, CarArt& art) {
  std::optional<CarMesh> spare;
  for (int part = 0; part < kCarParts; ++part) {
    CarMesh& mesh = art.variants[kFirstPartVariant + part] =
        only_part(art.variants[kWreckVariant], part);
    if (mesh.empty()) {
      if (!spare) {
        CarShape plain = art.shape;
        plain.style = BodyStyle::kSaloon;
        mark_panels(spare.emplace(sliced({{-1, car_model(plain, 1)}}, plain)), plain);
      }
      mesh = only_part(*spare, part);
    }
    Extent extent;
    for_each_corner(mesh, [&](const CarVertex& vertex) { extent.grow(vertex.place); });
    PartBox& box = art.parts[part] = part_box(spec, static_cast<CarPart>(part));
    if (part < 4) {
      box.middle = art.shape.hubs[part];
    } else if (!extent.empty()) {
      box = {extent.middle(), times(extent.size(), art.shape.size)};
    }
  }
}

void add_details(const Model& model, CarArt& art) {
  art.built_in = false;
  art.variants[0] = model_mesh(model, model.mesh.triangles);
  art.variants[1] = art.variants[2] =
      model.distant.empty() ? art.variants[0] : model_mesh(model, model.distant);
}

}  // namespace

CarArt car_art(const CarSpec& spec, const Model* model) {
  CarArt art{car_shape(spec)};
  if (model != nullptr) {
    add_details(*model, art);
    fit_to_cage(art);
  } else {
    for (int detail = 0; detail < kCarDetails; ++detail)
      art.variants[detail] = {{-1, car_model(art.shape, detail)}};
  }
  art.variants[kWreckVariant] = sliced(art.variants[0], art.shape);
  mark_panels(art.variants[kWreckVariant], art.shape);
  mark_panels(art.variants[1], art.shape);
  separate_parts(spec, art);
  return art;
}

CarArt prop_art(const Model& model) {
  CarArt art;
  add_details(model, art);
  for (CarMesh& mesh : art.variants)
    for_each_corner(mesh, [](CarVertex& vertex) { vertex.part = kBodywork; });
  return art;
}

}  // namespace pileup::viewer
