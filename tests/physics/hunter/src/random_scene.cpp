#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "dice.h"
#include "grounds.h"
#include "pileup/hunter/hunter.h"
#include "pileup/physics/shape_mesh.h"

namespace pileup::hunter {
namespace {

constexpr float kHalf = 20, kRoof = 14;
/// Things are put within this of the middle, and cars start outside it and drive in.
constexpr float kStage = 7;
constexpr Vec3 kUp{0, 1, 0};

class SceneMaker {
 public:
  explicit SceneMaker(std::uint64_t seed) : dice_(seed * 0x9E3779B97F4A7C15 + 1) {}

  HuntScene make() {
    scene_.tick_rate = dice_.chance(0.8F) ? 60 : dice_.chance(0.5F) ? 30 : 120;
    scene_.must_rest = dice_.chance(0.06F);
    scene_.copied = dice_.chance(0.1F);
    powered_ = dice_.chance(0.5F);
    for (CarSpec spec : built_in_specs()) {
      spec.name = "plain-" + spec.name, spec.stabiliser = false;
      scene_.level.specs.push_back(spec);
    }
    add_arena();
    for (int i = dice_.below(4); i > 0; --i) add_car();
    if (scene_.level.cars.size() > 1 && dice_.chance(0.4F)) join_cars();
    for (int i = dice_.below(4); i > 0; --i) add_obstacle();
    if (!scene_.must_rest && dice_.chance(0.08F)) add_machine();
    for (int i = dice_.below(3); i > 0; --i) {
      const int kind = dice_.below(8);
      kind < 2 ? add_stack() : kind < 7 ? add_linkage() : add_net();
    }
    for (int i = dice_.below(5); i > 0; --i) add_loose_prop();
    return std::move(scene_);
  }

 private:
  struct TakenRoom {
    Position centre;
    float radius;
  };

  double floor_at(double x, double z) const {
    return hills_ > 0 ? floor_->cast_ray({x, 2, z}, -kUp, 4)->position.y : 0;
  }
  /// Clear of the floor under it, for a thing this wide.
  Position on_floor(float within, float radius) {
    const float x = dice_.between(-within, within), z = dice_.between(-within, within);
    return {x, floor_at(x, z) + (hills_ > 0 ? 0.1 + hills_ * 0.3 * radius : 0), z};
  }
  bool has_room(Position centre, float radius) const {
    return std::abs(centre.x) + radius < kHalf && std::abs(centre.z) + radius < kHalf &&
           centre.y + radius < kRoof && std::ranges::all_of(taken_, [&](const TakenRoom& ball) {
             return distance(ball.centre, centre) > ball.radius + radius;
           });
  }
  bool take_room(Position centre, float radius) {
    if (!has_room(centre, radius)) return false;
    taken_.push_back({centre, radius});
    return true;
  }
  std::string add_prop(PropDef def) {
    def.name = fmt::format("p{}", scene_.level.props.size());
    if (scene_.must_rest && def.motion == Motion::kMoving) def.damping = dice_.between(1, 2);
    scene_.level.props.push_back({def});
    return def.name;
  }
  void add_fixed(Vec3 size, const Pose& pose) {
    add_prop({.shapes = {{.size = size}}, .motion = Motion::kFixed, .pose = pose});
  }

  void add_arena() {
    Mesh& mesh = scene_.level.mesh;
    const int floor = dice_.below(4), cells = floor == 0 ? 1 : 4 + dice_.below(10);
    // On hills, a ball may rightly creep downhill for longer than the hunter waits.
    hills_ = floor == 1 && !scene_.must_rest ? dice_.between(0.2F, 0.9F) : 0;
    scene_.arena = {{-kHalf, -hills_ - (hills_ > 0 ? 0.01 : 0), -kHalf}, {kHalf, kRoof, kHalf}};
    if (floor < 3)
      mesh = proving::terrain_mesh(cells, 2.1 * kHalf / cells, [&](double x, double z) {
        return hills_ * exact::sin(x / 4) * exact::cos(z / 5);
      });
    if (hills_ > 0) floor_ = proving::ground_of(mesh);
    for (int i = 0; floor == 3 && i < cells; ++i) {
      const float width = 2.1F * kHalf / static_cast<float>(cells);
      add_fixed({width, 0.5F, 2.1F * kHalf}, {{width * (i + 0.5 - cells / 2.0), -0.25, 0}});
    }
    const bool props = dice_.chance(0.4F);
    const int panels = 1 + dice_.below(5);
    const float width = 2 * kHalf / static_cast<float>(panels);
    for (int side = 0; side < 4; ++side) {
      const Vec3 out = std::array<Vec3, 4>{{{1, 0, 0}, {0, 0, 1}, {-1, 0, 0}, {0, 0, -1}}}[side],
                 along = cross(kUp, out);
      for (int i = 0; i < panels; ++i) {
        const Position a = Position{0, -2, 0} +
                           (out * kHalf + along * (width * static_cast<float>(i) - kHalf)),
                       b = a + along * width;
        if (props) {
          add_fixed(
              {width, kRoof + 4, 0.1F},
              {lerp(a, b, 0.5) + (out * 0.05F + kUp * (kRoof / 2 + 2)), rotation_facing(out, kUp)});
        } else {
          proving::add_quad(mesh, a, b, b + kUp * (kRoof + 4), a + kUp * (kRoof + 4));
        }
      }
    }
    proving::add_strip(mesh, -kHalf - 1, kRoof, kHalf + 1, kRoof, kHalf + 1);
    scene_.arena_props = scene_.level.props.size();
  }

  Shape random_shape(float size) {
    const auto side = [&] { return size * dice_.between(0.12F, 1); };
    switch (dice_.below(5)) {
      case 0: return {.type = ShapeType::kSphere, .radius = side() / 2 + 0.03F};
      case 1: return {.type = ShapeType::kCapsule, .radius = side() / 4 + 0.03F, .length = side()};
      case 2: {
        Shape hull{.type = ShapeType::kHull};
        const Vec3 half{side() / 2 + 0.04F, side() / 2 + 0.04F, side() / 2 + 0.04F};
        const float taper = dice_.between(0.05F, 1);
        for (int i = 0; i < 8; ++i) {
          const float scale = (i & 4) != 0 ? taper : 1;
          hull.hull.push_back({((i & 1) != 0 ? half.x : -half.x) * scale,
                               (i & 4) != 0 ? half.y : -half.y,
                               ((i & 2) != 0 ? half.z : -half.z) * scale});
        }
        return hull;
      }
      default: return {.size = {side() + 0.04F, side() + 0.04F, side() + 0.04F}};
    }
  }
  PropDef random_body(float size) {
    PropDef def{.shapes = {random_shape(size)}};
    for (int more = dice_.chance(0.15F) ? 1 + dice_.below(2) : 0; more > 0; --more) {
      def.shapes.push_back(random_shape(size));
      def.shapes.back().position = dice_.vector(size / 3);
    }
    def.mass = dice_.ratio(0.5F, 3000);
    def.friction = dice_.chance(0.6F) ? 0.6F : dice_.between(0.05F, 1.5F);
    def.restitution = dice_.chance(0.75F) ? 0 : dice_.between(0, 0.9F);
    return def;
  }

  void add_car() {
    const float bearing = dice_.between(-kPi, kPi), away = dice_.between(kStage + 1, kHalf - 6);
    Position at = Position{} + heading_direction(bearing) * away;
    at.y = floor_at(at.x, at.z);
    if (!take_room(at + kUp, 3.8F)) return;
    const auto kinds = static_cast<int>(built_in_specs().size());
    // A stabiliser may rightly rock a wedged car for ever.
    const bool stabilised = powered_ && !scene_.must_rest;
    ScriptedCar car{
        .name = fmt::format("c{}", scene_.level.cars.size()),
        .spec = static_cast<std::uint32_t>(dice_.below(kinds) + (stabilised ? 0 : kinds)),
        .spawn = {at, bearing + kPi + dice_.between(-0.4F, 0.4F)}};
    const float speed = dice_.chance(0.1F) ? dice_.between(40, 80) : dice_.between(2, 30);
    car.velocity = heading_direction(car.spawn.heading) * speed;
    for (double at_s = 0; at_s < scene_.seconds; at_s += dice_.between(0.3F, 1.5F)) {
      car.script.push_back({at_s, powered_ ? std::min(dice_.between(-1, 2), 1.0F) : 0,
                            dice_.between(-1, 1) * dice_.between(0, 1),
                            dice_.chance(0.15F) ? 1.0F : 0.0F, dice_.chance(0.1F)});
    }
    if (scene_.must_rest) car.script.push_back({scene_.seconds, 0.0F, 0.0F, 1.0F, false});
    scene_.level.cars.push_back(car);
  }

  void join_cars() {
    const ScriptedCar &a = scene_.level.cars[0], &b = scene_.level.cars[1];
    const Vec3 way = normalised(b.spawn.position - a.spawn.position);
    const Position from = a.spawn.position + (way * 0.7F + kUp),
                   to = b.spawn.position + (kUp - way * 0.7F);
    const float span = length(to - from);
    for (float along = 0; along < span; along += 1)
      taken_.push_back({lerp(from, to, along / span), 0.8F});
    if (hills_ > 0 || dice_.chance(0.5F)) {
      JointDef def = random_joint(lerp(from, to, 0.5), true);
      if (dice_.chance(0.7F))
        def = {.type = dice_.chance(0.6F) ? JointType::kRope : JointType::kDistance,
               .anchor = from,
               .collide = true,
               .anchor_b = to};
      scene_.level.joints.push_back({def, a.name, b.name});
      return;
    }
    // A chain, from outside one hull to outside the other.
    const Position first = from + way * 2.7F, last = to - way * 2.7F;
    if (dot(last - first, way) < 1) return;
    const int links = 2 + dice_.below(6);
    const float mass = dice_.ratio(2, 40);
    std::string before = a.name;
    for (int i = 0; i <= links; ++i) {
      const Position knot = lerp(first, last, 1.0 * i / links),
                     next = lerp(first, last, (i + 1.0) / links);
      const std::string link =
          i == links ? b.name
                     : add_prop({.shapes = {{.size = {0.1F, 0.1F, 0.9F * length(next - knot)}}},
                                 .pose = {lerp(knot, next, 0.5), rotation_facing(way, kUp)},
                                 .mass = mass});
      scene_.level.joints.push_back({{.anchor = knot}, std::exchange(before, link), link});
    }
  }

  /// The same shapes as ground or as a fixed prop; or a wall or a ramp of no thickness.
  void add_obstacle() {
    const Position at = on_floor(kStage, 0);
    const Quat facing = rotation_about(kUp, dice_.between(-kPi, kPi));
    GroundPiece piece;
    if (dice_.chance(0.35F)) {
      const float half = dice_.between(0.1F, 5), height = dice_.ratio(0.1F, 3),
                  lean = dice_.chance(0.5F) ? 0 : dice_.between(0, 4);
      if (!take_room(at, std::max(half, lean) + height)) return;
      const int panels = 1 + dice_.below(6);
      const auto corner = [&](int i, float up) {
        return at +
               rotate(facing, {half * (2 * static_cast<float>(i) / static_cast<float>(panels) - 1),
                               up * (height + 2 * hills_) - 2 * hills_, up * lean});
      };
      for (int i = 0; i < panels; ++i)
        proving::add_quad(piece.mesh, corner(i, 0), corner(i + 1, 0), corner(i + 1, 1),
                          corner(i, 1));
      return scene_.pieces.push_back(piece);
    }
    PropDef def{.shapes = {random_shape(dice_.ratio(0.4F, 5))},
                .motion = Motion::kFixed,
                .pose = {at, dice_.chance(0.7F) ? facing : dice_.rotation()}};
    if (!take_room(at, bounding_radius(def))) return;
    const ShapeType type = def.shapes[0].type;
    if (type == ShapeType::kSphere || type == ShapeType::kCapsule || dice_.chance(0.5F))
      return void(add_prop(def));
    const ShapeMesh mesh = shape_mesh(def.shapes[0]);
    for (const Vec3 vertex : mesh.vertices)
      piece.mesh.vertices.push_back(at + rotate(def.pose.rotation, vertex));
    for (const auto& triangle : mesh.triangles) piece.mesh.triangles.push_back({triangle});
    piece.solid = def;
    scene_.pieces.push_back(piece);
  }

  /// A kinematic arm or turntable.
  void add_machine() {
    const float reach = dice_.between(1, 4);
    const Position at = on_floor(kStage, reach) + kUp * (hills_ + dice_.between(0.4F, 1));
    if (!take_room(at, 1.5F * reach)) return;
    add_prop({.shapes = {{.size = {2 * reach, 0.3F, dice_.chance(0.7F) ? 0.15F : 2 * reach}}},
              .motion = Motion::kKinematic,
              .pose = {at},
              .spin = kUp * dice_.ratio(0.5F, 40)});
  }

  void add_loose_prop() {
    PropDef def = random_body(dice_.ratio(0.2F, 3));
    const float radius = bounding_radius(def);
    def.pose = {on_floor(kStage, radius) + kUp * radius,
                dice_.chance(0.5F) ? Quat{} : dice_.rotation()};
    if (dice_.chance(0.4F)) {
      def.pose.position += kUp * dice_.between(0, 6);
      def.velocity = dice_.vector(dice_.ratio(1, 60));
      def.spin = dice_.vector(dice_.ratio(1, 40));
    }
    if (take_room(def.pose.position, radius)) add_prop(def);
  }

  void add_stack() {
    const float side = dice_.ratio(0.3F, 1.5F);
    const int count = 2 + dice_.below(3);
    const Position foot = on_floor(kStage, side);
    const float height = side * static_cast<float>(count);
    if (!take_room(foot + kUp * (height / 2), height / 2 + side / 2)) return;
    const float lightest = dice_.ratio(1, 30);
    for (int i = 0; i < count; ++i) {
      add_prop({.shapes = {{.size = {side, side, side}}},
                .pose = {foot + kUp * ((side + 0.001F) * (static_cast<float>(i) + 0.5F))},
                .mass = lightest * dice_.ratio(1, 100)});
    }
  }

  JointDef random_joint(Position anchor, bool on_car) {
    JointDef def{.type = static_cast<JointType>(dice_.chance(0.3F) ? 0 : dice_.below(6)),
                 .anchor = anchor,
                 .axis = dice_.vector(1) + Vec3{0.01F, 0, 0}};
    const JointTypeInfo& type = joint_types()[static_cast<std::size_t>(def.type)];
    if (type.linear || (type.limits && dice_.chance(0.6F))) {
      const float most = type.linear ? 1 : 3;
      def.limits = {-dice_.between(0, most), dice_.between(0, most)};
    }
    if (type.swing && (def.type == JointType::kUniversal || dice_.chance(0.7F)))
      def.swing = dice_.between(0.1F, 1.4F);
    if (type.drives && dice_.chance(0.25F))
      def.motor = {powered_ && !scene_.must_rest ? dice_.between(-5, 5) : 0, dice_.ratio(1, 3000)};
    if (type.drives && def.limits && !on_car && dice_.chance(0.3F))
      def.spring = {dice_.between(0.3F, 4), dice_.between(0, 1)};
    if (dice_.chance(0.15F)) def.break_force = dice_.ratio(500, 100'000);
    return def;
  }

  /// A chain of any joints and masses: loose, hung by one end or by both.
  void add_linkage() {
    const int links = 1 + dice_.below(7);
    const float pitch = dice_.between(0.3F, 1), lightest = dice_.ratio(1, 40),
                span = pitch * static_cast<float>(links);
    const Vec3 way = heading_direction(dice_.between(-kPi, kPi));
    const Position start =
        on_floor(kStage - 2, 0) + kUp * (2 * hills_ + pitch / 2 + dice_.ratio(0.05F, 7));
    for (float along = 0; along < span + pitch; along += pitch) {
      if (!has_room(start + way * along, pitch)) return;
    }
    const int hung = dice_.below(3);
    const bool one_type = dice_.chance(0.5F);
    std::string before;
    for (int i = 0; i < links; ++i) {
      const Position knot = start + way * (pitch * static_cast<float>(i));
      PropDef def{.shapes = {random_shape(0.55F * pitch)},
                  .pose = {knot + way * (pitch / 2), rotation_facing(way, kUp)}};
      def.mass = lightest *
                 (i + 1 == links || dice_.chance(0.2F) ? dice_.ratio(1, kMaxJointMassRatio) : 1);
      if (one_type) def.shapes = {{.size = {0.08F, 0.08F, 0.9F * pitch}}};
      taken_.push_back({def.pose.position, pitch});
      const std::string link = add_prop(def);
      JointDef joint = one_type ? JointDef{.anchor = knot} : random_joint(knot, false);
      if (!one_type && dice_.chance(0.15F))
        joint = {.type = dice_.chance(0.5F) ? JointType::kRope : JointType::kDistance,
                 .anchor = knot - way * (pitch / 3),
                 .anchor_b = knot + way * (pitch / 3)};
      if (i > 0 || hung > 0) scene_.level.joints.push_back({joint, before, link});
      before = link;
    }
    if (hung == 2) scene_.level.joints.push_back({{.anchor = start + way * span}, "", before});
  }

  /// Hung by its corners, with a weight dropped on it.
  void add_net() {
    const int side = 2 + dice_.below(3);
    const float pitch = dice_.between(0.4F, 0.8F), span = pitch * static_cast<float>(side),
                mass = dice_.ratio(2, 30);
    const Position corner = on_floor(kStage - 3, 0) + kUp * (2 * hills_ + dice_.between(0.4F, 3));
    const Position middle = corner + Vec3{span - pitch, 0, span - pitch} / 2;
    if (!take_room(middle, span)) return;
    std::vector<std::string> names;
    for (int i = 0; i < side * side; ++i) {
      const int x = i % side, z = i / side;
      const Position at = corner + Vec3{static_cast<float>(x), 0, static_cast<float>(z)} * pitch;
      names.push_back(add_prop(
          {.shapes = {{.size = {0.8F * pitch, 0.1F, 0.8F * pitch}}}, .pose = {at}, .mass = mass}));
      if (x > 0)
        scene_.level.joints.push_back(
            {{.anchor = at - Vec3{pitch / 2, 0, 0}}, names[i - 1], names[i]});
      if (z > 0)
        scene_.level.joints.push_back(
            {{.anchor = at - Vec3{0, 0, pitch / 2}}, names[i - side], names[i]});
      if (x % (side - 1) == 0 && z % (side - 1) == 0)
        scene_.level.joints.push_back({{.anchor = at}, "", names[i]});
    }
    add_prop({.shapes = {{.type = ShapeType::kSphere, .radius = pitch / 2}},
              .pose = {middle + kUp * (0.7F * span)},
              .mass = mass * dice_.ratio(1, kMaxJointMassRatio)});
  }

  proving::Dice dice_;
  HuntScene scene_;
  std::vector<TakenRoom> taken_;
  float hills_ = 0;
  std::shared_ptr<const Ground> floor_;  ///< If it has hills.
  bool powered_ = false;                 ///< Whether engines, stabilisers and motors may work.
};

}  // namespace

HuntScene random_scene(std::uint64_t seed) { return SceneMaker(seed).make(); }

}  // namespace pileup::hunter
