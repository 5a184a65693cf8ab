#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "draw/camera_view.h"
#include "pileup/sdk/scene.h"

namespace pileup::viewer {

enum class CameraMode : std::uint8_t { kChase, kBonnet, kSpectator, kFree };
inline constexpr std::array<std::string_view, 4> kCameraNames{"chase", "bonnet", "spectator",
                                                              "free"};

/// What the player asks of the camera in one frame.
struct CameraInput {
  Vec3 move;             ///< Right, up and forward, each from -1 to 1. Only the free camera moves.
  float turn = 0;        ///< Radians to the right.
  float tilt = 0;        ///< Radians upward.
  float zoom = 0;        ///< Steps closer.
  bool looking = false;  ///< Keeps the view turned; otherwise it swings back behind a moving car.
  bool look_back = false;
  bool fast = false;
};

/// Every mode keeps clear of the ground and of fixed props.
class Camera {
 public:
  /// `scene` has a level. `subject` is the car to follow, if any. `seconds` is the time since the
  /// last call.
  void update(const Scene& scene, const SceneCar* subject, const CameraInput& input, float seconds);

  CameraMode mode() const { return mode_; }
  void set_mode(CameraMode mode);
  /// Switches to the free camera, there.
  void place(Position eye, Position target);
  void set_lens(float field_of_view_deg, float aspect);
  const CameraView& view() const { return view_; }

 private:
  /// Turns the chase camera about its car, to the right and upward.
  void orbit(float turn, float tilt);
  void chase(const Scene& scene, const SceneCar& car, const CameraInput& input, float seconds);
  void ride(const Scene& scene, const SceneCar& car, const CameraInput& input);
  void spectate(const Scene& scene, const SceneCar& car, float seconds);
  void fly(const Scene& scene, const CameraInput& input, float seconds);
  void survey(const Scene& scene);

  CameraMode mode_ = CameraMode::kChase;
  CameraView view_;
  float lens_ = 0.6F;
  bool cut_ = true;  ///< The next view owes nothing to the last.
  const Level* level_ = nullptr;
  CarId followed_;
  std::uint32_t resets_ = 0;
  Vec3 heading_{0, 0, 1}, up_{0, 1, 0};
  float turn_ = 0, tilt_ = 0, distance_scale_ = 1, boom_ = 0, lift_ = 0, rush_ = 0;
  float shot_age_ = 0, shot_side_ = 1;
};

}  // namespace pileup::viewer
