#include "check/preview.h"

#include <stb/stb_image_write.h>

#include <algorithm>
#include <stdexcept>

#include "geometry.h"
#include "mesh/face_colours.h"
#include "pileup/physics/shape_mesh.h"

namespace pileup::import {
namespace {

constexpr double kLongestSide = 1400, kShortestSide = 200;  // In pixels.
constexpr Colour kNothing{24, 28, 36}, kWallLine{250, 250, 245}, kRouteLine{255, 214, 64};
constexpr Colour kSpawnMark{40, 170, 255}, kPoleMark{255, 60, 220}, kGateLine{255, 130, 30};

using FaceCorners = std::array<Position, 3>;

/// A picture of part of the world from above, which keeps the highest thing at each pixel.
class MapCanvas {
 public:
  explicit MapCanvas(const Bounds& area) {
    const Vector size = size_of(area);
    scale_ = kLongestSide / (1.08 * std::max({size.x, size.z, 1e-6}));
    const auto pixels = [&](double metres) {
      return static_cast<int>(
          std::clamp(metres * scale_ + 0.07 * kLongestSide, kShortestSide, kLongestSide));
    };
    width_ = pixels(size.x);
    height_ = pixels(size.z);
    middle_ = to_vector(lerp(area.min, area.max, 0.5));
    relief_ = std::max(size.y, 10.0);
    pixels_.assign(index(0, height_), kNothing);
    heights_.assign(pixels_.size(), -kInfinity);
  }

  double metres_per_pixel() const { return 1 / scale_; }

  /// Lit from the top left, and lighter the higher it is. A wall has no area and becomes a line.
  void fill(const FaceCorners& face, Colour colour) {
    Vector normal = unit(
        cross(to_vector(face[1]) - to_vector(face[0]), to_vector(face[2]) - to_vector(face[0])));
    if (std::abs(normal.y) < 0.1) {
      for (std::size_t i = 0; i < 3; ++i)
        line(face[i], face[(i + 1) % 3], tinted(colour, kWallLine, 0.75), 0);
      return;
    }
    normal = normal * (normal.y < 0 ? -1 : 1);
    const double light = 0.35 + 0.65 * dot(normal, unit({-0.45, 1, -0.45})) / 0.844;
    const Vector a = on_canvas(face[0]), b = on_canvas(face[1]), c = on_canvas(face[2]);
    const double area = cross(b - a, c - a).y;
    const auto [left, right] = span({a.x, b.x, c.x}, width_);
    const auto [top, bottom] = span({a.z, b.z, c.z}, height_);
    for (int y = top; y <= bottom; ++y) {
      for (int x = left; x <= right; ++x) {
        const Vector p{x + 0.5, 0, y + 0.5};
        const double u = cross(c - b, p - b).y / area, v = cross(a - c, p - c).y / area;
        if (!(u >= 0 && v >= 0 && u + v <= 1)) continue;
        const double height = u * a.y + v * b.y + (1 - u - v) * c.y;
        const double lift = std::clamp((height - middle_.y) / relief_, -0.5, 0.5);
        plot(x, y, height, tinted(colour, {255, 255, 255}, light * (1 + 0.4 * lift)));
      }
    }
  }

  /// Over everything, with round ends.
  void mark(Position from, Position to, Colour colour, int radius) {
    from.y = to.y = 2 * kWorldLimit;
    line(from, to, colour, radius);
  }

  std::string png() const {
    static_assert(sizeof(Colour) == 3);
    std::string bytes;
    const auto append = [](void* out, void* data, int size) {
      static_cast<std::string*>(out)->append(static_cast<const char*>(data), size);
    };
    if (stbi_write_png_to_func(append, &bytes, width_, height_, 3, pixels_.data(), 0) == 0)
      throw std::runtime_error("cannot encode the preview");
    return bytes;
  }

 private:
  std::size_t index(int x, int y) const { return static_cast<std::size_t>(y) * width_ + x; }

  /// x and z in pixels; y stays in metres.
  Vector on_canvas(Position p) const {
    return {(p.x - middle_.x) * scale_ + width_ / 2.0, p.y,
            (p.z - middle_.z) * scale_ + height_ / 2.0};
  }

  static std::pair<int, int> span(std::initializer_list<double> values, int size) {
    const auto [low, high] = std::minmax(values);
    return {static_cast<int>(std::clamp<double>(low, 0, size)),
            static_cast<int>(std::clamp<double>(high, -1, size - 1))};
  }

  void plot(int x, int y, double height, Colour colour) {
    if (x < 0 || y < 0 || x >= width_ || y >= height_ || height < heights_[index(x, y)]) return;
    heights_[index(x, y)] = height;
    pixels_[index(x, y)] = colour;
  }

  void line(Position from, Position to, Colour colour, int radius) {
    const Vector a = on_canvas(from), b = on_canvas(to);
    const int steps = static_cast<int>(std::min(length(from_above(b - a)), 4 * kLongestSide)) + 1;
    for (int step = 0; step <= steps; ++step) {
      const Vector p = lerp(a, b, static_cast<double>(step) / steps);
      if (std::abs(p.x) > 2 * kLongestSide || std::abs(p.z) > 2 * kLongestSide) continue;
      for (int y = -radius; y <= radius; ++y) {
        for (int x = -radius; x <= radius; ++x) {
          if (x * x + y * y <= radius * radius)
            plot(static_cast<int>(p.x) + x, static_cast<int>(p.z) + y, p.y, colour);
        }
      }
    }
  }

  int width_ = 0, height_ = 0;
  double scale_ = 1, relief_ = 1;
  Vector middle_;
  std::vector<Colour> pixels_;
  std::vector<double> heights_;
};

/// All the solid ground, unless nearly all its detail is in a small part, as a town on a plain.
Bounds area_of_interest(const Level& level) {
  const Mesh& mesh = level.mesh;
  std::vector<Position> places;
  for (const Triangle& triangle : mesh.triangles) {
    if (!mesh.materials[triangle.material].collides) continue;
    for (const std::uint32_t index : triangle.vertices) places.push_back(mesh.vertices[index]);
  }
  if (places.empty()) places = mesh.vertices;
  if (places.empty()) return {};
  Bounds whole = kNoBounds, busy;
  for (const Position place : places) grow(whole, place);
  for (const auto axis : {&Position::x, &Position::y, &Position::z}) {
    const auto ranked = [&](std::size_t rank) {
      const auto at = places.begin() + static_cast<std::ptrdiff_t>(rank);
      std::nth_element(places.begin(), at, places.end(),
                       [&](Position a, Position b) { return a.*axis < b.*axis; });
      return (*at).*axis;
    };
    const double low = ranked(places.size() / 100);
    const double high = ranked(places.size() - 1 - places.size() / 100);
    busy.min.*axis = low - (high - low) / 4;
    busy.max.*axis = high + (high - low) / 4;
  }
  Bounds area = 3 * length(size_of(busy)) < length(size_of(whole)) ? busy : whole;
  if (!level.spawns.empty()) grow(area, level.spawns[0].position);
  return area;
}

void draw_ground(const Level& level, MapCanvas& canvas) {
  const Mesh& mesh = level.mesh;
  const FaceColours colours(level);
  for (const Triangle& triangle : mesh.triangles) {
    const auto [a, b, c] = triangle.vertices;
    const double light = mesh.materials[triangle.material].collides ? 1 : 0.6;
    const Colour colour = tinted(colours.of(triangle), {255, 255, 255}, light);
    canvas.fill({mesh.vertices[a], mesh.vertices[b], mesh.vertices[c]}, colour);
  }
}

void draw_props(const Level& level, MapCanvas& canvas) {
  for (const LevelProp& prop : level.props) {
    for (const Shape& shape : prop.def.shapes) {
      const ShapeMesh mesh = shape_mesh(shape);
      const auto corner = [&](std::uint32_t i) {
        return prop.def.pose.position + rotate(prop.def.pose.rotation, mesh.vertices[i]);
      };
      for (const auto& [a, b, c] : mesh.triangles)
        canvas.fill({corner(a), corner(b), corner(c)}, prop.colour);
    }
  }
}

void draw_course(const Level& level, MapCanvas& canvas) {
  constexpr std::size_t kGridShown = 40;  // A whole grid would hide the road.
  const std::vector<RoutePoint>& points = level.route.points;
  for (std::size_t i = 1; i < points.size() + (level.route.closed ? 1 : 0); i += 2)
    canvas.mark(points[i - 1].position, points[i % points.size()].position, kRouteLine,
                level.checkpoints.empty() ? 1 : 0);
  if (level.checkpoints.empty() && points.size() > 1) {
    // The start line, with a stroke that points the way.
    const Vec3 ahead = normalised(points[1].position - points[0].position);
    const Vec3 left{ahead.z, 0, -ahead.x};
    const Position start = points[0].position;
    canvas.mark(start + left * points[0].left, start - left * points[0].right, kGateLine, 1);
    canvas.mark(start, start + ahead * 10, kGateLine, 1);
  }
  for (const Checkpoint& gate : level.checkpoints) {
    const Vec3 half = heading_direction(gate.heading + kPi / 2) * (gate.width / 2);
    canvas.mark(gate.position - half, gate.position + half, kGateLine, 1);
  }
  const int radius = std::clamp(static_cast<int>(0.5 / canvas.metres_per_pixel()), 1, 6);
  const std::size_t shown = std::min(level.spawns.size(), points.empty() ? kMaxSpawns : kGridShown);
  for (std::size_t i = shown; i-- > 0;) {
    const Spawn& spawn = level.spawns[i];
    const Vec3 half = heading_direction(spawn.heading) * 1.6F;
    canvas.mark(spawn.position - half, spawn.position + half, i == 0 ? kPoleMark : kSpawnMark,
                radius);
    canvas.mark(spawn.position + half, spawn.position + half, kWallLine, radius - 1);
  }
}

}  // namespace

std::string preview_png(const Level& level) {
  MapCanvas canvas(area_of_interest(level));
  draw_ground(level, canvas);
  draw_props(level, canvas);
  draw_course(level, canvas);
  return canvas.png();
}

}  // namespace pileup::import
