// One frame as the renderer takes it. Every position is in metres from the camera.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "art/car_model.h"
#include "draw/camera_view.h"
#include "draw/overlay.h"

namespace pileup::viewer {

struct CarInstance {
  CarPoints points{};
  std::array<float, 4> wheel_lift{};  ///< Metres above their places at rest.
  float steer = 0;                    ///< The front wheels' angle to the right.
  float spin = 0;
  float damage = 0;
  float brake = 0;
  Colour colour;
  std::uint8_t livery = 0;  ///< 0 to 3.
  float ghost = 0;
};

/// The cars of one spec, by level of detail. Each list is one draw call.
struct CarGroup {
  CarShape shape;
  std::array<std::vector<CarInstance>, kCarDetails> instances;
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
  float time = 0;              ///< Seconds; moves clouds and pulses highlights.
  std::vector<CarGroup> cars;  ///< By spec.
  std::vector<ShapeGroup> shapes;
  Overlay overlay;
  std::size_t cars_in_view = 0;
};

}  // namespace pileup::viewer
