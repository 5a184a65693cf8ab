// All of pileup-server, plus a mode of its own in C++: car football.
//
//     example-football football --cars 4
//
// The level `football` asks for the mode of that name, and a program's own wins over the built-in.

#include <pileup/app/daemon.h>

#include <utility>

namespace {

using pileup::Match;
using pileup::PlayerId;
using pileup::Position;
using pileup::TeamId;
using pileup::Vec3;

constexpr float kGoalDistance = 42, kGoalRadius = 9;
constexpr int kGoalsToWin = 3;

/// Team 1 attacks toward +Z, and team 2 toward -Z.
float attack(TeamId team) { return team == 1 ? 1.0F : -1.0F; }
Position target_of(TeamId team) { return {0, 0, attack(team) * kGoalDistance}; }

class Football final : public pileup::Mode {
 public:
  void start(Match& match) override {
    match.add_team("Red", {220, 50, 47});
    match.add_team("Blue", {38, 120, 220});
    match.set_policy({.fill_seats = true});
    for (const pileup::Team& team : match.teams()) {
      match.set_marker({.name = team.name,
                        .position = target_of(3 - team.id),
                        .radius = kGoalRadius,
                        .colour = team.colour});
    }
    ball_ = match.add_prop({.shapes = {{.type = pileup::ShapeType::kSphere, .radius = 1.2F}},
                            .mass = 25,
                            .restitution = 0.5F,
                            .damping = 0.3F},
                           {245, 245, 245});
    kick_off(match);
    // A ball that is stuck against a wall comes back to the middle.
    match.set_timer(10, true, [this, last = Position{}](Match& now) mutable {
      const Position ball = now.world().props().pose(ball_).position;
      if (distance(std::exchange(last, ball), ball) < 6) drop_ball(now);
    });
  }

  void join(Match& match, PlayerId player) override {
    match.set_team(player, match.smallest_team());
    line_up(match, player);
  }

  void contact(Match& match, const pileup::Contact& hit) override {
    const pileup::CarId car = hit.a.prop == ball_ ? hit.b.car : hit.a.car;
    if (car && (hit.a.prop == ball_ || hit.b.prop == ball_)) last_touch_ = match.owner(car);
  }

  void tick(Match& match) override {
    if (match.round().phase != pileup::Phase::kRunning) return;
    const Position ball = match.world().props().pose(ball_).position;
    if (match.off_the_world(ball)) return kick_off(match);
    for (const TeamId team : {1, 2}) {
      if (distance(ball, target_of(team)) < kGoalRadius) return score(match, team);
    }
    // Autopilots get behind the ball, and then drive through it.
    for (const PlayerId player : match.players()) {
      if (!match.car(player)) continue;
      const Vec3 shot = normalised(target_of(match.player(player).team) - ball);
      const Vec3 way = ball - match.world().cars().motion(match.car(player)).position;
      match.chase(player, dot(normalised(way), shot) > 0.4F ? ball - shot : ball - shot * 10);
    }
  }

 private:
  static void line_up(Match& match, PlayerId player) {
    const TeamId team = match.player(player).team;
    const Position spot{(player / 2 % 5) * 6.0 - 12, 0, -attack(team) * 25.0};
    match.spawn(player, pileup::Spawn{spot, team == 1 ? 0 : pileup::kPi});
  }

  /// A little off the middle, or two cars would meet it dead level.
  void drop_ball(Match& match) const {
    match.world().props().set_state(ball_,
                                    {.pose = {{static_cast<double>(match.tick() % 7) - 3, 3, 0}}});
  }

  void kick_off(Match& match) {
    drop_ball(match);
    for (const PlayerId player : match.players()) {
      if (match.competes(player)) line_up(match, player);
    }
    match.set_phase(pileup::Phase::kCountdown, 3);
  }

  void score(Match& match, TeamId team) {
    match.add_team_score(team, 1);
    if (match.has_player(last_touch_))
      match.add_score(last_touch_, match.player(last_touch_).team == team ? 1 : -1);
    const pileup::Team& scorers = match.teams()[team - 1];
    match.show({"banner", "Goal for " + scorers.name, 3});
    scorers.score < kGoalsToWin ? kick_off(match) : match.finish();
  }

  pileup::PropId ball_;
  PlayerId last_touch_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
  return pileup::run_daemon(argc, argv,
                            {{"football", [] { return std::make_unique<Football>(); }}});
}
