#include "art/car_model.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

namespace pileup::viewer {
namespace {

struct Look {
  Colour colour;
  Finish finish = Finish::kPaint;
};

constexpr Look kPaint{};
constexpr Look kTrim{{34, 35, 38}, Finish::kMatte};
constexpr Look kRubber{{40, 40, 43}, Finish::kMatte};
constexpr Look kHollow{{12, 12, 13}, Finish::kMatte};
constexpr Look kPlate{{225, 222, 205}, Finish::kMatte};
constexpr Look kGlass{{16, 24, 32}, Finish::kGlass};
constexpr Look kAlloy{{190, 193, 200}, Finish::kMetal};
constexpr Look kEngine{{96, 98, 104}, Finish::kMatte};
constexpr Look kHeadlamp{{255, 246, 215}, Finish::kHeadlamp};
constexpr Look kTailLamp{{190, 22, 16}, Finish::kTailLamp};

/// A side view. Heights are shares of the whole car's; lengths run from 0 at the tail to 1.
struct Silhouette {
  float tail, waist, nose, roof;
  float cabin_rear, roof_rear, roof_front, cabin_front;
  float roof_width;  ///< As a share of the body's.
  int side_windows;
  float rear_pillar;  ///< The share of the cabin's side that has no glass.
};

const Silhouette& silhouette(BodyStyle style) {
  static constexpr std::array<Silhouette, 9> kByStyle{{
      {0.60F, 0.61F, 0.47F, 0.94F, 0.03F, 0.17F, 0.54F, 0.75F, 0.70F, 2, 0.16F},     // Hatchback
      {0.57F, 0.60F, 0.52F, 0.93F, 0.17F, 0.30F, 0.55F, 0.70F, 0.72F, 2, 0.14F},     // Saloon
      {0.64F, 0.62F, 0.38F, 0.94F, 0.12F, 0.36F, 0.53F, 0.75F, 0.60F, 1, 0.25F},     // Racer
      {0.48F, 0.57F, 0.44F, 0.98F, 0.06F, 0.26F, 0.58F, 0.78F, 0.66F, 2, 0.12F},     // Bubble
      {0.50F, 0.50F, 0.40F, 0.99F, 0.005F, 0.03F, 0.72F, 0.86F, 0.84F, 1, 0.68F},    // Van
      {0.63F, 0.64F, 0.60F, 0.97F, 0.38F, 0.41F, 0.63F, 0.74F, 0.76F, 1, 0.12F},     // Pickup
      {0.50F, 0.50F, 0.48F, 0.99F, 0.004F, 0.015F, 0.96F, 0.985F, 0.88F, 6, 0.04F},  // Bus
      {0.63F, 0.63F, 0.58F, 0.92F, 0.09F, 0.33F, 0.50F, 0.64F, 0.70F, 1, 0.3F},      // Coupe
      {0.55F, 0.55F, 0.50F, 0.97F, 0.02F, 0.08F, 0.62F, 0.76F, 0.80F, 2, 0.08F},     // City
  }};
  return kByStyle[static_cast<std::size_t>(style)];
}

BodyStyle style_of(Vec3 size, const CarSpec& spec) {
  const float tallness = size.y / size.z;
  if (size.z > 6.5F) return BodyStyle::kBus;
  if (size.y > 0.9F * size.x) return BodyStyle::kVan;
  if (spec.wheel_radius > 0.42F || spec.mass > 2200) return BodyStyle::kPickup;
  if (tallness > 0.375F) return BodyStyle::kBubble;
  if (tallness < 0.24F) return BodyStyle::kRacer;
  if (spec.drive == Drive::kRear) return BodyStyle::kCoupe;
  if (size.z < 3.6F) return BodyStyle::kCity;
  return tallness < 0.29F || !spec.dents ? BodyStyle::kSaloon : BodyStyle::kHatchback;
}

using BodyRow = std::vector<Vec3>;

/// Works in metres, from the ground under the car's middle. Builds the left half and mirrors it.
class CarBuilder {
 public:
  CarBuilder(const CarShape& shape, int detail)
      : shape_(shape),
        side_(silhouette(shape.style)),
        fine_(detail == 0),
        half_(shape.size.x / 2),
        height_(shape.size.y + shape.ride_height),
        unit_(std::min({shape.size.x / 1.8F, shape.size.z / 4, height_ / 1.3F})),
        floor_(shape.wheel_radius * (shape.style == BodyStyle::kPickup ? 0.95F : 0.55F)),
        axle_((shape.hubs[0].z - 0.5F) * shape.size.z) {}

  std::vector<CarVertex> whole() {
    add_body();
    add_chassis();
    add_cabin();
    add_lamps();
    add_wing();
    if (fine_) add_trim();
    add_wheel(0);
    add_wheel(2);
    return std::move(vertices_);
  }

  std::vector<CarVertex> distant() {
    const float waist = side_.waist * height_, roof = side_.roof * height_;
    const float rear = z_at((side_.cabin_rear + side_.roof_rear) / 2);
    const float front = z_at((side_.cabin_front + side_.roof_front) / 2);
    add_block({-half_, 0, -axle_ - shape_.wheel_radius},
              {half_, floor_ * 1.5F, axle_ + shape_.wheel_radius}, kRubber);
    add_block({-half_, floor_ * 1.5F, z_at(0)}, {half_, waist, z_at(1)}, kPaint);
    add_block({-half_ * 0.8F, waist, rear}, {half_ * 0.8F, roof, front}, kGlass, kPaint);
    return std::move(vertices_);
  }

 private:
  struct BodyCorner {
    Vec3 at, normal;
  };

  float z_at(float along) const { return (along - 0.5F) * shape_.size.z; }

  float waist_at(float along) const {
    const auto curve = [](float t) { return std::clamp(t, 0.0F, 1.0F) * std::max(t, 0.0F); };
    const float bonnet = std::min(side_.cabin_front, 0.9F);
    return height_ * (side_.waist + (side_.tail - side_.waist) * curve(1 - along / 0.25F) +
                      (side_.nose - side_.waist) * curve((along - bonnet) / (1 - bonnet)));
  }

  void add_triangle(std::array<BodyCorner, 3> corners, Look look) {
    const Vec3 face = cross(corners[1].at - corners[0].at, corners[2].at - corners[0].at);
    if (length_squared(face) == 0) return;
    if (dot(face, corners[0].normal + corners[1].normal + corners[2].normal) < 0) {
      std::swap(corners[1], corners[2]);
    }
    for (const auto& [at, normal] : corners) {
      const Vec3 in_cage{at.x / shape_.size.x + 0.5F, (at.y - shape_.ride_height) / shape_.size.y,
                         at.z / shape_.size.z + 0.5F};
      vertices_.push_back({wheel_ < 0 ? in_cage : at, static_cast<float>(wheel_), normal,
                           wheel_ < 0 ? part_ : static_cast<float>(wheel_), look.colour,
                           look.finish});
    }
  }

  void add_quad(const std::array<BodyCorner, 4>& corners, Look look) {
    add_triangle({corners[0], corners[1], corners[2]}, look);
    add_triangle({corners[0], corners[2], corners[3]}, look);
  }

  void add_mirrored_quad(std::array<BodyCorner, 4> corners, Look look) {
    add_quad(corners, look);
    for (BodyCorner& corner : corners) {
      corner.at.x = -corner.at.x;
      corner.normal.x = -corner.normal.x;
    }
    const int left_wheel = wheel_;
    if (wheel_ >= 0) ++wheel_;
    add_quad(corners, look);
    wheel_ = left_wheel;
  }

  /// A smooth sheet. Its outside is toward (along a row) x (across the rows).
  void add_sheet(const std::vector<BodyRow>& rows, const std::function<Look(int, int)>& look_of) {
    const int last_row = static_cast<int>(rows.size()) - 1;
    const int last_column = static_cast<int>(rows[0].size()) - 1;
    const auto corner = [&](int row, int column) {
      const Vec3 at = rows[row][column];
      const auto toward = [&](int r, int c) {
        return normalised(rows[std::clamp(r, 0, last_row)][std::clamp(c, 0, last_column)] - at, {});
      };
      Vec3 normal = cross(toward(row, column + 1) - toward(row, column - 1),
                          toward(row + 1, column) - toward(row - 1, column));
      if (at.x == 0) normal.x = 0;
      return BodyCorner{at, normalised(normal)};
    };
    for (int r = 0; r < last_row; ++r) {
      for (int c = 0; c < last_column; ++c) {
        add_mirrored_quad({corner(r, c), corner(r, c + 1), corner(r + 1, c + 1), corner(r + 1, c)},
                          look_of(r, c));
      }
    }
  }

  void add_block(Vec3 low, Vec3 high, Look look) { add_block(low, high, look, look); }

  void add_block(Vec3 low, Vec3 high, Look look, Look top) {
    const auto add_face = [&](Vec3 normal, std::array<int, 4> picks) {
      std::array<BodyCorner, 4> corners;
      for (int i = 0; i < 4; ++i) {
        corners[i] = {{picks[i] & 1 ? high.x : low.x, picks[i] & 2 ? high.y : low.y,
                       picks[i] & 4 ? high.z : low.z},
                      normal};
      }
      add_quad(corners, normal.y > 0 ? top : look);
    };
    add_face({-1, 0, 0}, {0, 2, 6, 4});
    add_face({1, 0, 0}, {1, 3, 7, 5});
    add_face({0, -1, 0}, {0, 1, 5, 4});
    add_face({0, 1, 0}, {2, 3, 7, 6});
    add_face({0, 0, -1}, {0, 1, 3, 2});
    add_face({0, 0, 1}, {4, 5, 7, 6});
  }

  /// A block about `centre` and, unless that is on the middle line, its twin.
  void add_part(Vec3 centre, Vec3 size, Look look) {
    add_block(centre - size / 2, centre + size / 2, look);
    if (centre.x == 0) return;
    centre.x = -centre.x;
    add_block(centre - size / 2, centre + size / 2, look);
  }

  /// The body's cross-section, from the sill up and over to the middle line.
  BodyRow section(float z) const {
    const float along = z / shape_.size.z + 0.5F;
    const float end = std::max(0.0F, 1 - (shape_.size.z / 2 - std::abs(z)) / (0.4F * unit_));
    const float width = half_ * (1 - 0.17F * end * end * end);
    const float arch = shape_.wheel_radius * 1.17F, from_axle = std::abs(std::abs(z) - axle_);
    const float sill =
        from_axle < arch * 1.001F
            ? shape_.wheel_radius + std::sqrt(std::max(0.0F, arch * arch - from_axle * from_axle))
            : floor_;
    const float waist = waist_at(along) - 0.07F * unit_ * end * end * end;
    const auto above_sill = [&](float y, float gap) { return std::max(y, sill + gap * unit_); };
    BodyRow row{{width * 0.98F, sill, z},
                {width, above_sill(floor_ + 0.1F * unit_, 0.035F), z},
                {width, above_sill(waist - 0.17F * unit_, 0.05F), z},
                {width * 0.96F, above_sill(waist - 0.05F * unit_, 0.08F), z},
                {width * 0.84F, above_sill(waist, 0.1F), z},
                {width * 0.5F, waist + 0.025F * unit_, z},
                {0, waist + 0.035F * unit_, z}};
    if (!fine_) row = {row[0], row[1], row[2], row[4], row[6]};
    return row;
  }

  std::vector<float> stations() const {
    const float end = shape_.size.z / 2, arch = shape_.wheel_radius * 1.17F;
    std::vector<float> half{end, end - 0.15F * unit_, axle_ + arch * 1.02F, axle_ - arch * 1.02F};
    if (fine_) half.insert(half.end(), {end - 0.05F * unit_, (axle_ - arch) / 2});
    const int steps = fine_ ? 8 : 3;
    for (int i = 0; i <= steps; ++i) half.push_back(axle_ + arch * std::cos(kPi * i / steps));
    std::vector<float> all;
    for (const float z : half) all.insert(all.end(), {std::min(z, end), -std::min(z, end)});
    std::sort(all.begin(), all.end());
    return all;
  }

  void add_body() {
    std::vector<BodyRow> rows;
    for (const float z : stations()) rows.push_back(section(z));
    add_sheet(rows, [](int, int column) { return column == 0 ? kTrim : kPaint; });
    part_ = kChassis;
    for (std::size_t i = 0; i + 1 < rows.size(); ++i) {
      const Vec3 a = rows[i][0], b = rows[i + 1][0];
      const Vec3 down = normalised(cross({1, 0, 0}, b - a));
      add_quad({{{a, down}, {b, down}, {{-b.x, b.y, b.z}, down}, {{-a.x, a.y, a.z}, down}}},
               kHollow);
    }
    part_ = kBodywork;
    for (const BodyRow& end : {rows.front(), rows.back()}) {
      const auto corner = [&](std::size_t i, float spread) {
        const Vec3 at{end[i].x * spread, end[i].y, end[i].z};
        return BodyCorner{at, normalised(Vec3{spread * 0.3F, 0.06F * i, at.z > 0 ? 1.0F : -1.0F})};
      };
      for (std::size_t i = 0; i + 1 < end.size(); ++i) {
        add_mirrored_quad({corner(i, 0), corner(i, 1), corner(i + 1, 1), corner(i + 1, 0)},
                          i == 0 ? kTrim : kPaint);
      }
    }
  }

  /// What shows between the wheels, and once panels have gone.
  void add_chassis() {
    const float u = unit_, inner = half_ - shape_.wheel_width * 1.15F;
    const float top = std::min(shape_.wheel_radius * 2.2F, waist_at(0.95F) - 0.1F * u);
    part_ = kChassis;
    add_block({-inner, floor_ * 0.95F, z_at(0.02F)}, {inner, top, z_at(0.95F)}, kTrim);
    if (const float bay = (0.97F - side_.cabin_front) * shape_.size.z; fine_ && bay > 0.3F * u) {
      const float middle = z_at(0.97F) - bay / 2, lid = waist_at(0.92F) - 0.03F * u;
      add_block({-0.3F * u, top, middle - bay * 0.35F}, {0.3F * u, lid, middle + bay * 0.25F},
                kEngine);
      add_part({0.17F * u, lid, middle - bay * 0.05F}, {0.13F * u, 0.04F * u, bay * 0.5F}, kAlloy);
    }
    if (fine_)
      add_part({0, floor_ + 0.14F * u, z_at(0.96F)}, {inner * 2.1F, 0.08F * u, 0.06F * u}, kEngine);
    part_ = kBodywork;
  }

  /// Half a loop round the cabin, from the middle of the windscreen to that of the rear window.
  /// `rise` is 0 at the waist and 1 at the roof.
  BodyRow cabin_ring(float rise, float y, float narrowing = 1) const {
    const float front = z_at(std::lerp(side_.cabin_front, side_.roof_front, rise));
    const float rear = z_at(std::lerp(side_.cabin_rear, side_.roof_rear, rise));
    const float width = half_ * std::lerp(0.9F, side_.roof_width, rise) * narrowing;
    const float bow = 0.09F * unit_, pillar = 0.045F * unit_;
    BodyRow ring{
        {0, y, front}, {width * 0.5F, y, front - bow * 0.3F}, {width * 0.9F, y, front - bow}};
    const float first = front - bow - 2 * pillar;
    const float last = std::lerp(rear + bow, first, side_.rear_pillar);
    for (int i = 0; i < side_.side_windows; ++i) {
      const auto edge = [&](int n) {
        return std::lerp(first, last, 1.0F * n / side_.side_windows);
      };
      ring.push_back({width, y, edge(i) - (i > 0 ? pillar : 0)});
      ring.push_back({width, y, edge(i + 1) + pillar});
    }
    ring.insert(ring.end(), {{width * 0.98F, y, rear + bow * 1.5F},
                             {width * 0.8F, y, rear + bow * 0.4F},
                             {0, y, rear}});
    return ring;
  }

  void add_cabin() {
    const float waist = side_.waist * height_, roof = side_.roof * height_;
    const float glass_top = shape_.style == BodyStyle::kVan ? 0.7F : 0.84F;
    const std::vector<BodyRow> rings{cabin_ring(0, waist_at(side_.cabin_rear) - 0.12F * unit_),
                                     cabin_ring(0.05F, waist + 0.04F * unit_),
                                     cabin_ring(glass_top, std::lerp(waist, roof, glass_top)),
                                     cabin_ring(1.03F, roof - 0.025F * unit_, 0.93F),
                                     cabin_ring(1.05F, roof, 0)};
    const int last = static_cast<int>(rings[0].size()) - 2;
    add_sheet(rings, [&](int ring, int column) {
      if (ring != 1 || column == 2 || column == last - 1 || column == last - 2) return kPaint;
      return column > 2 && column < last && column % 2 == 0 ? kTrim : kGlass;
    });
  }

  void add_lamps() {
    const float u = unit_, nose = waist_at(1) - 0.16F * u, tail = waist_at(0) - 0.2F * u;
    add_part({half_ * 0.6F, nose, z_at(1) - 0.02F * u}, Vec3{0.36F, 0.1F, 0.08F} * u, kHeadlamp);
    add_part({half_ * 0.57F, tail, z_at(0) + 0.01F * u}, Vec3{0.4F, 0.075F, 0.08F} * u, kTailLamp);
    add_part({0, tail, z_at(0) + 0.02F * u}, {half_ * 1.69F, 0.14F * u, 0.07F * u}, kHollow);
    add_part({0, nose - 0.01F * u, z_at(1)}, Vec3{0.62F, 0.1F, 0.025F} * u, kHollow);
  }

  void add_wing() {
    const float u = unit_;
    if (shape_.style == BodyStyle::kRacer) {
      const float deck = waist_at(0.05F), z = z_at(0) + 0.2F * u;
      add_part({0, deck + 0.27F * u, z}, {half_ * 1.86F, 0.03F * u, 0.34F * u}, kTrim);
      add_part({half_ * 0.94F, deck + 0.26F * u, z}, Vec3{0.025F, 0.15F, 0.4F} * u, kPaint);
      add_part({half_ * 0.45F, deck + 0.12F * u, z}, Vec3{0.03F, 0.28F, 0.14F} * u, kTrim);
    } else if (shape_.style == BodyStyle::kHatchback) {
      add_part({0, side_.roof * height_ - 0.025F * u, z_at(side_.roof_rear) - 0.06F * u},
               {half_ * 1.36F, 0.035F * u, 0.34F * u}, kTrim);
    } else if (shape_.style == BodyStyle::kCoupe) {
      add_part({0, waist_at(0.03F) + 0.05F * u, z_at(0) + 0.13F * u},
               {half_ * 1.5F, 0.1F * u, 0.12F * u}, kTrim);
      add_part({0, waist_at(0.8F) + 0.08F * u, z_at(0.8F)}, Vec3{0.42F, 0.12F, 0.5F} * u, kTrim);
    } else if (shape_.style == BodyStyle::kCity || shape_.style == BodyStyle::kVan) {
      const float rails = (side_.roof_front - side_.roof_rear) * shape_.size.z * 0.8F;
      add_part({half_ * side_.roof_width * 0.75F, side_.roof * height_ + 0.01F * u,
                z_at((side_.roof_front + side_.roof_rear) / 2)},
               {0.05F * u, 0.07F * u, rails}, kAlloy);
    } else if (shape_.style == BodyStyle::kPickup) {
      const float bed = side_.cabin_rear * shape_.size.z, z = z_at(side_.cabin_rear / 2 + 0.01F);
      const float waist = side_.waist * height_;
      add_part({0, waist, z}, {half_ * 1.56F, 0.09F * u, bed * 0.94F}, kTrim);
      add_part({half_ * 0.83F, waist + 0.03F * u, z}, {0.1F * u, 0.2F * u, bed * 0.94F}, kPaint);
      for (const float x : {0.15F, 0.45F}) {
        add_part({half_ * x, side_.roof * height_ + 0.03F * u, z_at(side_.roof_front - 0.04F)},
                 Vec3{0.17F, 0.1F, 0.08F} * u, kHeadlamp);
      }
    }
  }

  void add_trim() {
    const float u = unit_, bumper = floor_ + 0.13F * u;
    const bool chrome = shape_.style == BodyStyle::kSaloon || shape_.style == BodyStyle::kPickup;
    for (const float along : {0.0F, 1.0F}) {
      if (bumper > waist_at(along) - 0.28F * u) continue;  // It would hide the lamps.
      add_part({0, bumper, z_at(along)}, {half_ * (chrome ? 1.74F : 1.3F), 0.11F * u, 0.07F * u},
               chrome ? kAlloy : kHollow);
    }
    add_part({0, floor_, z_at(1) - 0.1F * u}, {half_ * 1.76F, 0.03F * u, 0.3F * u}, kTrim);
    add_part({0, (bumper + waist_at(0) - 0.2F * u) / 2, z_at(0)}, Vec3{0.42F, 0.1F, 0.02F} * u,
             kPlate);

    add_part({half_ * 0.5F, floor_ + 0.02F * u, z_at(0)}, Vec3{0.15F, 0.06F, 0.12F} * u, kAlloy);
    const float waist = side_.waist * height_, door = z_at(side_.cabin_front) - 0.38F * u;
    add_part({half_ * 0.94F, waist + 0.055F * u, door}, Vec3{0.22F, 0.09F, 0.08F} * u, kPaint);
    add_part({half_, waist - 0.19F * u, door - 0.75F * u}, Vec3{0.03F, 0.03F, 0.16F} * u, kTrim);
  }

  void add_wheel(int left_wheel) {
    struct Band {
      float x0, radius0, x1, radius1;  ///< As shares of the half width and of the radius.
      Look look, between_spokes;
    };
    std::vector<Band> bands{{-1, 0, -1, 1, kRubber, kRubber}};
    if (fine_) {
      bands.insert(bands.end(), {{-1, 1, 0.7F, 1, kRubber, kRubber},
                                 {0.7F, 1, 1, 0.88F, kRubber, kRubber},
                                 {1, 0.88F, 1, 0.68F, kRubber, kRubber},
                                 {1, 0.68F, 0.85F, 0.6F, kAlloy, kAlloy},
                                 {0.85F, 0.6F, 1, 0.2F, kAlloy, kHollow},
                                 {1, 0.2F, 1.05F, 0, kAlloy, kAlloy}});
    } else {
      bands.insert(bands.end(), {{-1, 1, 1, 1, kRubber, kRubber},
                                 {1, 1, 1, 0.55F, kRubber, kRubber},
                                 {1, 0.55F, 1, 0, kAlloy, kAlloy}});
    }
    wheel_ = left_wheel;
    const int segments = fine_ ? 18 : 8;
    for (const Band& band : bands) {
      const auto corner = [&](int segment, float x, float radius) {
        const float angle = 2 * kPi * segment / segments;
        const Vec3 out{0, std::cos(angle), std::sin(angle)};
        return BodyCorner{
            Vec3{x * shape_.wheel_width / 2, 0, 0} + out * (radius * shape_.wheel_radius),
            normalised(out * ((band.x1 - band.x0) * shape_.wheel_width / 2) +
                       Vec3{(band.radius0 - band.radius1) * shape_.wheel_radius, 0, 0})};
      };
      for (int i = 0; i < segments; ++i) {
        add_mirrored_quad({corner(i, band.x0, band.radius0), corner(i + 1, band.x0, band.radius0),
                           corner(i + 1, band.x1, band.radius1), corner(i, band.x1, band.radius1)},
                          i % 3 == 0 ? band.look : band.between_spokes);
      }
    }
    wheel_ = -1;
  }

  const CarShape& shape_;
  const Silhouette& side_;
  const bool fine_;
  const float half_, height_;
  const float unit_;  ///< Scales small parts: 1 on the default car.
  const float floor_, axle_;
  int wheel_ = -1;
  float part_ = kBodywork;
  std::vector<CarVertex> vertices_;
};

}  // namespace

CarShape car_shape(const CarSpec& spec) {
  CarShape shape;
  const Vec3 size = shape.size = cage_size(spec);
  shape.style = style_of(size, spec);
  shape.ride_height = spec.wheel_radius;
  for (int wheel = 0; wheel < 4; ++wheel) {
    const PartBox box = part_box(spec, static_cast<CarPart>(wheel));
    shape.hubs[wheel] = box.middle;
    shape.wheel_radius = box.size.y / 2, shape.wheel_width = box.size.x;
  }
  if (!spec.model.empty()) {
    shape.bonnet = {0.5F, 1.1F, 0.65F};  // Where its windscreen is is not known.
    return shape;
  }
  const Silhouette& side = silhouette(shape.style);
  shape.waist = (side.waist * (size.y + shape.ride_height) - shape.ride_height) / size.y;
  shape.scuttle = side.cabin_front;
  const float eye_height = (side.waist + 0.2F) * (size.y + shape.ride_height);
  shape.bonnet = {0.5F, (eye_height - shape.ride_height) / size.y, side.cabin_front - 0.04F};
  return shape;
}

std::vector<CarVertex> car_model(const CarShape& shape, int detail) {
  CarBuilder builder(shape, detail);
  return detail == kCarDetails - 1 ? builder.distant() : builder.whole();
}

}  // namespace pileup::viewer
