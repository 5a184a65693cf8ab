#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "modes/contest.h"
#include "modes/modes.h"

namespace pileup::game {
namespace {

constexpr double kDerbyLimitS = 300;
constexpr float kHarmlessJolt = 2;      ///< A change of speed, in m/s.
constexpr float kWreckingJolt = 24;     ///< One of these wrecks a sound car.
constexpr float kHittersShare = 0.35F;  ///< Of the harm, for the car that did the hitting.
constexpr float kPointsPerWreck = 100;  ///< Paid as the harm is done.
constexpr int kLastBlowPoints = 50;
constexpr double kCreditS = 8;  ///< How long a hit counts as the cause of a wreck.
constexpr double kStillLimitS = 15;
constexpr double kStillWarningS = 5;  ///< Before the limit.
constexpr double kStillRadius = 4;

class Derby final : public Contest {
 public:
  explicit Derby(LiveMatch& match) : Contest(match, 2) {}

  void start(Match& match) override {
    Contest::start(match);
    match_.state().policy.style = DrivingStyle::kRam;
    match_.scoreboard().rank_by(
        [](const Player& player) {
          const Standing& standing = player.entry.standing;
          return RankKey{standing.out ? 0.0 : 1.0, standing.finish_s,
                         static_cast<double>(standing.score)};
        },
        false);
  }

  void contact(Match& /*match*/, const Contact& contact) override {
    if (!running()) return;
    const float a_share = std::clamp(contact.speed_a / std::max(contact.speed, 0.1F), 0.0F, 1.0F);
    jolt(contact.a.car, contact.b, contact.speed, a_share);
    jolt(contact.b.car, contact.a, contact.speed, 1 - a_share);
  }

 private:
  struct Fighter {
    CarId car;
    float damage = 0;  ///< Out at 1. Specs that do not dent take it too.
    PlayerId last_hitter = 0;
    double last_hit_s = 0;
    Position stood_at;
    double stood_since_s = 0;
    bool warned = false;
  };

  double begin() override {
    match_.state().policy.resets = ResetRule::kNone;
    for (const auto& player : match_.state().lobby.roster.all()) {
      const CarId car = player->entry.car;
      if (!car) {
        // There was no room for this one.
        match_.cars().remove(*player);
        match_.scoreboard().withdraw(*player);
        continue;
      }
      if (fighters_.size() <= car.index) fighters_.resize(car.index + 1);
      fighters_[car.index] = {.car = car,
                              .stood_at = match_.world().cars().motion(car).position,
                              .stood_since_s = match_.seconds()};
    }
    return kDerbyLimitS;
  }

  /// Null for a wreck, and for a car that is not in the derby.
  Player* contender(CarId car) const {
    Player* player = match_.cars().owner(car);
    return player && !player->entry.standing.out ? player : nullptr;
  }

  /// 0 for what does not give way.
  float inverse_mass(BodyId body) const {
    const World& world = match_.world();
    if (body.car) return 1 / world.cars().specs()[world.cars().spec_index(body.car)].mass;
    if (!world.props().contains(body.prop)) return 0;
    const PropDef& def = world.props().def(body.prop);
    return def.motion == Motion::kMoving ? 1 / def.mass : 0;
  }

  /// `own_share` is how much of the closing `speed` was the car's own doing.
  void jolt(CarId car, BodyId other, float speed, float own_share) {
    if (!contender(car)) return;
    const float change = speed * inverse_mass(car) / (inverse_mass(car) + inverse_mass(other));
    if (change <= kHarmlessJolt) return;
    Fighter& fighter = fighters_[car.index];
    const float before = std::min(fighter.damage, 1.0F);
    fighter.damage += (change - kHarmlessJolt) / (kWreckingJolt - kHarmlessJolt) *
                      (1 - (1 - kHittersShare) * own_share);
    const float harm = std::min(fighter.damage, 1.0F) - before;
    const auto percent = static_cast<int>(100 * std::min(fighter.damage, 1.0F));
    match_.set_field(car, {"damage", std::to_string(percent)});

    const Player* hitter = contender(other.car);
    if (!hitter || own_share > 0.75F) return;
    fighter.last_hitter = hitter->info.id;
    fighter.last_hit_s = match_.seconds();
    match_.add_score(hitter->info.id, static_cast<int>(std::ceil(harm * kPointsPerWreck)));
  }

  void run() override {
    std::size_t left = 0;
    wrecks_.clear();
    const std::uint64_t period = match_.state().lobby.ticks_in(0.25);
    for (Fighter& fighter : fighters_) {
      Player* player = contender(fighter.car);
      if (!player) continue;
      if (fighter.damage >= 1) {
        wrecks_.push_back(&fighter);
      } else if ((match_.world().tick() + fighter.car.index) % period == 0) {
        check_on(*player, fighter);
      }
      left += player->entry.standing.out ? 0 : 1;
    }
    // When the last cars wreck each other, the one that is least over the limit wins.
    std::ranges::stable_sort(wrecks_, std::greater{}, &Fighter::damage);
    for (const Fighter* wreck : wrecks_) {
      if (left == 1) break;
      knock_out(*contender(wreck->car), *wreck, "is wrecked");
      --left;
    }
    if (left > 1) return;
    for (const Fighter& fighter : fighters_) {
      if (Player* player = contender(fighter.car)) {
        Standing& standing = match_.scoreboard().edit(*player);
        standing.finished = true;
        standing.finish_s = since_start(match_.seconds());
      }
    }
    match_.finish();
  }

  void check_on(Player& player, Fighter& fighter) {
    const CarMotion motion = match_.world().cars().motion(fighter.car);
    if (match_.state().off_the_world(motion.position)) {
      knock_out(player, fighter, "fell off");
      return match_.cars().remove(player);
    }
    if (distance(motion.position, fighter.stood_at) > kStillRadius) {
      fighter.stood_at = motion.position;
      fighter.stood_since_s = match_.seconds();
      fighter.warned = false;
    }
    const double still_s = match_.seconds() - fighter.stood_since_s;
    if (still_s > kStillLimitS) return knock_out(player, fighter, "stopped moving");
    if (player.entry.pilot) return player.entry.pilot->chase(prey_of(fighter.car, motion));
    if (still_s > kStillLimitS - kStillWarningS && !std::exchange(fighter.warned, true)) {
      match_.show({"banner", "Move, or you are out", 3}, player.info.id);
    }
  }

  /// Where to meet the contender that is quickest to get at.
  std::optional<Position> prey_of(CarId car, const CarMotion& self) {
    const Cars& cars = match_.world().cars();
    std::optional<Position> prey;
    float least = 1e9F;
    for (float radius = 30; !prey && radius < 1e4F; radius *= 4) {
      cars.near(self.position, radius, near_);
      for (const CarId other : near_) {
        if (other == car || !contender(other)) continue;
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

  void knock_out(Player& player, const Fighter& fighter, std::string_view how) {
    Standing& standing = match_.scoreboard().edit(player);
    standing.out = true;
    standing.finish_s = since_start(match_.seconds());
    player.entry.held = true;

    const Player* hitter = match_.state().lobby.roster.find(fighter.last_hitter);
    if (match_.seconds() - fighter.last_hit_s > kCreditS) hitter = nullptr;
    if (hitter) match_.add_score(hitter->info.id, kLastBlowPoints);
    const std::string line =
        hitter ? fmt::format("{} {}, thanks to {}.", player.info.name, how, hitter->info.name)
               : fmt::format("{} {}.", player.info.name, how);
    // In a large derby, only those concerned are told.
    if (fighters_.size() <= 32) {
      match_.say(line);
    } else if (hitter && !hitter->info.autopilot) {
      match_.say(line, hitter->info.id);
    }
    if (!player.info.autopilot) match_.show({"banner", "You are out", 4}, player.info.id);
  }

  void announce(const Player& winner) override {
    match_.say(fmt::format("{} wins the derby.", winner.info.name));
  }

  std::vector<Fighter> fighters_;  ///< By index of car.
  std::vector<Fighter*> wrecks_;
  std::vector<CarId> near_;
};

}  // namespace

std::unique_ptr<Mode> make_derby(LiveMatch& match) { return std::make_unique<Derby>(match); }

}  // namespace pileup::game
