// The layout of a Crush, and all that follows from one. Not part of the kit.
//
// Places are in the car's cage: the unit cube whose corners are its eight points, with x from right
// to left, y from bottom to top and z from rear to front.
#pragma once

#include <algorithm>

#include "pileup/physics/damage.h"

namespace pileup {

enum class Face : std::uint8_t { kFront, kRear, kLeft, kRight, kRoof, kFloor };

/// The places of one face: a grid that reaches its edges.
struct CrushFace {
  int first, columns, rows;
  float Vec3::*across, Vec3::*along;  ///< The ways that columns and rows count.
  float Vec3::*axis;
  float outward;  ///< 1 or -1 along `axis`.
  float room;     ///< The share of CrushLimits::depth that it can be pushed in.

  constexpr int count() const { return columns * rows; }
  /// A face of one row has its places at half height.
  constexpr Vec3 place(int index) const {
    Vec3 at{0.5F, 0.5F, 0.5F};
    const int column = index % columns, row = index / columns;
    at.*axis = outward > 0 ? 1 : 0;
    at.*across = static_cast<float>(column) / static_cast<float>(columns - 1);
    if (rows > 1) at.*along = static_cast<float>(row) / static_cast<float>(rows - 1);
    return at;
  }
};

/// Indexed by Face. The wire and car.glsl go by this order.
inline constexpr std::array<CrushFace, 6> kCrushFaces{{
    {0, 7, 1, &Vec3::x, &Vec3::y, &Vec3::z, 1, 1},
    {7, 7, 1, &Vec3::x, &Vec3::y, &Vec3::z, -1, 0.6F},
    {14, 9, 1, &Vec3::z, &Vec3::y, &Vec3::x, 1, 1},
    {23, 9, 1, &Vec3::z, &Vec3::y, &Vec3::x, -1, 1},
    {32, 3, 4, &Vec3::x, &Vec3::z, &Vec3::y, 1, 1},
    {44, 2, 2, &Vec3::x, &Vec3::z, &Vec3::y, -1, 0},
}};
constexpr const CrushFace& crush_face(Face face) {
  return kCrushFaces[static_cast<std::size_t>(face)];
}

/// Of a place's room, from 0 to 1.
constexpr float depth_share(std::uint8_t depth) {
  return static_cast<float>(std::max(depth - 1, 0)) / 254;
}

/// What it took to crush a place so far, from 0 to 1. Metal stiffens as it folds.
constexpr float harm_of(float share) { return share / (2 - share); }
constexpr float share_for(float harm) { return 2 * harm / (1 + harm); }

/// How far a spec's hull yields along each of its own axes, in metres.
struct CrushLimits {
  explicit CrushLimits(const CarSpec& spec);

  Vec3 depth;  ///< Of a place, if the spec breaks.
  Vec3 dent;   ///< Of a point; zero if the spec does not dent.
  bool breaks;
  bool operator==(const CrushLimits&) const = default;
};

/// The mean over a face.
float face_harm(const Crush& crush, Face face);
/// From 0 to 1.
float damage_of(const Crush& crush);
/// The four wheels.
inline constexpr PartSet kWheelParts = 15;
/// Whether crashes take parts off such a car and change how it drives.
inline bool can_break(const CarSpec& spec) { return spec.breaks && spec.dents; }
/// From 0 for a sound engine to 1.
float engine_harm(const Crush& crush);
/// From 0 for a true wheel to 1, at which it comes off.
float wheel_bend(const Crush& crush, int wheel);

/// The nearest dents that can be had: inward, within the limits, and with the wheels level.
CarPoints bounded_dents(const CrushLimits& limits, const CarPoints& dents);
CarPoints dents_of(const CrushLimits& limits, const Crush& crush);
/// A crush that would leave about these dents.
Crush crush_for(const CrushLimits& limits, const CarPoints& dents);
/// One that is as harmful all over, and makes this damage.
Crush even_crush(float damage);

/// Marks the parts that this crush leaves hanging or lost. None comes back.
void loosen_parts(Crush& crush);

}  // namespace pileup
