#include "app/server_search.h"

#include "pileup/physics/error.h"

namespace pileup::viewer {

const std::vector<FoundServer>& ServerSearch::update(float seconds) {
  constexpr float kInterval = 4;
  until_asking_s_ -= seconds;
  if (until_asking_s_ <= 0) {
    until_asking_s_ = kInterval;
    if (search_lan_) finder_.search_lan();
    // Looking up a name that is unknown can take seconds, so each is tried only once.
    std::erase_if(recent_, [&](const std::string& address) {
      try {
        finder_.ask(address);
      } catch (const InputError&) {
        return true;
      }
      return false;
    });
  }
  return finder_.update();
}

}  // namespace pileup::viewer
