#include "sim/plot.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "pileup/base/text.h"
#include "sim/trace.h"

namespace pileup::game {
namespace {

constexpr std::uint64_t kMaxSamples = 2000;
constexpr std::size_t kMaxDrawnTriangles = 60'000;
constexpr std::size_t kMaxDrawnProps = 5000;
constexpr std::array kInks{"#d62728", "#1f77b4", "#2ca02c", "#ff7f0e", "#9467bd", "#17becf",
                           "#e377c2", "#8c564b", "#bcbd22", "#222222", "#393b79", "#ad494a"};

// The page, in pixels.
constexpr double kPanelLeft = 60, kPanelWidth = 780;
constexpr double kMapTop = 45, kMapHeight = 560;
constexpr double kChartTop = 650, kChartHeight = 230;

std::string xml_text(std::string_view text) {
  std::string escaped;
  for (const char c : plain_text(text, 80)) {
    escaped += c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '&' ? "&amp;" : std::string(1, c);
  }
  return escaped;
}

std::string svg_label(double x, double y, std::string_view text, std::string_view style = "") {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' {}>{}</text>\n", x, y, style, xml_text(text));
}

std::string svg_line(std::string_view path, std::string_view ink, double width = 1.5) {
  return fmt::format("<path d='{}' fill='none' stroke='{}' stroke-width='{}'/>\n", path, ink,
                     width);
}

/// 1, 2 or 5 times a power of ten, that cuts `span` into a handful of parts.
double round_step(double span) {
  for (double power = 0.001;; power *= 10) {
    for (const double step : {power, 2 * power, 5 * power}) {
      if (span / step <= 8) return step;
    }
  }
}

/// From above, with +X to the right and so +Z down the page.
struct MapView {
  explicit MapView(const Bounds& box)
      : middle(lerp(box.min, box.max, 0.5)),
        scale(std::min(kPanelWidth / (box.max.x - box.min.x),
                       kMapHeight / (box.max.z - box.min.z))) {}

  double x(Position p) const { return kPanelLeft + kPanelWidth / 2 + (p.x - middle.x) * scale; }
  double y(Position p) const { return kMapTop + kMapHeight / 2 + (p.z - middle.z) * scale; }
  std::string to(char verb, Position p) const {
    return fmt::format("{}{:.1f} {:.1f}", verb, x(p), y(p));
  }

  Position middle;
  double scale;  ///< Pixels to a metre.
};

std::string ground_shapes(const Mesh& mesh, const MapView& view) {
  // Of a very large mesh, the triangles that show most.
  std::vector<std::pair<float, const Triangle*>> shown;
  for (const Triangle& triangle : mesh.triangles) {
    const auto [a, b, c] = triangle.vertices;
    const Vec3 ab = mesh.vertices[b] - mesh.vertices[a], ac = mesh.vertices[c] - mesh.vertices[a];
    if (mesh.materials[triangle.material].collides) {
      shown.emplace_back(-length_squared(cross(ab, ac)), &triangle);
    }
  }
  std::ranges::sort(shown);
  shown.resize(std::min(shown.size(), kMaxDrawnTriangles));

  std::vector<std::string> floors(mesh.materials.size());
  std::string walls;
  for (const auto& [size, triangle] : shown) {
    Position a = mesh.vertices[triangle->vertices[0]], b = mesh.vertices[triangle->vertices[1]];
    const Position c = mesh.vertices[triangle->vertices[2]];
    const float up = normalised(cross(b - a, c - a)).y;
    if (up < 0) std::swap(a, b);  // One winding, or overlaps would cancel out.
    (std::abs(up) < 0.5F ? walls : floors[triangle->material]) +=
        view.to('M', a) + view.to('L', b) + view.to('L', c) + 'Z';
  }
  std::string svg;
  for (std::size_t i = 0; i < floors.size(); ++i) {
    const Colour c = mesh.materials[i].colour;
    if (floors[i].empty()) continue;
    svg += fmt::format("<path d='{}' fill='rgb({},{},{})' opacity='0.35'/>\n", floors[i], c.r, c.g,
                       c.b);
  }
  return svg + svg_line(walls, "#999", 0.5);
}

}  // namespace

Plot::Plot(const Game& game, std::uint64_t ticks)
    : game_(game), ticks_(ticks), every_(ticks / kMaxSamples + 1) {
  for (const CarId car : game.world().cars().all()) {
    if (paths_.size() < kInks.size()) paths_.push_back({car_name(game, car), game.owner(car), car});
  }
}

void Plot::sample() {
  new_world_ |= game_.events().new_world && game_.tick() > 1;
  if (game_.tick() % every_ != 0 && game_.tick() != ticks_) return;
  const Cars& cars = game_.world().cars();
  const double seconds = static_cast<double>(game_.tick()) / game_.world().tick_rate();
  for (CarPath& followed : paths_) {
    const CarId car = followed.player ? game_.car(followed.player) : followed.car;
    if (!cars.contains(car)) continue;
    const CarMotion motion = cars.motion(car);
    const bool reset = std::exchange(followed.resets, cars.resets(car)) != cars.resets(car);
    followed.samples.push_back({motion.position, length(motion.velocity), seconds,
                                reset || new_world_ || followed.samples.empty()});
  }
  new_world_ = false;
}

Bounds Plot::map_bounds() const {
  std::optional<Bounds> box;
  const auto include = [&](Position p) {
    if (!box) box = {p, p};
    box->min = {std::min(box->min.x, p.x), 0, std::min(box->min.z, p.z)};
    box->max = {std::max(box->max.x, p.x), 0, std::max(box->max.z, p.z)};
  };
  for (const CarPath& followed : paths_) {
    for (const PathPoint& sample : followed.samples) include(sample.position);
  }
  for (const RoutePoint& point : game_.level().route.points) include(point.position);
  if (!box) box = game_.world().ground().bounds();
  const Vec3 margin = (box->max - box->min) * 0.05F + Vec3{10, 0, 10};
  return {box->min - margin, box->max + margin};
}

std::string Plot::map_panel() const {
  const MapView view(map_bounds());
  std::string svg = fmt::format(
      "<clipPath id='map'><rect x='{}' y='{}' width='{}' height='{}'/></clipPath>\n"
      "<g clip-path='url(#map)'>\n",
      kPanelLeft, kMapTop, kPanelWidth, kMapHeight);
  const Level& level = game_.level();
  svg += ground_shapes(level.mesh, view);
  for (std::size_t i = 0; i < std::min(level.props.size(), kMaxDrawnProps); ++i) {
    const Position p = level.props[i].def.pose.position;
    svg +=
        fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='2' fill='#666'/>\n", view.x(p), view.y(p));
  }
  for (std::size_t i = 0; i < paths_.size(); ++i) {
    std::string path;
    for (const PathPoint& s : paths_[i].samples) path += view.to(s.jumped ? 'M' : 'L', s.position);
    svg += svg_line(path, kInks[i]);
  }
  svg += "</g>\n";

  const double bar = round_step(kPanelWidth / view.scale), foot = kMapTop + kMapHeight + 14;
  svg += svg_line(fmt::format("M{} {}h{:.1f}", kPanelLeft, foot, bar * view.scale), "#222", 2);
  return svg + svg_label(kPanelLeft + bar * view.scale + 8, foot + 4,
                         fmt::format("{:g} m; +X is to the right and +Z is down", bar));
}

std::string Plot::speed_panel() const {
  const double duration = std::max(static_cast<double>(ticks_), 1.0) / game_.world().tick_rate();
  double top = 1;
  for (const CarPath& followed : paths_) {
    for (const PathPoint& sample : followed.samples) top = std::max(top, sample.speed * 1.05);
  }
  const auto x = [&](double seconds) { return kPanelLeft + kPanelWidth * seconds / duration; };
  const auto y = [&](double speed) { return kChartTop + kChartHeight * (1 - speed / top); };

  std::string svg = svg_label(kPanelLeft - 45, kChartTop - 8, "speed, m/s") +
                    svg_label(x(duration) + 20, y(0) + 18, "time, s");
  for (int i = 0; i * round_step(top) <= top; ++i) {
    const double speed = i * round_step(top);
    svg += svg_line(fmt::format("M{} {:.1f}h{}", kPanelLeft, y(speed), kPanelWidth), "#ddd", 1);
    svg += svg_label(kPanelLeft - 6, y(speed) + 4, fmt::format("{:g}", speed), "text-anchor='end'");
  }
  for (int i = 0; i * round_step(duration) <= duration; ++i) {
    const double at = i * round_step(duration);
    svg += svg_line(fmt::format("M{:.1f} {}v{}", x(at), kChartTop, kChartHeight), "#ddd", 1);
    svg += svg_label(x(at), y(0) + 18, fmt::format("{:g}", at), "text-anchor='middle'");
  }
  for (std::size_t i = 0; i < paths_.size(); ++i) {
    std::string path;
    for (const PathPoint& s : paths_[i].samples) {
      path += fmt::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : 'L', x(s.seconds), y(s.speed));
    }
    svg += svg_line(path, kInks[i]);
  }
  return svg;
}

std::string Plot::svg() const {
  std::string svg =
      "<svg xmlns='http://www.w3.org/2000/svg' width='1000' height='920' viewBox='0 0 1000 920' "
      "font-family='sans-serif' font-size='13' stroke-linejoin='round'>\n"
      "<rect width='1000' height='920' fill='white'/>\n";
  svg += svg_label(kPanelLeft, 28, game_.level().name, "font-size='18'");
  svg += map_panel() + speed_panel();
  for (std::size_t i = 0; i < paths_.size(); ++i) {
    svg += svg_label(kPanelLeft + kPanelWidth + 20, kMapTop + 15 + 20 * static_cast<double>(i),
                     paths_[i].name, fmt::format("fill='{}'", kInks[i]));
  }
  return svg + "</svg>\n";
}

}  // namespace pileup::game
