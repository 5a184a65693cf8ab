// The part of ReliableState that modes make: teams, fields, markers and effects.
#include "facts.h"
#include "pileup/replication/reliable_state.h"

namespace pileup::replication {

void ReliableState::note_mode_facts(const game::TickEvents& events) {
  if (events.teams) {
    for (const Team& team : game_.teams()) logs_[kRules].touch({kTeamFact, team.id});
  }
  for (const game::FieldChange& change : events.fields) note_field(change);
  for (const auto& [marker, team, removed] : events.markers) {
    ChangeLog& log = logs_[team == 0 ? std::size_t{kBodies} : log_of_team(team)];
    const ChangeLog::Key key{kMarkerFact, 0, marker.name};
    removed ? wire::append(wire::MarkerRemoved{marker.name}, log.end(key))
            : wire::append(marker, log.set(key));
  }
  // With the rules, so that no crowd of bodies makes word of a boost late.
  for (const CarEffects& effects : events.effects) {
    const ChangeLog::Key key{kEffectsFact, id_number(effects.car)};
    wire::append(effects, effects.empty() ? logs_[kRules].end(key) : logs_[kRules].set(key));
  }
}

void ReliableState::note_field(const game::FieldChange& change) {
  const auto& [body, field, team] = change;
  const ChangeLog::Key key{body.car ? kCarFieldFact : kPropFieldFact,
                           body.car ? id_number(body.car) : id_number(body.prop), field.name};
  const bool removed = field.value.empty();
  if (removed) {
    fields_.erase({key, team});
  } else {
    fields_.try_emplace({key, team}, body);
  }
  ChangeLog& log = logs_[team == 0 ? std::size_t{kBodies} : log_of_team(team)];
  wire::append(wire::FieldUpdate{body, field}, removed ? log.end(key) : log.set(key));
}

void ReliableState::end_orphaned_fields() {
  const World& world = game_.world();
  std::vector<game::FieldChange> orphans;
  for (const auto& [key, body] : fields_) {
    if (!(body.car ? world.cars().contains(body.car) : world.props().contains(body.prop)))
      orphans.push_back({body, {key.first.name, {}}, key.second});
  }
  for (const game::FieldChange& orphan : orphans) note_field(orphan);
}

void ReliableState::follow_team(Subscriber& subscriber) const {
  const TeamId team = subscriber.own_info_.team;
  if (team == subscriber.team_) return;
  logs_[log_of_team(subscriber.team_)].for_each_key([&](const ChangeLog::Key& key) {
    const auto index = static_cast<std::uint32_t>(key.id);
    const auto generation = static_cast<std::uint32_t>(key.id >> 32);
    const BodyId body = key.type == kCarFieldFact ? BodyId(CarId{index, generation})
                                                  : BodyId(PropId{index, generation});
    std::string removal;
    key.type == kMarkerFact ? wire::append(wire::MarkerRemoved{key.name}, removal)
                            : wire::append(wire::FieldUpdate{body, {key.name, {}}}, removal);
    subscriber.enqueue(removal);
  });
  subscriber.team_ = team;
  subscriber.cursors_[kOwnTeam] = logs_[log_of_team(team)].new_cursor();
  subscriber.removals_waiting_ = subscriber.queue_.size();
}

}  // namespace pileup::replication
