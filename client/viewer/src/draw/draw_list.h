// One frame as the renderer takes it. Every position is in metres from the camera.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "art/car_art.h"
#include "draw/camera_view.h"
#include "draw/overlay.h"

namespace pileup::viewer {

struct CarInstance {
  /// The values of `sort`.
  static constexpr float kCar = 0, kLoosePart = 1, kProp = 2;

  CarPoints points{};
  std::array<float, 4> wheel_lift{};  ///< Metres above their places at rest.
  float steer = 0;                    ///< The front wheels' angle to the right.
  float spin = 0;
  float brake = 0;
  float ghost = 0;
  float wreck = -1;   ///< Index into DrawList::wrecks, if it has been hit.
  float missing = 0;  ///< A PartSet.
  float sort = kCar;
  float highlight = 0;
  Colour colour;
  std::uint8_t livery = 0;  ///< 0 to 3.
};

/// One place of a crush map, as car.glsl takes it. Lengths are shares of the sound cage.
struct WreckPlace {
  float depth = 0;
  float yielded = 0;  ///< The part of `depth` that the car's points have taken.
  float mark = 0;     ///< From 0, by way of a scratch, to 1.
  float bend = 0;     ///< On the floor: of the wheel there.
};
using Wreck = std::array<WreckPlace, kCrushPlaces>;

/// The cars of one spec, or the props of one model.
struct CarGroup {
  std::shared_ptr<const CarArt> art;  ///< Null until one of them is in view.
  std::array<std::vector<CarInstance>, kCarVariants> instances;
};

struct ShapeVertex {
  Vec3 position, normal;
};

struct ShapeInstance {
  Vec3 centre;
  Quat rotation;
  Vec3 scale{1, 1, 1};
  Colour colour;
  std::uint8_t highlight = 0;
};

/// The first of DrawList::shapes. One for each different hull follows.
enum ShapeModel : std::uint8_t { kBoxModel, kBallModel, kTubeModel, kDomeModel };

struct ShapeGroup {
  std::shared_ptr<const std::vector<ShapeVertex>> triangles;
  std::vector<ShapeInstance> instances;
};

struct DrawList {
  CameraView view;
  float time = 0;                ///< Seconds; moves clouds and pulses highlights.
  std::vector<CarGroup> cars;    ///< By spec.
  std::vector<CarGroup> models;  ///< Of props, as in Level::models.
  std::vector<Wreck> wrecks;
  std::vector<ShapeGroup> shapes;
  Overlay overlay;
  std::size_t cars_in_view = 0;
};

}  // namespace pileup::viewer
