// A native player for the browser's tests. It stands still, and prints the chat and what it sees.
#include <fmt/format.h>

#include <thread>

#include "pileup/sdk/client.h"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  pileup::Client client({.address = argv[1], .name = "Native"});
  for (int frame = 0; client.state() != pileup::ClientState::kDisconnected; ++frame) {
    std::this_thread::sleep_for(std::chrono::milliseconds(25));
    client.set_input({.controls = {.handbrake = true}});
    client.update();
    for (const pileup::ChatLine& line : client.take_chat())
      fmt::print("heard {}: {}\n", line.name, line.text);
    if (frame % 8 != 0) continue;
    for (const pileup::SceneCar& car : client.scene().cars) {
      fmt::print("car {} {{\"x\":{},\"z\":{},\"speed\":{},\"damage\":{}}}\n", car.owner,
                 car.pose.position.x, car.pose.position.z, length(car.velocity), car.damage);
    }
    std::fflush(stdout);
  }
  return 0;
}
