#include "lobby/lobby.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "lobby/opponents.h"
#include "pileup/base/text.h"

namespace pileup::game {
namespace {

constexpr std::array<Colour, 12> kPaints{{{220, 50, 47},
                                          {38, 120, 220},
                                          {245, 190, 30},
                                          {50, 170, 80},
                                          {240, 120, 25},
                                          {140, 80, 200},
                                          {30, 190, 190},
                                          {235, 90, 160},
                                          {235, 235, 230},
                                          {150, 205, 50},
                                          {40, 55, 120},
                                          {130, 85, 50}}};

}  // namespace

std::uint32_t Lobby::spec_index(std::string_view name) const {
  return find_spec(specs, name).value_or(0);
}

std::vector<std::string> Lobby::allowed_specs() const {
  std::vector<std::string> names = plan.cars;
  std::erase_if(names, [&](const std::string& name) { return !has_spec(name); });
  for (std::string& name : names) name = specs[spec_index(name)].name;
  if (names.empty()) std::ranges::transform(specs, std::back_inserter(names), &CarSpec::name);
  return names;
}

std::string Lobby::allowed_spec(const std::string& name) const {
  if (plan.cars.empty()) return specs[spec_index(name)].name;
  const std::vector<std::string> names = allowed_specs();
  return std::ranges::count(names, name) != 0 ? name : names.front();
}

Player& Lobby::admit(Player player, std::optional<Colour> colour) {
  player.info.id = ++last_id;
  player.info.colour = player.colour = colour.value_or(kPaints[(last_id - 1) % kPaints.size()]);
  player.car = specs[spec_index(player.info.car)].name;
  player.info.car = allowed_spec(player.car);
  player.info.watching = true;
  return roster.add(std::move(player));
}

Player& Lobby::add_autopilot(bool fills_seat) {
  Player player;
  player.info.autopilot = true;
  player.fills_seat = fills_seat;
  player.info.name = autopilot_name(roster.ids().size() - roster.people().size());
  player.info.car = opponent_of(player, rules).spec;
  return admit(std::move(player));
}

void tell(TickEvents& events, PlayerId to, std::string_view text) {
  events.chat.push_back({to, {.text = plain_text(text, kMaxChatBytes)}});
}

}  // namespace pileup::game
