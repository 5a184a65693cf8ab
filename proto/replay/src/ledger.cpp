#include "pileup/replay/ledger.h"

#include "pileup/physics/error.h"

namespace pileup::replay {
namespace {

/// Keeps the object that is there if it is equal, since viewers cache by its address.
template <class T>
void share(std::shared_ptr<const T>& kept, const T& value) {
  if (!kept || *kept != value) kept = std::make_shared<const T>(value);
}

template <class Entry>
void erase_prop(std::map<std::uint32_t, Entry>& entries, PropId id) {
  const auto entry = entries.find(id.index);
  if (entry != entries.end() && entry->second.id.generation <= id.generation) entries.erase(entry);
}

float seconds_left(const Ledger::Text& entry, std::uint64_t tick, int tick_rate) {
  return entry.text.seconds -
         static_cast<float>(tick - entry.since_tick) / static_cast<float>(tick_rate);
}

struct Bookkeeper {
  void operator()(const Round& round) const { ledger.round = round; }
  void operator()(const PlayerInfo& player) const { ledger.players[player.id] = player; }
  void operator()(const wire::SpecChange& change) const {
    ledger.specs[change.index] = change.spec;
  }
  void operator()(const wire::PlayerLeft& left) const {
    ledger.players.erase(left.player);
    ledger.standings.erase(left.player);
  }
  void operator()(const Standing& standing) const {
    ledger.standings[standing.player] = standing;
    if (standing.place == 0) ledger.standings.erase(standing.player);
  }
  void operator()(const ScreenText& text) const {
    ledger.texts[text.slot] = {text, tick};
    if (text.text.empty()) ledger.texts.erase(text.slot);
  }
  void operator()(const wire::PropAdded& added) const {
    Ledger::AddedProp& prop = ledger.added_props[added.id.index];
    prop.id = added.id;
    share(prop.look, added.prop);
  }
  void operator()(const wire::PropRemoved& removed) const {
    erase_prop(ledger.added_props, removed.id);
    erase_prop(ledger.props, removed.id);
  }
  void operator()(const wire::JointUpdate& update) const {
    Ledger::Joint& joint = ledger.joints[update.id.index];
    joint = {update.id, update.broken, joint.def, update.ends};
    share(joint.def, update.def);
    if (update.removed) ledger.joints.erase(update.id.index);
  }
  /// The rest leave nothing behind.
  void operator()(const auto&) const {}

  Ledger& ledger;
  std::uint64_t tick;
};

}  // namespace

void Ledger::apply(const Frame& frame, int tick_rate) {
  for (const wire::ServerEvent& event : frame.events)
    std::visit(Bookkeeper{*this, frame.tick}, event);
  for (const PropSample& prop : frame.props) props[prop.id.index] = prop;
  std::erase_if(texts, [&](const auto& entry) {
    return entry.second.text.seconds > 0 && seconds_left(entry.second, frame.tick, tick_rate) <= 0;
  });
  if (players.size() + standings.size() + texts.size() + added_props.size() + joints.size() >
      kMaxFrameEvents)
    throw InputError("the world is too large");
}

void Ledger::restate(Frame& frame, int tick_rate) const {
  std::vector<wire::ServerEvent>& events = frame.events;
  events.emplace_back(round);
  for (const auto& [id, player] : players) events.emplace_back(player);
  for (const auto& [id, standing] : standings) events.emplace_back(standing);
  for (const auto& [index, spec] : specs) events.emplace_back(wire::SpecChange{index, spec});
  for (const auto& [index, prop] : added_props)
    events.emplace_back(wire::PropAdded{prop.id, *prop.look});
  for (const auto& [index, joint] : joints)
    events.emplace_back(wire::JointUpdate{joint.id, false, joint.broken, *joint.def, joint.ends});
  for (const auto& [slot, entry] : texts) {
    const float seconds = entry.text.seconds > 0 ? seconds_left(entry, frame.tick, tick_rate) : 0;
    events.emplace_back(ScreenText{slot, entry.text.text, seconds});
  }
  frame.props.clear();
  for (const auto& [index, prop] : props) frame.props.push_back(prop);
}

}  // namespace pileup::replay
