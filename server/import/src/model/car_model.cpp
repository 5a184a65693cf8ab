// Finds a car's front, wheels and parts in a mesh file, by its nodes' names and by where they are.
#include <algorithm>

#include "model/model_file.h"
#include "text_file.h"

namespace pileup::import {
namespace {

/// A model outside these lengths, in metres, is not in metres, and is given the usual one.
constexpr double kShortestModel = 0.8, kLongestModel = 20, kUsualLength = 4.2;
constexpr float kThinnestCage = 0.3F;

enum class NodeSort : std::uint8_t { kBody, kWheel, kBumper, kBonnet, kBoot, kDoor };

/// What a node's name, or else the nearest of its ancestors' names, says of it.
struct NodeMeaning {
  std::optional<NodeSort> sort;
  int end = 0;  ///< 1 for the front and -1 for the rear.
};

NodeMeaning meaning_of(std::string_view name, const NodeMeaning& parent) {
  const std::vector<std::string> words = words_of(name);
  const auto has = [&](std::initializer_list<std::string_view> wanted) {
    return std::ranges::find_first_of(words, wanted) != words.end();
  };
  NodeMeaning meaning = parent;
  if (has({"wheel", "wheels", "tyre", "tyres", "tire", "tires", "rim", "rims"}))
    meaning.sort = NodeSort::kWheel;
  if (has({"bumper", "bumpers"})) meaning.sort = NodeSort::kBumper;
  if (has({"door", "doors"})) meaning.sort = NodeSort::kDoor;
  if (has({"bonnet", "hood"})) meaning = {NodeSort::kBonnet, 1};
  if (has({"boot", "trunk", "tailgate"})) meaning = {NodeSort::kBoot, -1};
  if (has({"steering", "spare", "arch", "arches", "well"})) meaning = {NodeSort::kBody};
  if (has({"front", "fl", "fr", "lf", "rf"})) meaning.end = 1;
  if (has({"rear", "back", "rl", "rr", "lr", "bl", "br"})) meaning.end = -1;
  return meaning;
}

class CarFitter {
 public:
  explicit CarFitter(MeshFile& file)
      : file_(file), mesh_(file.mesh), parts_(mesh_.triangles.size()) {
    std::vector<std::optional<NodeMeaning>> known(file.nodes.size());
    for (const MeshFile::NodeFaces& object : file.objects) {
      std::vector<std::size_t> line;
      auto node = object.node;
      for (; node && !known[*node]; node = file.nodes[*node].parent) line.push_back(*node);
      NodeMeaning meaning = node ? *known[*node] : NodeMeaning{};
      for (auto next = line.rbegin(); next != line.rend(); ++next)
        known[*next] = meaning = meaning_of(file.nodes[*next].name, meaning);
      meanings_.push_back(meaning);
    }
    measure();
  }

  Vector size() const { return size_of(whole_); }

  /// Toward the parts that are named for an end. Zero if there are none.
  Vector named_front() const {
    Vector way;
    for (std::size_t i = 0; i < meanings_.size(); ++i) {
      const MeshFile::NodeFaces& object = file_.objects[i];
      if (object.first == object.last ||
          meanings_[i].sort.value_or(NodeSort::kBody) == NodeSort::kBody)
        continue;
      way = way + (middle_of(bounds_of(object.first, object.last)) - middle_of(whole_)) *
                      meanings_[i].end;
    }
    return from_above(way);
  }

  /// Afterwards its origin is on the ground under its middle.
  void transform(const Transform& by) {
    for (Position& vertex : mesh_.vertices) vertex = by(vertex);
    measure();
    const Vector foot = from_above(middle_of(whole_)) + Vector{0, whole_.min.y, 0};
    for (Position& vertex : mesh_.vertices) vertex = to_position(to_vector(vertex) - foot);
    measure();
  }

  /// Returns their mean radius, if all four were found.
  std::optional<double> find_wheels() {
    struct WheelPiece {
      std::size_t object;
      Bounds box = kNoBounds;
    };
    // One node may hold a whole axle, and one wheel may be several nodes.
    std::array<std::vector<WheelPiece>, 4> corners;
    for_each_triangle(NodeSort::kWheel, [&](std::size_t object, std::size_t triangle) {
      std::vector<WheelPiece>& pieces = corners[corner_of(triangle)];
      if (pieces.empty() || pieces.back().object != object) pieces.push_back({object});
      grow_by(pieces.back().box, triangle);
    });
    double radius = 0;
    std::array<Bounds, 4> wheels;
    for (std::size_t corner = 0; corner < 4; ++corner) {
      // The outermost of those that are round and stand on the ground.
      std::optional<Bounds> tyre;
      for (const auto& [object, box] : corners[corner]) {
        const Vector sides = size_of(box);
        if (box.min.y > 0.25 * sides.y || std::abs(sides.z - sides.y) > 0.25 * sides.y) continue;
        if (!tyre ||
            std::abs(middle_of(box).z) + sides.y > std::abs(middle_of(*tyre).z) + size_of(*tyre).y)
          tyre = box;
      }
      if (!tyre) return std::nullopt;
      wheels[corner] = *tyre;
      radius += size_of(*tyre).y / 8;
    }
    for_each_triangle(NodeSort::kWheel, [&](std::size_t, std::size_t triangle) {
      const std::size_t corner = corner_of(triangle);
      const Vector off = centre_of(triangle) - middle_of(wheels[corner]);
      if (length(Vector{0, off.y, off.z}) <= 0.53 * size_of(wheels[corner]).y)
        parts_[triangle] = static_cast<CarPart>(corner);
    });
    return radius;
  }

  void find_panels() {
    const auto mark = [&](NodeSort sort, const auto& part_at) {
      for_each_triangle(sort, [&](std::size_t, std::size_t triangle) {
        parts_[triangle] = part_at(centre_of(triangle));
      });
    };
    // A whole car may be called "four-door".
    for (std::size_t i = 0; i < meanings_.size(); ++i) {
      const Vector sides = size_of(bounds_of(file_.objects[i].first, file_.objects[i].last));
      if (meanings_[i].sort != NodeSort::kBumper && sides.z > 0.7 * size().z)
        meanings_[i].sort.reset();
    }
    mark(NodeSort::kBumper,
         [](Vector at) { return at.z > 0 ? CarPart::kFrontBumper : CarPart::kRearBumper; });
    mark(NodeSort::kDoor,
         [](Vector at) { return at.x > 0 ? CarPart::kLeftDoor : CarPart::kRightDoor; });
    for (const NodeSort lid : {NodeSort::kBonnet, NodeSort::kBoot})
      mark(lid, [](Vector at) { return at.z > 0 ? CarPart::kBonnet : CarPart::kBoot; });
  }

  std::span<const std::optional<CarPart>> parts() const { return parts_; }

 private:
  static Vector middle_of(const Bounds& box) { return to_vector(lerp(box.min, box.max, 0.5)); }
  void measure() { whole_ = bounds_of(0, mesh_.triangles.size()); }
  void grow_by(Bounds& box, std::size_t triangle) const {
    for (const std::uint32_t vertex : mesh_.triangles[triangle].vertices)
      grow(box, mesh_.vertices[vertex]);
  }
  Bounds bounds_of(std::size_t first, std::size_t last) const {
    Bounds box = kNoBounds;
    for (std::size_t triangle = first; triangle < last; ++triangle) grow_by(box, triangle);
    return box;
  }
  Vector centre_of(std::size_t triangle) const {
    return middle_of(bounds_of(triangle, triangle + 1));
  }
  /// The number of the nearest bottom point.
  std::size_t corner_of(std::size_t triangle) const {
    const Vector at = centre_of(triangle);
    return (at.x < 0 ? 1 : 0) + (at.z < 0 ? 2 : 0);
  }
  void for_each_triangle(NodeSort sort, const auto& visit) const {
    for (std::size_t object = 0; object < meanings_.size(); ++object) {
      if (meanings_[object].sort != sort) continue;
      for (std::size_t i = file_.objects[object].first; i < file_.objects[object].last; ++i)
        visit(object, i);
    }
  }

  const MeshFile& file_;
  Mesh& mesh_;
  std::vector<NodeMeaning> meanings_;  ///< By object.
  std::vector<std::optional<CarPart>> parts_;
  Bounds whole_;
};

/// Turns the nearest of the level axes to `front` into +Z.
Transform facing_forward(Vector front) {
  const double x = std::abs(front.x) > std::abs(front.z) ? std::copysign(1, front.x) : 0;
  const double z = x == 0 ? std::copysign(1, front.z) : 0;
  return {{z, 0, x}, {0, 1, 0}, {-x, 0, z}, {}};
}

}  // namespace

void give_car_model(const ModelSettings& settings, bool sized, CarSpec& spec, Draft& draft) {
  MeshFile file = read_model_file(settings, draft);
  const std::string name = settings.path.string();
  CarFitter fitter(file);
  if (!(std::min({fitter.size().x, fitter.size().y, fitter.size().z}) >
        1e-4 * length(fitter.size())))
    refuse("{}: it is flat, and so cannot be a car's body", name);
  if (fitter.size().y > 1.2 * std::max(fitter.size().x, fitter.size().z))
    draft.warn("{}: it seems to stand on its end; try up = \"{}\"", name,
               settings.z_up ? 'y' : 'z');

  Vector front = settings.heading ? Vector{0, 0, 1} : fitter.named_front();
  if (length(front) < 0.05 * length(fitter.size())) {
    const bool sideways = !settings.heading && fitter.size().x > 1.15 * fitter.size().z;
    front = sideways ? Vector{1, 0, 0} : Vector{0, 0, 1};
    if (sideways)
      draft.warn("{}: it is taken to face +X; if it drives backward, set heading = 1.5708", name);
  }
  fitter.transform(facing_forward(front));
  const double long_side = fitter.size().z;
  if (long_side > kLongestModel || (long_side < kShortestModel && !settings.scale)) {
    const double scale = kUsualLength / long_side;
    if (!sized) {
      draft.warn("{}: it is {} m long, so it is made {} m; set scale to choose", name,
                 roughly(long_side), kUsualLength);
    }
    fitter.transform(scaling({scale, scale, scale}));
  }

  const std::optional<double> wheels = fitter.find_wheels();
  fitter.find_panels();
  const Vec3 size = to_vec3(fitter.size());
  if (!sized) {
    const float radius = std::min(static_cast<float>(wheels.value_or(size.y * 0.22)), 2.0F);
    if (spec.wheel_radius > 0)
      spec.suspension = std::min(spec.suspension * radius / spec.wheel_radius, 1.0F);
    spec.wheel_radius = radius;
    spec.points.reset();
    spec.size = max(size - Vec3{0, radius, 0}, {kThinnestCage, kThinnestCage, kThinnestCage});
  }
  spec.model = add_model(file.mesh, fitter.parts(), settings, draft);
}

}  // namespace pileup::import
