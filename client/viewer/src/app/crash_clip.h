#pragma once

#include <deque>
#include <optional>

#include "pileup/sdk/scene.h"

namespace pileup::viewer {

/// Keeps the player's last hard crash as it was seen, and shows it again in slow motion.
class CrashClip {
 public:
  static constexpr float kPace = 0.25F;

  /// Call it with each live scene.
  void record(const Scene& live, float seconds);
  bool has_crash() const { return !clip_.empty(); }
  /// Whether it is new enough to be worth a hint.
  bool is_fresh() const;

  void play() { shown_at_ = clip_.front().time; }
  void stop() { shown_at_.reset(); }
  bool playing() const { return shown_at_.has_value(); }
  /// `live` with the bodies of the clip, `seconds` further on. It stops at its end.
  const Scene& advance(const Scene& live, float seconds);

 private:
  struct Moment {
    double time = 0;
    std::vector<SceneCar> cars;
    std::vector<SceneProp> props;  ///< Near ones that can move.
    std::vector<Contact> impacts;
  };

  std::shared_ptr<const Level> level_;
  std::uint32_t round_ = 0;
  double now_ = 0, crashed_at_ = 0;
  std::deque<Moment> recent_, clip_;
  std::optional<double> shown_at_;
  Scene scene_;
};

}  // namespace pileup::viewer
