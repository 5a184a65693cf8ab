// A server with a mode of its own: car football, with two autopilots on each side.
//
//     example-football [PORT [SECONDS]]
//
// Join it with pileup-client. It runs until it is interrupted, or for SECONDS.

#include <chrono>
#include <cmath>
#include <cstdio>
#include <map>
#include <stop_token>
#include <string>
#include <thread>

#include "pileup/server/server.h"

namespace {

using pileup::Match;
using pileup::PlayerId;
using pileup::Position;
using pileup::Vec3;

constexpr double kHalfWidth = 28, kHalfLength = 45, kHalfGoal = 10, kGoalDepth = 4;
constexpr pileup::Colour kTeamColours[] = {{220, 50, 47}, {38, 120, 220}};
constexpr int kGoalsToWin = 3;

/// Team 0 attacks toward +Z, and team 1 toward -Z.
float attack(int team) { return team == 0 ? 1.0F : -1.0F; }

pileup::Level pitch() {
  pileup::Level level{.name = "Pitch", .mode = "football", .spawns = {{{0, 0, -20}}}};
  pileup::Mesh& mesh = level.mesh;
  const auto quad = [&](Position corner, Vec3 u, Vec3 v, const pileup::Material& material) {
    const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
    const auto index = static_cast<std::uint32_t>(mesh.materials.size());
    mesh.materials.push_back(material);
    mesh.vertices.insert(mesh.vertices.end(), {corner, corner + u, corner + u + v, corner + v});
    mesh.triangles.push_back({{first, first + 1, first + 2}, index});
    mesh.triangles.push_back({{first, first + 2, first + 3}, index});
  };
  quad({-kHalfWidth, 0, -kHalfLength}, {2 * kHalfWidth, 0, 0}, {0, 0, 2 * kHalfLength},
       {.surface = pileup::Surface::kGrass, .colour = {80, 150, 70}});
  // The corners are cut off, or the ball would stay in them.
  const double x = kHalfWidth, z = kHalfLength, cut = 10;
  const Position rim[] = {{x - cut, 0, z},  {x, 0, z - cut},  {x, 0, cut - z},  {x - cut, 0, -z},
                          {cut - x, 0, -z}, {-x, 0, cut - z}, {-x, 0, z - cut}, {cut - x, 0, z}};
  for (int i = 0; i < 8; ++i) {
    quad(rim[i], rim[(i + 1) % 8] - rim[i], {0, 5, 0}, {.surface = pileup::Surface::kWall});
  }
  for (const int team : {0, 1}) {
    quad({-kHalfGoal, 0.02, -attack(team) * z}, {2 * kHalfGoal, 0, 0},
         {0, 0, attack(team) * float{kGoalDepth}},
         {.collides = false, .colour = kTeamColours[team]});
  }
  return level;
}

class Football final : public pileup::Mode {
 public:
  void start(Match& match) override {
    ball_ = match.add_prop({.shapes = {{.type = pileup::ShapeType::kSphere, .radius = 1.2F}},
                            .mass = 25,
                            .restitution = 0.5F,
                            .damping = 0.3F},
                           {245, 245, 245});
    kick_off(match);
  }

  void join(Match& match, PlayerId player) override {
    int lead = 0;
    for (const auto& [other, team] : teams_) lead += team == 0 ? 1 : -1;
    const int team = teams_[player] = lead > 0 ? 1 : 0;
    match.set_colour(player, kTeamColours[team]);
    line_up(match, player);
  }

  void leave(Match& /*match*/, PlayerId player) override { teams_.erase(player); }

  void contact(Match& match, const pileup::Contact& hit) override {
    const pileup::CarId car = hit.a.prop == ball_ ? hit.b.car : hit.a.car;
    if (car && (hit.a.prop == ball_ || hit.b.prop == ball_)) last_touch_ = match.owner(car);
  }

  void tick(Match& match) override {
    if (match.round().phase != pileup::Phase::kRunning) return;
    const Position ball = match.world().props().pose(ball_).position;
    if (ball.y < -5) return kick_off(match);
    if (std::abs(ball.x) < kHalfGoal && std::abs(ball.z) > kHalfLength - kGoalDepth) {
      return score(match, ball.z > 0 ? 0 : 1);
    }
    // Nobody can get behind a ball that lies against a side wall, so it is eased off.
    if (std::abs(ball.x) > kHalfWidth - 5) {
      match.world().props().apply_impulse(ball_, {ball.x > 0 ? -2.0F : 2.0F, 0, 0});
    }
    // Autopilots get behind the ball, and then drive through it.
    for (const auto& [player, team] : teams_) {
      if (!match.car(player)) continue;
      const Vec3 shot = normalised(Position{0, ball.y, attack(team) * kHalfLength} - ball);
      const Vec3 way = ball - match.world().cars().motion(match.car(player)).position;
      match.chase(player, dot(normalised(way), shot) > 0.4F ? ball - shot : ball - shot * 10);
    }
  }

 private:
  void line_up(Match& match, PlayerId player) {
    const int team = teams_.at(player);
    const Position spot{(player / 2 % 5) * 6.0 - 12, 0, -attack(team) * 25.0};
    match.spawn(player, pileup::Spawn{spot, team == 0 ? 0 : pileup::kPi});
  }

  void kick_off(Match& match) {
    match.world().props().set_state(ball_, {.pose = {{0, 3, 0}}});
    for (const auto& [player, team] : teams_) line_up(match, player);
    match.show({"score", score_line()});
    match.set_phase(pileup::Phase::kCountdown, 3);
  }

  void score(Match& match, int team) {
    const auto scorer = teams_.find(last_touch_);
    if (scorer != teams_.end()) match.add_score(last_touch_, scorer->second == team ? 1 : -1);
    ++goals_[team];
    match.show({"banner", "Goal! " + score_line(), 3});
    std::puts(score_line().c_str());
    if (goals_[team] < kGoalsToWin) return kick_off(match);
    match.show({"score", score_line()});
    match.finish();
  }

  std::string score_line() const {
    return "Red " + std::to_string(goals_[0]) + " : " + std::to_string(goals_[1]) + " Blue";
  }

  pileup::PropId ball_;
  std::map<PlayerId, int> teams_;
  PlayerId last_touch_ = 0;
  int goals_[2] = {};
};

}  // namespace

int main(int argc, char** argv) try {
  pileup::ServerOptions options;
  if (argc > 1) options.port = static_cast<std::uint16_t>(std::stoi(argv[1]));
  options.bind = "127.0.0.1";  // Take this out to let other machines in.
  options.stop_on_signals = true;
  options.settings.rules.cars = 4;
  options.modes.push_back({"football", [] { return std::make_unique<Football>(); }});
  const std::chrono::seconds limit(argc > 2 ? std::stoi(argv[2]) : 0);

  pileup::Server server(pileup::prepare_level(pitch()), options);
  std::printf("football on %s\n", server.address().c_str());
  std::fflush(stdout);
  std::jthread timer;
  if (limit.count() > 0) {
    timer = std::jthread([&](const std::stop_token& ended) {
      const auto full_time = std::chrono::steady_clock::now() + limit;
      while (std::chrono::steady_clock::now() < full_time) {
        if (ended.stop_requested()) return;
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
      }
      server.stop("Full time");
    });
  }
  server.run();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "football: %s\n", error.what());
  return 1;
}
