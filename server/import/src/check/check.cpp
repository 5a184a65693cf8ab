#include "pileup/import/check.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "check/drive_check.h"
#include "check/preview.h"
#include "pileup/base/files.h"
#include "pileup/physics/detail/car_parts.h"

namespace pileup::import {
namespace {

std::vector<std::string_view> parts_in(const Model& model) {
  std::vector<std::string_view> names;
  for (int index = 0; index < kCarParts; ++index) {
    const auto part = static_cast<CarPart>(index);
    if (std::ranges::count(model.roles, part, &ModelRole::part) != 0)
      names.push_back(part_name(part));
  }
  return names;
}

bool has_paint(const Model& model) {
  return std::ranges::count(model.roles, Finish::kPaint, &ModelRole::finish) != 0;
}

/// What was found in a model, and what that makes of the specs that have it.
std::vector<std::string> describe(const Model& model, const Level& level) {
  std::vector<std::string> lines{fmt::format("{}: {} triangles, {} paint material", model.name,
                                             model.mesh.triangles.size(),
                                             has_paint(model) ? "a" : "no")};
  for (const CarSpec& spec : level.specs) {
    if (spec.model != model.name) continue;
    const std::vector<std::string_view> parts = parts_in(model);
    if (lines.size() == 1) {
      lines.push_back(parts.empty() ? "no node is named as a wheel or a part"
                                    : fmt::format("found {}", fmt::join(parts, ", ")));
    }
    const Vec3 size = cage_size(spec);
    lines.push_back(fmt::format("spec {}: size [{:.2f}, {:.2f}, {:.2f}], wheel_radius {:.2f}",
                                spec.name, size.x, size.y, size.z, spec.wheel_radius));
  }
  return lines;
}

std::string check_as_json(const Level& level, const LevelReport& report) {
  // Adding zero turns -0 into 0.
  const auto point = [](Position p) { return std::array{p.x + 0.0, p.y + 0.0, p.z + 0.0}; };
  nlohmann::json result;
  result["name"] = level.name;
  result["triangles"] = report.triangles;
  result["bounds"] = std::array{point(report.bounds.min), point(report.bounds.max)};
  result["triangles_sent"] = level.mesh.triangles.size();
  result["materials"] = level.mesh.materials.size();
  result["textures"] = level.textures.size();
  result["props"] = level.props.size();
  result["joints"] = level.joints.size();
  result["triggers"] = level.triggers.size();
  result["cars"] = level.cars.size();
  result["spawns"] = level.spawns.size();
  result["checkpoints"] = level.checkpoints.size();
  result["models"] = nlohmann::json::array();
  for (const Model& model : level.models) {
    result["models"].push_back({{"name", model.name},
                                {"triangles", model.mesh.triangles.size()},
                                {"paint", has_paint(model)},
                                {"parts", parts_in(model)}});
  }
  result["warnings"] = report.warnings;
  if (report.lap_length_m) {
    result["lap_length_m"] = *report.lap_length_m;
    result["closed"] = level.route.closed;
    result["route_found"] = level.route.races_only;
  }
  return result.dump() + '\n';
}

std::string check_as_text(const Level& level, const LevelReport& report) {
  std::string text = level.name + '\n';
  const auto row = [&](std::string_view label, const std::string& value) {
    text += fmt::format("  {:<11}{}\n", label, value);
  };
  const auto point = [](Position p) {
    return fmt::format("({:.2f}, {:.2f}, {:.2f})", p.x + 0.0, p.y + 0.0, p.z + 0.0);
  };
  const Vec3 size = report.bounds.max - report.bounds.min;
  row("triangles",
      fmt::format("{} as read, {} sent to clients", report.triangles, level.mesh.triangles.size()));
  row("bounds", fmt::format("{} to {}", point(report.bounds.min), point(report.bounds.max)));
  row("size", fmt::format("{:.1f} by {:.1f} m, and {:.1f} m tall", size.x, size.z, size.y));
  row("materials",
      fmt::format("{}, with {} texture(s)", level.mesh.materials.size(), level.textures.size()));
  if (level.route.races_only) {
    row(level.route.closed ? "lap" : "stage",
        fmt::format("{:.1f} m, found on its road; --mode race uses it", *report.lap_length_m));
  } else if (report.lap_length_m) {
    row(level.route.closed ? "lap" : "stage",
        fmt::format("{:.1f} m, with {} checkpoints", *report.lap_length_m,
                    level.checkpoints.size()));
  }
  row("spawns", std::to_string(level.spawns.size()));
  row("props", std::to_string(level.props.size()));
  row("joints", std::to_string(level.joints.size()));
  if (!level.triggers.empty()) row("triggers", std::to_string(level.triggers.size()));
  if (!level.cars.empty()) row("cars", std::to_string(level.cars.size()));
  for (const Model& model : level.models) {
    std::string_view label = "model";
    for (const std::string& line : describe(model, level)) row(std::exchange(label, ""), line);
  }
  for (const std::string& warning : report.warnings) text += "warning: " + warning + '\n';
  return report.warnings.empty() ? text + "Nothing looks wrong.\n" : text;
}

}  // namespace

std::string check_level(const CheckOptions& options) {
  LoadedLevel loaded = load_level(options.level, options.load);
  for (std::string& warning : drive_warnings(loaded))
    loaded.report.warnings.push_back(std::move(warning));
  if (options.also) options.also(loaded);
  if (!options.preview.empty()) write_file(options.preview, preview_png(loaded.level));
  return options.json ? check_as_json(loaded.level, loaded.report)
                      : check_as_text(loaded.level, loaded.report);
}

}  // namespace pileup::import
