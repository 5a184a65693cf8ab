#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "modes/contest.h"
#include "modes/modes.h"

namespace pileup::game {
namespace {

constexpr double kDerbyLimitS = 300;
constexpr float kPointsPerWreck = 100;  ///< Paid as the harm is done.
constexpr int kLastBlowPoints = 50;
/// A car that made more than this share of the closing speed has only itself to blame.
constexpr float kMostOwnShare = 0.75F;
constexpr double kBlowS = 0.25;  ///< How long a hit goes on doing harm.
constexpr double kCreditS = 8;   ///< How long a hit counts as the cause of a wreck.
constexpr double kStillLimitS = 15;
constexpr double kStillWarningS = 5;  ///< Before the limit.
constexpr double kStillRadius = 4;

/// 0 for a wreck, and for a car that is not in the derby.
PlayerId contender(const Match& match, CarId car) {
  const PlayerId player = match.owner(car);
  return player != 0 && !match.standing(player).out ? player : 0;
}

class Derby final : public Contest {
 public:
  Derby() : Contest(2) {}

  RankKey rank_key(const Match& match, PlayerId player) override {
    const Standing& standing = match.standing(player);
    return {standing.out || standing.dnf ? 0.0 : 1.0, standing.finish_s,
            static_cast<double>(standing.score)};
  }

  void contact(Match& match, const Contact& contact) override {
    if (!running(match)) return;
    const float a_share = std::clamp(contact.speed_a / std::max(contact.speed, 0.1F), 0.0F, 1.0F);
    if (a_share <= kMostOwnShare) note_hit(match, contact.a.car, contact.b.car);
    if (1 - a_share <= kMostOwnShare) note_hit(match, contact.b.car, contact.a.car);
  }

 private:
  struct Fighter {
    CarId car;
    float damage = 0;  ///< As last counted.
    PlayerId last_hitter = 0;
    double last_hit_s = 0;
    Position stood_at;
    double stood_since_s = 0;
    bool warned = false;
  };

  RoundPolicy opening_policy(const Match& /*match*/) const override {
    return {.style = DrivingStyle::kRam, .live_ranks = false};
  }

  double begin(Match& match, RoundPolicy& policy) override {
    policy.resets = ResetRule::kNone;
    for (const PlayerId id : match.players()) {
      if (match.car(id)) {
        match.world().cars().repair(match.car(id));
        fighter_of(match, match.car(id));
      } else {
        match.withdraw(id);  // There was no room for this one.
      }
    }
    return kDerbyLimitS;
  }

  /// A script may give a player a car after the start, so one is made whenever it is missing.
  Fighter& fighter_of(const Match& match, CarId car) {
    if (fighters_.size() <= car.index) fighters_.resize(car.index + 1);
    Fighter& fighter = fighters_[car.index];
    if (fighter.car == car) return fighter;
    return fighter = {.car = car,
                      .stood_at = match.world().cars().motion(car).position,
                      .stood_since_s = match.seconds()};
  }

  void note_hit(const Match& match, CarId car, CarId by) {
    const PlayerId hitter = contender(match, by);
    if (!hitter || !contender(match, car)) return;
    Fighter& fighter = fighter_of(match, car);
    fighter.last_hitter = hitter;
    fighter.last_hit_s = match.seconds();
  }

  /// Pays the hitter for what is new of the car's damage, and returns all of it.
  static float count_harm(Match& match, Fighter& fighter) {
    const float damage = match.world().cars().damage(fighter.car);
    const float harm = damage - std::exchange(fighter.damage, damage);
    if (harm == 0) return damage;
    match.set_field(fighter.car, {"damage", std::to_string(static_cast<int>(100 * damage))});
    if (harm > 0 && match.has_player(fighter.last_hitter) &&
        match.seconds() - fighter.last_hit_s <= kBlowS)
      match.add_score(fighter.last_hitter, static_cast<int>(std::ceil(harm * kPointsPerWreck)));
    return damage;
  }

  void run(Match& match) override {
    for (const PlayerId id : match.players()) {
      if (const CarId car = match.car(id)) fighter_of(match, car);
    }
    std::size_t left = 0;
    wrecks_.clear();
    const auto period = static_cast<std::uint64_t>(std::llround(match.world().tick_rate() / 4.0));
    for (Fighter& fighter : fighters_) {
      const PlayerId player = contender(match, fighter.car);
      if (!player) continue;
      if (const float before = fighter.damage; count_harm(match, fighter) >= 1) {
        wrecks_.emplace_back(before, &fighter);
      } else if ((match.world().tick() + fighter.car.index) % period == 0) {
        check_on(match, player, fighter);
      }
      left += match.standing(player).out ? 0 : 1;
    }
    // When the last cars wreck each other, the one that was the sounder wins.
    std::ranges::stable_sort(wrecks_, std::greater{},
                             [](const auto& wreck) { return wreck.first; });
    for (const auto& [before, wreck] : wrecks_) {
      if (left == 1) break;
      knock_out(match, match.owner(wreck->car), *wreck, "is wrecked");
      --left;
    }
    if (left > 1) return;
    for (const Fighter& fighter : fighters_) {
      if (const PlayerId player = contender(match, fighter.car))
        match.set_finished(player, since_start(match.seconds()));
    }
    match.finish();
  }

  void check_on(Match& match, PlayerId player, Fighter& fighter) {
    const CarMotion motion = match.world().cars().motion(fighter.car);
    if (match.off_the_world(motion.position)) {
      knock_out(match, player, fighter, "fell off");
      return match.watch(player);
    }
    if (distance(motion.position, fighter.stood_at) > kStillRadius) {
      fighter.stood_at = motion.position;
      fighter.stood_since_s = match.seconds();
      fighter.warned = false;
    }
    const double still_s = match.seconds() - fighter.stood_since_s;
    if (still_s > kStillLimitS) return knock_out(match, player, fighter, "stopped moving");
    if (match.player(player).autopilot)
      return match.chase(player, prey_of(match, fighter.car, motion));
    if (still_s > kStillLimitS - kStillWarningS && !std::exchange(fighter.warned, true))
      match.show({"banner", "Move, or you are out", 3}, player);
  }

  /// Where to meet the contender that is quickest to get at.
  std::optional<Position> prey_of(const Match& match, CarId car, const CarMotion& self) {
    const Cars& cars = match.world().cars();
    std::optional<Position> prey;
    float least = 1e9F;
    for (float radius = 30; !prey && radius < 1e4F; radius *= 4) {
      cars.near(self.position, radius, near_);
      for (const CarId other : near_) {
        if (other == car || !contender(match, other)) continue;
        const CarMotion motion = cars.motion(other);
        const Vec3 offset = motion.position - self.position;
        const float range = length(offset);
        const float cost = range - 15 * dot(offset, self.forward) / (range + 1);
        if (cost >= least) continue;
        least = cost;
        prey = motion.position + motion.velocity * std::min(range / 25, 1.0F);
      }
    }
    return prey;
  }

  void knock_out(Match& match, PlayerId id, const Fighter& fighter, std::string_view how) {
    match.set_out(id, since_start(match.seconds()));
    match.hold(id, true);

    const PlayerInfo& player = match.player(id);
    const bool credited =
        match.has_player(fighter.last_hitter) && match.seconds() - fighter.last_hit_s <= kCreditS;
    const PlayerInfo* hitter = credited ? &match.player(fighter.last_hitter) : nullptr;
    if (hitter) match.add_score(hitter->id, kLastBlowPoints);
    const std::string line =
        hitter ? fmt::format("{} {}, thanks to {}.", player.name, how, hitter->name)
               : fmt::format("{} {}.", player.name, how);
    // In a large derby, only those concerned are told.
    if (fighters_.size() <= 32) {
      match.say(line);
    } else if (hitter && !hitter->autopilot) {
      match.say(line, hitter->id);
    }
    if (!player.autopilot) match.show({"banner", "You are out", 4}, id);
  }

  void quit(Match& match, PlayerId id) override {
    if (!match.standing(id).out) match.set_dnf(id, since_start(match.seconds()));
  }

  void conclude(Match& match, const Standing& /*first*/, const std::string& winner) override {
    match.say(fmt::format("{} wins the derby.", winner));
  }

  std::vector<Fighter> fighters_;                   ///< By index of car.
  std::vector<std::pair<float, Fighter*>> wrecks_;  ///< Each with its damage before the blow.
  std::vector<CarId> near_;
};

}  // namespace

CustomMode derby_mode() {
  return {"derby", [] { return std::make_unique<Derby>(); }};
}

}  // namespace pileup::game
