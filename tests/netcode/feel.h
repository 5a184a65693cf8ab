// How far from the server's truth a player's picture is, in scripted scenes.
#pragma once

#include <array>
#include <map>
#include <string_view>
#include <vector>

#include "pileup/physics/world.h"
#include "pileup/sdk/client.h"
#include "replica.h"

namespace pileup::netcode {

/// In kField, 40 autopilots lap the built-in circuit, so that most are not among the closest 16.
enum class FeelScene : std::uint8_t {
  kOpen,
  kRub,
  kDerby,
  kCrates,
  kBrake,
  kSwerve,
  kPass,
  kField
};
inline constexpr std::array<std::string_view, 8> kFeelSceneNames{
    "open", "rub", "derby", "crates", "brake", "swerve", "pass", "field"};

/// Of one class of bodies.
struct DrawnAccuracy {
  /// For each body in each frame: metres from where the server has it at Scene::tick.
  std::vector<double> errors;
  /// Frames in which one moved over 0.1 m beyond what its drawn velocity explains.
  double jumps_per_minute = 0;
};

struct Feel {
  DrawnAccuracy own;
  DrawnAccuracy rivals;             ///< Cars within 30 m, and other moving props within 10 m.
  DrawnAccuracy debris;             ///< Moving loose parts within 10 m.
  DrawnAccuracy far;                ///< Cars past 60 m.
  std::vector<double> lead_ticks;   ///< Scene::tick less the server's.
  std::vector<double> corrections;  ///< NetStats::correction_m, for each snapshot.
};

class FeelMeter {
 public:
  /// Call it after every tick of the server.
  void note_truth(const World& world, std::uint64_t tick);
  /// The scene has an own car.
  void note_frame(const Scene& scene, const NetStats& stats);
  void skip_frame() { last_frame_.clear(); }
  Feel finish();

 private:
  struct DrawnBody {
    DrawnAccuracy* group = nullptr;
    sdk::BodyKey key;
    double tick = 0;
    Position position;
    Vec3 velocity;
  };

  Feel feel_;
  std::map<std::uint64_t, std::map<sdk::BodyKey, Position>> truth_;
  std::vector<DrawnBody> drawn_;
  std::map<sdk::BodyKey, DrawnBody> last_frame_;
  std::uint64_t snapshots_ = 0;
  int frames_ = 0;
};

/// The player has `link`, and the rivals clean ones. But for kField, everyone is lined up again
/// every 12 s, and the 1.5 s after that are not measured.
Feel measure_feel(FeelScene scene, const LinkFaults& link, double seconds);

}  // namespace pileup::netcode
