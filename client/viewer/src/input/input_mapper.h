// From what the player's hands do to what the car and the camera are asked for.
#pragma once

#include "draw/camera.h"
#include "input/devices.h"
#include "pileup/sdk/scene.h"

namespace pileup::viewer {

class InputMapper {
 public:
  /// Whichever pedal opposes the car's motion is the brake. Leaves out aiming and firing.
  Input drive(const Devices& devices, const SceneCar& car, float seconds);

 private:
  float steer_ = 0;
};

/// One click is one shot, however slow the click or the frames. Held, it goes on firing.
class FireButton {
 public:
  enum class Shot : std::uint8_t { kNone, kSingle, kAutomatic };
  Shot update(const Devices& devices, float seconds);

 private:
  bool clicked_ = false;
  float held_s_ = 0, since_shot_s_ = 1;
};

/// `flying` gives the driving keys and the pull button to the camera.
CameraInput camera_input(const Devices& devices, bool flying, float seconds);

/// The direction in which to fire a ball, so that it falls on what is at that point of the picture.
Vec3 aim_at(const Scene& scene, const SceneCar& car, const CameraView& view, ScreenPoint point);

/// The aim that gets a ball to `target`, an offset from the muzzle, soonest; or else near it.
Vec3 lob_direction(Vec3 target, Vec3 car_velocity);

}  // namespace pileup::viewer
