#include "circuit/cones.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "circuit/columns.h"
#include "circuit/traced_road.h"
#include "text_file.h"

namespace pileup::import {
namespace {

/// Cones that are nearer than this are one cone, seen twice.
constexpr double kConeRoom = 0.35;

std::optional<ConeType> cone_type(std::string_view tag) {
  const ColumnName words(tag);
  if (words.has({"blue"})) return ConeType::kBlue;
  if (words.has({"yellow"})) return ConeType::kYellow;
  if (words.has({"orange"}))
    return words.has({"big", "large"}) ? ConeType::kBigOrange : ConeType::kOrange;
  if (words.has({"unknown"})) return ConeType::kUnknown;
  return std::nullopt;
}

std::optional<std::size_t> tag_column(const CsvTable& table) {
  const std::size_t rows = std::min<std::size_t>(table.row_count(), 2 * kMaxCones);
  for (std::size_t column = 0; column < table.column_count(); ++column) {
    std::size_t tagged = 0;
    for (std::size_t row = 0; row < rows; ++row) {
      const std::optional<ConeType> type = cone_type(table.text(row, column));
      tagged += type && type != ConeType::kUnknown;
    }
    if (3 * tagged > rows) return column;
  }
  return std::nullopt;
}

/// The columns x and y or, with no such header, the first two that hold numbers.
std::pair<std::size_t, std::size_t> place_columns(const CsvTable& table) {
  for (const std::vector<std::string>& header : table.headings()) {
    const auto find = [&](std::string_view axis) {
      const auto names = [&](const std::string& text) { return ColumnName(text).is(axis); };
      return static_cast<std::size_t>(std::ranges::find_if(header, names) - header.begin());
    };
    if (std::max(find("x"), find("y")) >= std::min(header.size(), table.column_count())) continue;
    const std::size_t unnamed = unnamed_columns(table, header);
    return {find("x") + unnamed, find("y") + unnamed};
  }
  std::vector<std::size_t> numeric;
  for (std::size_t i = 0; i < table.column_count(); ++i) {
    if (table.is_numeric(i)) numeric.push_back(i);
  }
  if (numeric.size() < 2)
    refuse("{}: a map of cones needs the columns x and y beside their colours", table.file());
  return {numeric[0], numeric[1]};
}

/// A blue cone and the yellow one across the road from it.
struct ConeGate {
  std::size_t blue = 0, yellow = 0;
  bool operator==(const ConeGate&) const = default;
};

/// Walks along the triangles of the cones' Delaunay triangulation that have both colours. They
/// form a strip, which is the road, so the order of the file does not matter.
class ConeWalk {
 public:
  explicit ConeWalk(const ConeMap& map) {
    for (const TrafficCone& cone : map.cones) {
      if (cone.type == ConeType::kBlue || cone.type == ConeType::kYellow) cones_.push_back(cone);
    }
  }

  /// The two edges from the gate nearest to `start`, with blue first; or nothing.
  std::vector<Polyline> edges(Vector start, bool& closed) {
    const std::optional<ConeGate> first = first_gate(start);
    if (!first) return {};
    std::vector<ConeGate> gates = walk(*first, 1, closed);
    if (!closed) {
      const std::vector<ConeGate> behind = walk(*first, -1, closed);
      gates.insert(gates.begin(), behind.rbegin(), behind.rend() - 1);
    }
    std::vector<Polyline> lines(2);
    std::set<std::size_t> used;
    for (const ConeGate gate : gates) {
      if (used.insert(gate.blue).second) lines[0].push_back({cones_[gate.blue].position});
      if (used.insert(gate.yellow).second) lines[1].push_back({cones_[gate.yellow].position});
    }
    const bool whole = 10 * used.size() >= 8 * cones_.size() &&
                       std::min(lines[0].size(), lines[1].size()) >= (closed ? 3U : 2U);
    return whole ? lines : std::vector<Polyline>{};
  }

  double width() const { return width_; }

 private:
  std::optional<std::size_t> nearest(Vector place, ConeType type) const {
    std::optional<std::size_t> found;
    const auto gap = [&](std::size_t i) { return length(cones_[i].position - place); };
    for (std::size_t i = 0; i < cones_.size(); ++i) {
      if (cones_[i].type == type && (!found || gap(i) < gap(*found))) found = i;
    }
    return found;
  }

  /// Two cones that are each other's nearest of the other colour are joined in the triangulation.
  std::optional<ConeGate> first_gate(Vector start) {
    std::optional<ConeGate> best;
    std::vector<double> widths;
    const auto away = [&](ConeGate gate) {
      return length(lerp(cones_[gate.blue].position, cones_[gate.yellow].position, 0.5) - start);
    };
    for (std::size_t blue = 0; blue < cones_.size(); ++blue) {
      if (cones_[blue].type != ConeType::kBlue) continue;
      const auto yellow = nearest(cones_[blue].position, ConeType::kYellow);
      if (!yellow || nearest(cones_[*yellow].position, ConeType::kBlue) != blue) continue;
      widths.push_back(length(cones_[blue].position - cones_[*yellow].position));
      if (!best || away({blue, *yellow}) < away(*best)) best = {blue, *yellow};
    }
    if (best) width_ = median(widths);
    return best;
  }

  /// `way` is 1 to go with blue on the left, and -1 to go back.
  std::vector<ConeGate> walk(ConeGate first, double way, bool& closed) const {
    const double longest_gate = std::max(4 * width_, 15.0);
    std::vector<ConeGate> gates{first};
    closed = false;
    while (gates.size() <= 2 * cones_.size()) {
      ConeGate gate = gates.back();
      const Vector blue = cones_[gate.blue].position, yellow = cones_[gate.yellow].position;
      const Vector ahead = unit(left_of(yellow - blue)) * way;
      // The next triangle's third corner is the cone ahead that sees the gate at the widest angle.
      std::optional<std::size_t> next;
      double widest = 1;
      for (std::size_t i = 0; i < cones_.size(); ++i) {
        const Vector to_blue = blue - cones_[i].position, to_yellow = yellow - cones_[i].position;
        const double cosine = dot(unit(to_blue), unit(to_yellow));
        if (dot(to_blue, ahead) < -1e-3 && cosine < widest &&
            std::max(length(to_blue), length(to_yellow)) < longest_gate) {
          widest = cosine;
          next = i;
        }
      }
      if (!next) break;
      (cones_[*next].type == ConeType::kBlue ? gate.blue : gate.yellow) = *next;
      closed = gate == first;
      if (std::ranges::count(gates, gate) > 0) break;
      gates.push_back(gate);
    }
    return gates;
  }

  std::vector<TrafficCone> cones_;
  double width_ = 0;
};

/// To the sizes and masses of the competition's cones.
LevelProp cone_prop(ConeType type) {
  constexpr Colour kConeColours[] = {
      {36, 88, 220}, {250, 210, 30}, {250, 120, 20}, {250, 120, 20}, {200, 200, 200}};
  const bool big = type == ConeType::kBigOrange;
  const float foot = big ? 0.1425F : 0.114F, height = big ? 0.505F : 0.325F, tip = 0.02F;
  Shape shape{.type = ShapeType::kHull};
  for (const auto& [x, z] : {std::pair{1.0F, 1.0F}, {1, -1}, {-1, -1}, {-1, 1}}) {
    shape.hull.push_back({x * foot, 0, z * foot});
    shape.hull.push_back({x * tip, height, z * tip});
  }
  return {{.shapes = {shape}, .mass = big ? 1.05F : 0.45F},
          kConeColours[static_cast<std::size_t>(type)]};
}

}  // namespace

std::optional<ConeMap> read_cone_map(const CsvTable& table, double scale) {
  const std::optional<std::size_t> tags = tag_column(table);
  if (!tags) return std::nullopt;
  const auto [x, y] = place_columns(table);
  ConeMap map;
  std::vector<TrafficCone> listed;
  for (std::size_t row = 0; row < table.row_count(); ++row) {
    const Vector place = Vector{table.number(row, x, "x"), 0, -table.number(row, y, "y")} * scale;
    const std::string_view tag = table.text(row, *tags);
    if (const std::optional<ConeType> type = cone_type(tag)) {
      if (listed.size() == kMaxCones)
        refuse("{}:{}: over the limit of {} cones", table.file(), table.line(row), kMaxCones);
      listed.push_back({place, *type, table.line(row)});
    } else if (ColumnName(tag).has({"start", "car"})) {
      map.start = place;
    } else if (!ColumnName(tag).has({"midpoint", "centre", "center"})) {
      refuse("{}:{}: {} is not blue, yellow, orange, big_orange, unknown or car_start",
             table.file(), table.line(row), in_quotes(tag));
    }
  }
  std::ranges::sort(listed, {}, [](const TrafficCone& cone) {
    return std::tuple{cone.type, cone.position.x, cone.position.z};
  });
  Vector line;
  double big_cones = 0;
  for (const TrafficCone& cone : listed) {
    const auto crowds = [&](auto& other) {
      return length(other.position - cone.position) < kConeRoom;
    };
    if (std::ranges::any_of(map.cones, crowds)) continue;
    map.cones.push_back(cone);
    if (cone.type == ConeType::kBigOrange) line = line + cone.position, ++big_cones;
  }
  if (big_cones > 0) map.start = line * (1 / big_cones);
  return map;
}

std::optional<CentreLine> road_between_cones(const ConeMap& map, const CircuitSource& source) {
  ConeWalk walk(map);
  bool closed = false;
  const std::vector<Polyline> edges = walk.edges(map.start, closed);
  if (edges.empty()) return std::nullopt;
  CentreLine road = road_between(edges[0], edges[1], closed, walk.width(), source);
  const auto from_start = [&](const CentrePoint& p) { return length(p.position - map.start); };
  const auto line = std::ranges::min_element(road.points, {}, from_start);
  if (closed && from_start(*line) < road.width) std::ranges::rotate(road.points, line);
  return road;
}

void add_cones(const ConeMap& map, const Transform& placement, const std::string& file,
               Draft& draft) {
  const Quat rotation = rotation_facing(to_vec3(placement.z), to_vec3(placement.y));
  for (const TrafficCone& cone : map.cones) {
    LevelProp& prop = draft.level.props.emplace_back(cone_prop(cone.type));
    prop.def.pose = {placement(to_position(cone.position)), rotation};
    draft.prop_lines.push_back(fmt::format("{}:{}", file, cone.line));
  }
}

}  // namespace pileup::import
