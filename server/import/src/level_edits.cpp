#include "pileup/import/level_edits.h"

#include <algorithm>

#include "circuit/circuit.h"
#include "circuit/tracing.h"

namespace pileup::import {
namespace {

struct SimpleProp {
  std::string_view name;
  double middle;  ///< How high its position is when it stands on the ground.
  std::string_view keys;
};

constexpr SimpleProp kSimpleProps[] = {
    {"box", 0.5, "box = [1, 1, 1]\nmass = 20"},
    {"ball", 0.75, "sphere = 0.75\nmass = 15\nrestitution = 0.6\ndamping = 0.2"},
    {"cone", 0,
     "hull = [[-0.2, 0, -0.2], [0.2, 0, -0.2], [0.2, 0, 0.2], [-0.2, 0, 0.2], [0, 0.7, 0]]\nmass = "
     "3\ncolour = \"#fa7814\""},
    {"barrier", 0.5, "box = [4, 1, 0.5]\nfixed = true"}};

std::string toml_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    const auto code = static_cast<unsigned char>(c);
    quoted += code < 0x20 || code == 0x7F || c == '"' || c == '\\' ? fmt::format("\\u{:04X}", code)
                                                                   : std::string(1, c);
  }
  return quoted + '"';
}

std::string toml_position(Position p) {
  return fmt::format("[{:.3f}, {:.3f}, {:.3f}]", p.x, p.y, p.z);
}

}  // namespace

LevelEdits::LevelEdits(const std::string& base, const LoadOptions& options) {
  const std::string extension = extension_of(base);
  const bool built_in = std::ranges::count(built_in_levels(), base) > 0;
  const std::string name =
      toml_string(built_in ? base : std::filesystem::absolute(base).lexically_normal().string());
  const char* const up = options.up == UpAxis::kZ ? "z" : "y";
  if (built_in || extension == ".toml") {
    options_ = {options.scale, options.up};
    base_ = fmt::format("base = {}\n", name);
    if (options.scale != 1) base_ += fmt::format("# It was made with --scale {}.\n", options.scale);
    if (options.up) base_ += fmt::format("# It was made with --up {}.\n", up);
    return;
  }
  const bool circuit = std::ranges::count(circuit_extensions(), extension) > 0;
  base_ = fmt::format("\n[[ground]]\n{} = {}\n", circuit ? "circuit" : "mesh", name);
  if (options.scale != 1) base_ += fmt::format("scale = {}\n", options.scale);
  if (options.up) base_ += fmt::format("up = \"{}\"\n", up);
}

std::vector<std::string> LevelEdits::placeable() {
  std::vector<std::string> names;
  for (const SimpleProp& prop : kSimpleProps) names.emplace_back(prop.name);
  for (const std::string& group : built_in_names("groups")) names.push_back(group);
  return names;
}

void LevelEdits::check_count() const {
  if (additions_.size() + removals_.size() >= kMaxLevelEdits)
    refuse("That would pass the limit of {} changes; save, and go on from there.", kMaxLevelEdits);
}

void LevelEdits::place(const std::string& what, const Spawn& spot) {
  constexpr double kClearOfTheGround = 0.02;
  const std::vector<std::string> names = placeable();
  if (std::ranges::count(names, what) == 0)
    refuse("There is no {} to place{}", in_quotes(what), did_you_mean(what, names));
  check_count();
  const auto* prop = std::ranges::find(kSimpleProps, what, &SimpleProp::name);
  Addition added{spot.position, prop == std::end(kSimpleProps)};
  if (!added.group) added.position.y += prop->middle + kClearOfTheGround;
  added.table = added.group ? fmt::format("[[place]]\ngroup = {}", toml_string(what))
                            : fmt::format("[[prop]]\n{}", prop->keys);
  added.table += fmt::format("\nposition = {}\nheading = {:.4f}\n", toml_position(added.position),
                             spot.heading);
  additions_.push_back(std::move(added));
}

bool LevelEdits::take_back(Position position, bool group) {
  const auto found = std::ranges::find_if(additions_, [&](const Addition& added) {
    return added.group == group && distance(added.position, position) < 0.01;
  });
  if (found == additions_.end()) return false;
  additions_.erase(found);
  return true;
}

void LevelEdits::remove(const PropDef& prop) {
  if (take_back(prop.pose.position, false)) return;
  check_count();
  removals_.push_back(prop.name.empty() ? "position = " + toml_position(prop.pose.position)
                                        : "name = " + toml_string(prop.name));
}

void LevelEdits::remove(const PlacedGroup& group) {
  if (take_back(group.position, true)) return;
  check_count();
  removals_.push_back("name = " + toml_string(group.name));
}

void LevelEdits::set_route(const Route& route) {
  route_ = fmt::format("\n[route]\nclosed = {}\nwidth = {}\npoints = [\n", route.closed,
                       route.points[0].left + route.points[0].right);
  for (const RoutePoint& point : route.points)
    route_ += "  " + toml_position(point.position) + ",\n";
  route_ += "]\n";
}

std::string LevelEdits::file_text(const std::string& level_name) const {
  std::string text = fmt::format("format = 1\nname = {}\n{}", toml_string(level_name), base_);
  for (const std::string& removal : removals_) text += "\n[[remove]]\n" + removal + '\n';
  for (const Addition& added : additions_) text += '\n' + added.table;
  return text + route_;
}

void RouteRecorder::add(Position place, bool reset) {
  constexpr double kSpacing = 3, kNearTheStart = 15;
  constexpr std::size_t kFewestInALap = 12, kMostDropped = 100;
  if (lapped_ || places_.size() >= kMaxRoutePoints) return;
  if (reset && !places_.empty()) {
    const auto recent =
        places_.end() - static_cast<std::ptrdiff_t>(std::min(places_.size(), kMostDropped));
    places_.erase(std::ranges::min_element(recent, places_.end(), {},
                                           [&](Position p) { return distance(p, place); }),
                  places_.end());
  }
  if (!places_.empty() && distance(places_.back(), place) < kSpacing) return;
  if (places_.size() >= kFewestInALap) {
    // It has lapped once it crosses the line through its start, near there and the same way.
    const Vec3 ahead = normalised(places_[2] - places_[0]), offset = place - places_[0];
    lapped_ = dot(places_.back() - places_[0], ahead) < 0 && dot(offset, ahead) >= 0 &&
              length(offset - ahead * dot(offset, ahead)) < kNearTheStart &&
              std::abs(offset.y) < 3 + length(offset) / 3;
  }
  if (!lapped_) places_.push_back(place);
}

Route RouteRecorder::route() const {
  constexpr double kShortest = 30;
  Polyline line;
  for (const Position place : places_) line.push_back({to_vector(place)});
  drop_tangles(line, 12);
  if (length_of(line, false) < kShortest) refuse("A route needs {:g} m or more.", kShortest);
  // The car comes round beside where it began, so its last few metres make way for a gentle join.
  const Vector ahead = unit(step_from_above(line[0], line[1]));
  for (int dropped = 0; lapped_ && dropped < 8 && line.size() > 6 &&
                        dot(unit(step_from_above(line.back(), line[0])), ahead) < 0.9;
       ++dropped)
    line.pop_back();
  Route route{.closed = lapped_};
  for (const CentrePoint& point : line)
    route.points.push_back({to_position(point.position), width_ / 2, width_ / 2});
  return route;
}

}  // namespace pileup::import
