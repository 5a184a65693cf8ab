#include "pileup/replication/reliable_state.h"

#include <algorithm>
#include <utility>

#include "facts.h"

namespace pileup::replication {
namespace {

/// A subscriber that is further behind than this misses the oldest lines.
constexpr std::size_t kChatLinesKept = 64;
/// These places go ahead of the rest, which in a large field change faster than they can be sent.
constexpr std::size_t kLeadingPlaces = 10;
/// Twice a second, until the results.
constexpr std::size_t kStandingsBytes = 600;
/// Keeps one message within wire::kMaxEventsPerMessage.
constexpr std::int64_t kLargestAllowance = 8192;

/// A prop on the move is logged now and then, for those too far away to have it in snapshots.
constexpr std::uint64_t kMovingPoseSeconds = 5;
constexpr double kMovingPoseMetres = 5;
/// Props that only settle when a round begins are not worth telling.
constexpr std::uint64_t kSettlingSeconds = 5;
constexpr double kSettlingMetres = 0.005;

}  // namespace

void ReliableState::Subscriber::enqueue(std::string_view events) {
  overflowed_ = overflowed_ || queue_.size() + events.size() > kMostQueuedBytes;
  if (overflowed_) return;
  queue_ += events;
  queued_sizes_.push_back(static_cast<std::uint32_t>(events.size()));
}

bool ReliableState::Subscriber::take_queued(std::size_t limit, std::string& out) {
  std::size_t bytes = 0;
  auto size = queued_sizes_.begin();
  while (size != queued_sizes_.end() && out.size() + bytes < limit) bytes += *size++;
  out.append(queue_, 0, bytes);
  queue_.erase(0, bytes);
  removals_waiting_ -= std::min(removals_waiting_, bytes);
  queued_sizes_.erase(queued_sizes_.begin(), size);
  return bytes != 0;
}

ReliableState::ReliableState(const game::Game& game) : game_(game) {
  while (logs_.size() < kLogs) {
    logs_.emplace_back([this](const ChangeLog::Key& key, std::string& out) { describe(key, out); });
  }
}

void ReliableState::update() {
  const game::TickEvents& events = game_.events();
  tick_ = game_.tick();
  if (events.new_world) start_world();
  if (events.round) logs_[kRules].touch({kRoundFact});
  for (const std::uint32_t spec : events.specs) logs_[kRules].touch({kSpecFact, spec});
  note_players(events);
  note_bodies(events);
  note_poses();
  note_mode_facts(events);

  const bool own_rows = events.standings || !events.scores.empty();
  for (const game::Addressed<ChatLine>& line : events.chat) {
    if (line.to != kEveryone || line.content.team != 0) continue;
    if (chat_.size() == kChatLinesKept) chat_.pop_front();
    wire::append(line.content, chat_.emplace_back());
    ++chat_end_;
  }
  std::uint64_t changes = chat_end_;
  for (const ChangeLog& log : logs_) changes += log.new_cursor().since;
  if (std::exchange(changes_, changes) != changes || own_rows || events.new_world) ++revision_;
}

void ReliableState::post(const wire::ServerLoad& load, const wire::Pings& pings) {
  pings_.clear();
  if (!pings.rows.empty()) wire::append(pings, pings_);
  load_.clear();
  wire::append(load, load_);
  load_tick_ = tick_;
}

void ReliableState::start_world() {
  for (std::size_t log = 0; log < kLogs; ++log) {
    if (log != kRoster) logs_[log].clear();
  }
  standings_.clear();
  logged_places_.clear();
  logged_joints_.clear();
  fields_.clear();
  standings_stale_ = true;
  load_spread_ = static_cast<std::uint32_t>(game_.world().tick_rate() * 3 / 4);

  logs_[kRules].touch({kRoundFact});
  for (const std::uint32_t spec : game_.changed_specs()) logs_[kRules].touch({kSpecFact, spec});
}

void ReliableState::note_players(const game::TickEvents& events) {
  // Most rows come out of a new round as they went in, once all its people have joined.
  const std::uint64_t world_tick = game_.world().tick();
  for (const PlayerId id : world_tick == 1 ? game_.players() : std::span(events.players)) {
    const PlayerInfo* player = world_tick > 0 ? game_.player(id) : nullptr;
    if (!player || players_[id] == *player) continue;
    players_[id] = *player;
    logs_[kRoster].touch({kPlayerFact, id});
  }
  for (const PlayerId id : events.left) {
    players_.erase(id);
    wire::append(wire::PlayerLeft{id}, logs_[kRoster].end({kPlayerFact, id}));
    if (!game_.standing(id) && standings_.erase(id) != 0)
      logs_[kStandings].end({kStandingFact, id});
  }
  standings_stale_ = standings_stale_ || events.standings;
  for (const PlayerId id : events.scores) {
    const auto known = standings_.find(id);
    const Standing* row = game_.standing(id);
    if (known == standings_.end() || !row) continue;
    known->second = *row;
    logs_[kStandings].touch({kStandingFact, id});
  }
}

void ReliableState::note_bodies(const game::TickEvents& events) {
  ChangeLog& log = logs_[kBodies];
  for (const PropId id : events.props_removed) {
    if (!log.contains({kPropFact, id_number(id)})) continue;
    wire::append(wire::PropRemoved{id}, log.end({kPropFact, id_number(id)}));
    log.end({kPoseFact, id_number(id)});
  }
  for (const PropId id : events.props_added) {
    const game::AddedProp* added = game_.added_prop(id);
    if (!added || added->ball) continue;
    wire::append(wire::PropAdded{id, added->prop}, log.set({kPropFact, id_number(id)}));
  }
  for (const JointId id : game_.world().joints().changed()) note_joint(id);
}

void ReliableState::note_joint(JointId id) {
  const Joints& joints = game_.world().joints();
  const ChangeLog::Key key{kJointFact, id.index};
  const bool logged = logs_[kBodies].contains(key);
  // A client works out a loose part's hinge for itself.
  if (joints.contains(id) ? game_.loose_part(joints.ends(id)[1].body.prop) != nullptr
                          : !logged && id.index >= game_.level().joints.size())
    return;
  if (!joints.contains(id)) {
    const std::span<const JointId> all = joints.all();
    if (std::ranges::binary_search(all, id.index, {}, &JointId::index)) return;  // Replaced.
    return wire::append(wire::JointUpdate{id, true}, logs_[kBodies].set(key));
  }
  const std::vector<LevelJoint>& given = game_.level().joints;
  if (!logged && game_.world().tick() <= 1 && id.index < given.size() && !joints.broken(id) &&
      joints.def(id) == given[id.index].def) {
    return;
  }
  wire::append(wire::JointUpdate{id, false, joints.broken(id), joints.def(id), joints.ends(id)},
               logs_[kBodies].set(key));
  logged_joints_[id.index] = id;
}

void ReliableState::note_poses() {
  const World& world = game_.world();
  const Props& props = world.props();
  const std::size_t level_props = game_.level().props.size();
  const auto second = static_cast<std::uint64_t>(world.tick_rate());
  for (const PropId id : props.moved()) {
    if (!props.contains(id)) continue;
    const bool asleep = props.asleep(id);
    if (!asleep && (world.tick() + id.index) % (kMovingPoseSeconds * second) != 0) continue;
    // A mode's prop shares a log with its PropAdded, so that it cannot overtake that.
    const bool added = id.index >= level_props;
    if (added && !logs_[kBodies].contains({kPropFact, id_number(id)})) continue;
    ChangeLog& log = logs_[added ? kBodies : kPoses];
    const ChangeLog::Key key{kPoseFact, id_number(id)};

    if (id.index >= logged_places_.size()) logged_places_.resize(id.index + std::size_t{1});
    const bool logged = log.contains(key);
    const Pose pose = props.pose(id), first = props.def(id).pose;
    const double moved =
        distance(pose.position, logged ? logged_places_[id.index] : first.position);
    const bool settling = !logged && world.tick() < kSettlingSeconds * second &&
                          moved < kSettlingMetres &&
                          std::abs(dot(pose.rotation, first.rotation)) > 0.999999F;
    if (asleep ? settling : moved < kMovingPoseMetres) continue;
    logged_places_[id.index] = pose.position;
    log.touch(key);
  }
}

void ReliableState::note_standings() {
  standings_stale_ = false;
  const auto lost_its_row = [&](const auto& entry) {
    if (game_.standing(entry.first)) return false;
    wire::append(Standing{entry.first}, logs_[kStandings].end({kStandingFact, entry.first}));
    return true;
  };
  std::erase_if(standings_, lost_its_row);
  for (const Standing& row : game_.standings()) {
    Standing& known = standings_[row.player];
    if (known == row) continue;
    known = row;
    logs_[kStandings].touch({kStandingFact, row.player});
  }
}

void ReliableState::describe(const ChangeLog::Key& key, std::string& out) const {
  const auto index = static_cast<std::uint32_t>(key.id);
  switch (static_cast<FactType>(key.type)) {
    case kRoundFact: return wire::append(game_.round(), out);
    case kSpecFact:
      return wire::append(wire::SpecChange{index, game_.world().cars().specs()[index]}, out);
    case kPlayerFact:
      if (const auto row = players_.find(index); row != players_.end())
        wire::append(row->second, out);
      return;
    case kStandingFact:
      if (const auto row = standings_.find(index); row != standings_.end()) {
        wire::append(row->second, out);
      }
      return;
    case kPoseFact: {
      const Props& props = game_.world().props();
      const PropId id{index, static_cast<std::uint32_t>(key.id >> 32)};
      if (!props.contains(id)) return;
      return wire::append(wire::PropPose{id, game_.tick(), props.pose(id), props.asleep(id)}, out);
    }
    case kTeamFact: return wire::append(game_.teams()[index - 1], out);
    // These are encoded as they change.
    case kMarkerFact:
    case kEffectsFact:
    case kPropFact:
    case kJointFact:
    case kCarFieldFact:
    case kPropFieldFact: return;
  }
}

ReliableState::Subscriber ReliableState::subscribe(PlayerId player, bool roster) const {
  Subscriber subscriber;
  subscriber.player_ = player;
  subscriber.roster_ = roster;
  subscriber.chat_ = chat_end_;
  subscriber.load_tick_ = load_tick_;
  subscriber.cursors_[kRoster] = logs_[kRoster].new_cursor();
  restart(subscriber);
  std::string text;
  for (const ScreenText& lasting : game_.texts()) {
    text.clear();
    wire::append(lasting, text);
    subscriber.enqueue(text);
  }
  if (const Choice* open = game_.choice(player)) {
    text.clear();
    wire::append(*open, text);
    subscriber.enqueue(text);
  }
  return subscriber;
}

void ReliableState::restart(Subscriber& subscriber) const {
  subscriber.team_ = 0;
  for (int topic = 0; topic < kTopics; ++topic) {
    if (topic != kRoster) subscriber.cursors_[topic] = logs_[topic].new_cursor();
  }
  subscriber.revision_ = 0;
  subscriber.own_standing_ = {subscriber.player_};
  subscriber.leaders_.clear();
  subscriber.results_round_.reset();
}

bool ReliableState::read(Subscriber& subscriber, std::int64_t allowance, std::string& out) {
  const std::int64_t usable = std::min(allowance, kLargestAllowance) - subscriber.debt_;
  const std::size_t start = out.size();
  if (usable > 0) {
    if (subscriber.roster_ && standings_stale_) note_standings();
    const bool load = load_due(subscriber);
    if (load) {
      out += load_;
      if (subscriber.roster_) out += pings_;
      subscriber.load_tick_ = load_tick_;
    }
    read_own_rows(subscriber, load, out);
    follow_team(subscriber);
    if (read_shared(subscriber, start + static_cast<std::size_t>(usable), out)) {
      subscriber.revision_ = revision_;
    }
  }
  subscriber.debt_ =
      std::max<std::int64_t>(0, static_cast<std::int64_t>(out.size() - start) - usable);
  return static_cast<std::int64_t>(out.size() - start) >= usable && has_unread(subscriber);
}

void ReliableState::read_own_rows(Subscriber& subscriber, bool with_load, std::string& out) const {
  const PlayerInfo* info = game_.player(subscriber.player_);
  if (info && *info != subscriber.own_info_) wire::append(subscriber.own_info_ = *info, out);
  const Standing* row = game_.standing(subscriber.player_);
  const Standing standing = row ? *row : Standing{subscriber.player_};
  // In a large field places change all the time. For a bot, that is not worth a datagram of its
  // own.
  if (!subscriber.roster_ && !with_load && game_.round().phase != Phase::kResults) {
    Standing moved = subscriber.own_standing_;
    moved.place = standing.place;
    moved.next_checkpoint = standing.next_checkpoint;
    moved.gap_s = standing.gap_s;
    if (moved == standing && row && subscriber.own_standing_.place != 0) return;
  }
  if (standing != subscriber.own_standing_) wire::append(subscriber.own_standing_ = standing, out);

  const std::span<const Standing> rows = game_.standings();
  if (!subscriber.roster_ || rows.size() <= 2 * kLeadingPlaces) return;
  subscriber.leaders_.resize(kLeadingPlaces);
  for (std::size_t i = 0; i < kLeadingPlaces; ++i) {
    if (rows[i] != subscriber.leaders_[i]) wire::append(subscriber.leaders_[i] = rows[i], out);
  }
}

/// Returns whether there is no more to read.
bool ReliableState::read_shared(Subscriber& subscriber, std::size_t limit, std::string& out) {
  const Round& round = game_.round();
  const bool results = round.phase == Phase::kResults;
  const auto waiting = [&](int topic) {
    return (subscriber.roster_ || topic < kRoster) &&
           logs_[subscriber.log_for(topic)].has_unread(subscriber.cursors_[topic]);
  };
  std::size_t standings_left = limit;
  if (!results) standings_left = game_.tick() >= subscriber.next_standings_ ? kStandingsBytes : 0;
  subscriber.chat_ = std::max(subscriber.chat_, chat_end_ - chat_.size());

  constexpr int kQueue = kTopics, kChat = kTopics + 1, kSources = kTopics + 2;
  for (int idle = 0; idle < kSources && out.size() < limit;) {
    const int source = subscriber.next_source_;
    subscriber.next_source_ = (source + 1) % kSources;
    const std::size_t before = out.size();
    if (source == kQueue && !subscriber.queue_.empty()) {
      subscriber.take_queued(before + (limit - before + 1) / 2, out);
    } else if (source == kChat && subscriber.chat_ < chat_end_) {
      out += chat_[chat_.size() - (chat_end_ - subscriber.chat_++)];
    } else if (source < kTopics && waiting(source) &&
               (source != kStandings || standings_left > 0) &&
               (source != kOwnTeam || subscriber.removals_waiting_ == 0)) {
      logs_[subscriber.log_for(source)].read_one(subscriber.cursors_[source], out);
      if (source == kStandings) {
        standings_left -= std::min(standings_left, out.size() - before);
        subscriber.next_standings_ =
            game_.tick() + static_cast<std::uint64_t>(game_.world().tick_rate() / 2);
      }
    } else {
      ++idle;
      continue;
    }
    idle = 0;
  }

  const bool rows_waiting = waiting(kRules) || waiting(kRoster) || waiting(kStandings);
  if (results && !rows_waiting && subscriber.results_round_ != round.number) {
    subscriber.results_round_ = round.number;
    wire::append(wire::ResultsComplete{round.number}, out);
  }
  return !rows_waiting && !waiting(kBodies) && !waiting(kPoses) && !waiting(kOwnTeam) &&
         subscriber.chat_ == chat_end_;
}

void ReliableState::tidy(std::span<const Subscriber* const> subscribers) {
  const World& world = game_.world();
  end_orphaned_fields();
  std::erase_if(logged_joints_, [&](const auto& entry) {
    const bool gone = !world.joints().contains(entry.second);
    if (gone) note_joint(entry.second);
    return gone;
  });

  std::array<std::uint64_t, kLogs> passed{};
  for (std::size_t log = 0; log < kLogs; ++log) passed[log] = logs_[log].new_cursor().since;
  for (const Subscriber* subscriber : subscribers) {
    for (int topic = 0; topic < (subscriber->roster_ ? kTopics : kRoster); ++topic) {
      std::uint64_t& least = passed[subscriber->log_for(topic)];
      least = std::min(least, subscriber->cursors_[topic].passed());
    }
  }
  for (std::size_t log = 0; log < kLogs; ++log) logs_[log].forget(passed[log]);
}

bool ReliableState::left_behind(const Subscriber& subscriber) const {
  for (int topic = 0; topic < (subscriber.roster_ ? kTopics : kRoster); ++topic) {
    if (logs_[subscriber.log_for(topic)].left_behind(subscriber.cursors_[topic])) return true;
  }
  return subscriber.overflowed_;
}

}  // namespace pileup::replication
