#pragma once

#include <mutex>
#include <optional>

#include "levels.h"
#include "pileup/import/level_edits.h"

namespace pileup::app {

/// Carries out admins' /edit commands. Each change is written to a draft level file, which is then
/// loaded and played, so what the admin sees is what a save keeps. Any thread but the tick's may
/// call.
class LevelEditor {
 public:
  /// Files are written in `folder`.
  LevelEditor(admin::ServerHandle& handle, Levels& levels, std::filesystem::path folder)
      : handle_(handle), levels_(levels), folder_(std::move(folder)) {}

  /// `words` are those after "/edit". The player is told how it went.
  void run(PlayerId player, const std::string& words);
  /// Call it a few times a second, to follow a car that is driving a route.
  void record();

 private:
  struct AdminCar {
    Spawn spot;   ///< On the ground under it.
    Spawn ahead;  ///< Where things are placed and removed.
    std::uint32_t resets = 0;
    bool on_ground = false;
  };
  struct RouteDrive {
    PlayerId player = 0;
    import::RouteRecorder recorder;
    std::uint32_t resets = 0, round = 0;
  };

  std::string obey(PlayerId player, std::string_view verb, const std::string& rest);
  /// Starts from the level being played, unless that is the draft.
  void open();
  AdminCar car_of(PlayerId player);
  /// Plays `edits`. The first car starts at `resume`, so that the admin carries on from there.
  void play(import::LevelEdits edits, std::optional<Spawn> resume);
  std::string remove(const AdminCar& car);
  std::string finish_route();
  std::string save(const std::string& name);
  void tell(PlayerId player, const std::string& text);

  admin::ServerHandle& handle_;
  Levels& levels_;
  std::filesystem::path folder_;

  std::mutex mutex_;
  std::string draft_title_;
  std::vector<import::LevelEdits> history_;  ///< The last is being played.
  std::vector<PlacedGroup> groups_;
  std::optional<RouteDrive> drive_;
};

}  // namespace pileup::app
