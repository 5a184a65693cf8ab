#include "damage/press.h"

namespace pileup::damage {
namespace {

/// A flat wall crushes the front to its deepest with this change of speed, past the toughness.
constexpr float kFullCrushSpeed = 60;
/// A face takes part in a blow whose normal is within this cosine of its own.
constexpr float kLeastFacing = 0.35F;
/// Places this near to what was hit, as a share of their room, are scratched.
constexpr float kScratchReach = 0.1F;
constexpr int kMostFacePlaces = 12;

struct FaceStrength {
  float softness, toughness;  ///< As multiples of the front's.
  float slope;                ///< A place drags its neighbours to within this depth for each metre.
};
/// Indexed by Face.
constexpr std::array<FaceStrength, 6> kFaceStrengths{{{1, 1, 1.2F},
                                                      {1.4F, 1, 0.9F},
                                                      {2, 0.85F, 0.4F},
                                                      {2, 0.85F, 0.4F},
                                                      {4, 0.4F, 0.12F},
                                                      {1, 1, 0.2F}}};

/// A blow on one face.
class FacePress {
 public:
  FacePress(std::size_t face, const CrushLimits& limits, const Blow& blow)
      : face_(kCrushFaces[face]),
        slope_(kFaceStrengths[face].slope),
        // The floor has no room, but keeps count of the harm to each wheel.
        room_(limits.depth.*face_.axis * (face_.room > 0 ? face_.room : 1)),
        blow_(blow),
        spot_(car::clamped(blow.hull.axes.to_own(blow.spot - blow.hull.middle),
                           blow.hull.half * 0.97F)) {
    spot_.*face_.axis = face_.outward * blow.hull.half.*face_.axis;
    for (int i = 0; i < face_.count(); ++i) gaps_[i] = slope_ * length(place(i) - spot_);
  }

  /// Finds how far each place is from what was hit, beyond the spot that touched.
  void feel_for(const Feeler& feel) {
    std::array<std::optional<float>, kMostFacePlaces> runs;
    float nearest = 1e9F;
    for (int i = 0; i < face_.count(); ++i) {
      runs[i] = run_from(place(i), feel);
      nearest = std::min(nearest, runs[i].value_or(nearest));
    }
    const float touching = run_from(spot_, feel).value_or(nearest);
    for (int i = 0; i < face_.count(); ++i) {
      for (int j = 0; j < face_.count(); ++j) {
        if (!runs[j]) continue;
        gaps_[i] = std::min(gaps_[i], *runs[j] - touching + slope_ * length(place(i) - place(j)));
      }
    }
  }

  void scratch(Crush& crush) const {
    const float reach = nearest_gap() + kScratchReach * room_;
    for (int i = 0; i < face_.count(); ++i) {
      std::uint8_t& depth = crush.depths[face_.first + i];
      if (gaps_[i] <= reach && depth == 0) depth = 1;
    }
  }

  /// Goes in until the face's mean harm has risen by `harm`.
  void crush_by(float harm, Crush& crush) const {
    const float wanted = harm_if(nearest_gap(), crush) + harm * static_cast<float>(face_.count());
    float low = nearest_gap(), high = std::ranges::max(gaps()) + room_;
    for (int step = 0; step < 14; ++step) {
      const float middle = (low + high) / 2;
      (harm_if(middle, crush) < wanted ? low : high) = middle;
    }
    for (int i = 0; i < face_.count(); ++i) {
      const float share = share_if(high, i, crush);
      if (share > 0) crush.depths[face_.first + i] = static_cast<std::uint8_t>(1.5F + share * 254);
    }
  }

 private:
  std::span<const float> gaps() const { return std::span(gaps_).first(face_.count()); }
  float nearest_gap() const { return std::ranges::min(gaps()); }

  /// From the hull's middle, in its frame. On a face of one row, at the height of the spot.
  Vec3 place(int index) const {
    Vec3 at = car::scaled(face_.place(index) * 2 - Vec3{1, 1, 1}, blow_.hull.half * 0.97F);
    at.*face_.axis = spot_.*face_.axis;
    if (face_.rows == 1) at.*face_.along = spot_.*face_.along;
    return at;
  }

  /// Rays start in the middle of the car, which is clear of everything.
  std::optional<float> run_from(Vec3 at, const Feeler& feel) const {
    const car::OrientedBox& hull = blow_.hull;
    Vec3 out;
    out.*face_.axis = face_.outward;
    at.*face_.axis = 0;
    const auto hit = feel(hull.middle + hull.axes.to_world(at), hull.axes.to_world(out),
                          hull.half.*face_.axis + 2 * room_);
    // The road ahead of a car that dips its nose is not what it hit.
    if (!hit || dot(hit->normal, blow_.normal) < 0.5F) return std::nullopt;
    return hit->distance;
  }

  float share_if(float travel, int index, const Crush& crush) const {
    return std::clamp((travel - gaps_[index]) / room_,
                      depth_share(crush.depths[face_.first + index]), 1.0F);
  }
  float harm_if(float travel, const Crush& crush) const {
    float sum = 0;
    for (int i = 0; i < face_.count(); ++i) sum += harm_of(share_if(travel, i, crush));
    return sum;
  }

  const CrushFace& face_;
  float slope_, room_;
  const Blow& blow_;
  Vec3 spot_;
  std::array<float, kMostFacePlaces> gaps_{};
};

}  // namespace

bool press(Crush& crush, const CrushLimits& limits, const Blow& blow, const Feeler& feel) {
  const Vec3 normal = blow.hull.axes.to_own(blow.normal);
  bool crushed = false;
  for (std::size_t index = 0; index < kCrushFaces.size(); ++index) {
    const CrushFace& face = kCrushFaces[index];
    const FaceStrength& strength = kFaceStrengths[index];
    const float facing = -face.outward * (normal.*face.axis);
    if (facing < kLeastFacing) continue;
    const float excess =
        blow.speed - std::max(blow.toughness * strength.toughness - blow.spent, 0.0F);
    if (excess <= 0 && face.room == 0) continue;
    FacePress pressing(index, limits, blow);
    if (excess > 0) {
      if (face.room > 0) pressing.feel_for(feel);
      pressing.crush_by(excess * facing * facing * strength.softness * blow.scale / kFullCrushSpeed,
                        crush);
      crushed = true;
    }
    pressing.scratch(crush);
  }
  if (crushed && limits.breaks) loosen_parts(crush);
  return crushed;
}

}  // namespace pileup::damage
