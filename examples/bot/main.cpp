// A bot that plays tag: it drives at the nearest car, and says so when it gets there.
//   example-bot [HOST:PORT] [SECONDS]
#include <pileup/sdk/client.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <exception>
#include <string>
#include <thread>

namespace {

const pileup::SceneCar* nearest_other(const pileup::Scene& scene, const pileup::SceneCar& own) {
  const pileup::SceneCar* nearest = nullptr;
  for (const pileup::SceneCar& car : scene.cars) {
    if (car.id == own.id) continue;
    if (nearest == nullptr || distance(car.pose.position, own.pose.position) <
                                  distance(nearest->pose.position, own.pose.position)) {
      nearest = &car;
    }
  }
  return nearest;
}

pileup::Controls chase(const pileup::SceneCar& own, const pileup::SceneCar* target) {
  if (target == nullptr) return {.throttle = 0.3F, .steer = 1};
  // In a car's own frame +Z is forward and +X is left.
  const pileup::Vec3 seen =
      rotate(inverse(own.pose.rotation), target->pose.position - own.pose.position);
  return {.throttle = seen.z > 0 ? 1 : 0.4F,
          .steer = std::clamp(-2 * pileup::heading_of(seen), -1.0F, 1.0F)};
}

int play(const std::string& address, double seconds) {
  pileup::Hub hub;
  pileup::Client client(hub, {.address = address, .name = "Tag"});
  double last_boast = 0, metres = 0;

  for (double played = 0; played < seconds;) {
    const double before = hub.now();
    std::this_thread::sleep_for(std::chrono::milliseconds(16));
    client.update();
    if (client.state() == pileup::ClientState::kDisconnected) {
      std::fprintf(stderr, "%s\n", client.ending().message.c_str());
      return 1;
    }
    if (client.state() == pileup::ClientState::kPlaying) played += hub.now() - before;

    const pileup::Scene& scene = client.scene();
    const pileup::SceneCar* own = scene.find(scene.own_car);
    if (own == nullptr) continue;
    metres += length(own->velocity) * (hub.now() - before);
    const bool tagged = std::ranges::any_of(scene.impacts, [&](const pileup::Contact& hit) {
      return hit.a.car && hit.b.car && (hit.a.car == own->id || hit.b.car == own->id);
    });
    client.set_input({.controls = chase(*own, nearest_other(scene, *own))});
    if (tagged && hub.now() > last_boast + 5) {
      client.send_chat("Tag!");
      last_boast = hub.now();
    }
  }
  std::printf("drove %.0f m on %s\n", metres, client.session().server_name.c_str());
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return play(argc > 1 ? argv[1] : "localhost", argc > 2 ? std::stod(argv[2]) : 60);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
