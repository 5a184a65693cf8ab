// How connections end, and what is asked of them. client_messages.cpp has what clients say.
#include "clients.h"

#include <algorithm>

#include "pileup/base/log.h"
#include "pileup/base/text.h"

namespace pileup::core {
namespace {

/// A client that answers no snapshot for this long is not reading them.
constexpr std::uint64_t kUnansweredSeconds = 15;

}  // namespace

ClientConnection* Clients::find(transport::ConnectionId connection) const {
  ClientConnection* client =
      connection.index < clients_.size() ? clients_[connection.index].get() : nullptr;
  const bool open =
      client && client->connection == connection && client->state != JoinState::kClosed;
  return open ? client : nullptr;
}

ClientConnection* Clients::find(PlayerId player) const {
  const Seat* seat = seats_.find(player);
  return seat ? find(seat->connection) : nullptr;
}

Visitor Clients::describe(const Seat& seat) const {
  const PlayerInfo* info = context_.game.player(seat.player);
  return {seat.player, info ? info->name : "", seat.key.text(), seat.address.text(),
          info ? info->role : Role::kPlayer};
}

std::optional<Visitor> Clients::visitor(PlayerId player) const {
  if (const Seat* seat = seats_.find(player)) return describe(*seat);
  const auto gone = std::ranges::find(just_left_, player, &Visitor::player);
  return gone == just_left_.end() ? std::nullopt : std::optional(*gone);
}

void Clients::close(ClientConnection& client, transport::Reason reason, std::string_view text) {
  if (client.state == JoinState::kClosed) return;
  context_.listener.disconnect(client.connection, reason, text);
  ended(client, reason);
}

void Clients::ended(ClientConnection& client, transport::Reason reason) {
  const bool seated = std::exchange(client.state, JoinState::kClosed) != JoinState::kGreeting;
  --open_;
  ++(seated ? disconnects_ : refusals_)[static_cast<std::size_t>(reason)];
  if (!seated) return;
  Seat& seat = *seats_.find(client.key);
  if (seat.connection != client.connection) return;  // A newer connection has it.
  const ServerSettings& settings = context_.options.settings;
  // A link that only fails on the way down looks like a client that does not keep up.
  const bool dropped =
      reason == transport::Reason::kTimedOut || reason == transport::Reason::kBacklog;
  if (!dropped || seat.player == 0 || settings.grace_s == 0)
    return leave(seat, transport::name(reason));

  log::info("{} dropped out, and may resume within {} s", describe(seat).name, settings.grace_s);
  context_.game.set_input(seat.player, wire::unpack(replication::InputBuffer::kBraking));
  seats_.hold(seat, context_.clock.now() + transport::from_seconds(settings.grace_s));
  // Otherwise one address could fill the server by dropping out under ever new keys.
  if (settings.max_per_address == 0 || seat.address.is_loopback()) return;
  if (const Seat* oldest = seats_.surplus(seat.address, settings.max_per_address)) {
    leave(*oldest, transport::name(transport::Reason::kAddressFull));
  }
}

void Clients::leave(const Seat& seat, std::string_view why) {
  const Visitor who = describe(seat);
  seats_.release(seat);
  if (who.player == 0) return;
  log::info("{} left: {}", who.name, why);
  just_left_.push_back(who);
  context_.game.apply(game::LeaveCommand{who.player});
  if (context_.options.hooks.left) context_.options.hooks.left(who);
}

bool Clients::dismiss(PlayerId player, transport::Reason reason, std::string_view text) {
  const Seat* seat = seats_.find(player);
  if (!seat) return false;
  if (ClientConnection* client = find(seat->connection)) {
    close(*client, reason, text);
  } else {
    leave(*seat, transport::name(reason));
  }
  return true;
}

void Clients::ban(const Visitor& who, std::string reason, double seconds) {
  const bool for_ever = !(seconds > 0 && seconds < 1e9);
  bans_[transport::PublicKey::parse(who.key)] = {
      std::move(reason),
      for_ever ? transport::Time::max() : context_.clock.now() + transport::from_seconds(seconds)};
}

std::optional<std::string> Clients::ban_reason(const transport::PublicKey& key,
                                               const Visitor& who) const {
  const auto ban = bans_.find(key);
  if (ban != bans_.end() && context_.clock.now() < ban->second.until) return ban->second.reason;
  return context_.options.hooks.banned ? context_.options.hooks.banned(who) : std::nullopt;
}

std::size_t Clients::enforce_bans() {
  std::size_t count = 0;
  for (const PlayerStatus& player : players()) {
    const Seat* seat = seats_.find(player.who.player);
    const std::optional<std::string> reason =
        seat ? ban_reason(seat->key, player.who) : std::nullopt;
    if (reason && dismiss(player.who.player, transport::Reason::kBanned, *reason)) ++count;
  }
  return count;  // Those who are still loading are checked again as they enter.
}

void Clients::moved(ClientConnection& client) {
  if (client.state == JoinState::kGreeting) return;
  Seat& seat = *seats_.find(client.key);
  seat.address = context_.listener.address(client.connection);
  if (const auto reason = ban_reason(seat.key, describe(seat))) {
    close(client, transport::Reason::kBanned, *reason);
  }
}

void Clients::expire() {
  const transport::Time now = context_.clock.now();
  const game::Game& game = context_.game;
  const auto patience = kUnansweredSeconds * static_cast<std::uint64_t>(context_.options.tick_rate);
  for (std::unique_ptr<ClientConnection>& client : clients_) {
    if (!client) continue;
    const JoinState state = client->state;
    if (state == JoinState::kGreeting && now > client->deadline) {
      close(*client, transport::Reason::kTimedOut, "no greeting came");
    } else if (state == JoinState::kLoading && now > client->deadline) {
      close(*client, transport::Reason::kTimedOut, "the level took too long to load");
    } else if (state == JoinState::kPlaying && client->unanswered_since != 0 &&
               game.tick() > client->unanswered_since + patience) {
      close(*client, transport::Reason::kBacklog, "no snapshot was acknowledged");
    } else if (client->player != 0 && context_.reliable.left_behind(client->subscriber)) {
      close(*client, transport::Reason::kBacklog, "the connection is too slow for this game");
    }
    if (client->state == JoinState::kClosed) client.reset();
  }
  while (!clients_.empty() && !clients_.back()) clients_.pop_back();
  while (const Seat* seat = seats_.expired(now)) leave(*seat, "did not resume");
  std::erase_if(bans_, [&](const auto& ban) { return ban.second.until <= now; });
}

template <class Content>
void Clients::post(const game::Addressed<Content>& addressed, TeamId team) {
  bytes_.clear();
  wire::append(addressed.content, bytes_);
  if (addressed.to != kEveryone) {
    if (ClientConnection* client = find(addressed.to)) client->subscriber.enqueue(bytes_);
    return;
  }
  for (const std::unique_ptr<ClientConnection>& client : clients_) {
    if (!client || client->player == 0) continue;
    const PlayerInfo* player = team == 0 ? nullptr : context_.game.player(client->player);
    if (team == 0 || (player && player->team == team)) client->subscriber.enqueue(bytes_);
  }
}

void Clients::deliver(const game::TickEvents& events) {
  for (const game::Addressed<ChatLine>& line : events.chat) {
    if (line.to != kEveryone || line.content.team != 0) post(line, line.content.team);
  }
  for (const game::Addressed<ScreenText>& text : events.texts) post(text);
  for (const game::Addressed<GameMessage>& message : events.messages) post(message);
  for (const game::Addressed<Choice>& choice : events.choices) post(choice);
  for (const game::Addressed<ScoreTable>& table : events.tables) post(table);
}

void Clients::show_table(PlayerId player, const ScoreTable& table) {
  validate(table);
  post(game::Addressed<ScoreTable>{player, table});
}

void Clients::tell(PlayerId player, std::string_view text) {
  post(game::Addressed<ChatLine>{player, {0, "", plain_text(text, kMaxChatBytes)}});
}

std::vector<PlayerStatus> Clients::players() const {
  std::vector<PlayerStatus> list;
  list.reserve(seats_.players().size());
  for (const auto& [id, seat] : seats_.players()) {
    const transport::LinkStats link = context_.listener.stats(seat->connection);
    list.push_back({describe(*seat), context_.game.car(id), static_cast<bool>(seat->connection),
                    link.round_trip_ms, link.loss,
                    std::string(transport::name(seat->address.carrier))});
  }
  return list;
}

wire::Pings Clients::pings() const {
  const std::span<const Standing> rows = context_.game.standings();
  wire::Pings pings;
  for (const Standing& row : rows.first(std::min(rows.size(), wire::kMaxPings))) {
    if (const ClientConnection* client = find(row.player)) {
      const auto ms =
          static_cast<std::uint32_t>(context_.listener.stats(client->connection).round_trip_ms);
      pings.rows.push_back({row.player, ms});
    }
  }
  return pings;
}

void Clients::report(ServerStats& stats) const {
  stats.players = static_cast<std::uint32_t>(player_count());
  for (const auto& entry : seats_.players())
    stats.spectators += context_.game.car(entry.first) ? 0 : 1;
  for (const std::unique_ptr<ClientConnection>& client : clients_) {
    stats.joining += client && client->state != JoinState::kClosed && client->player == 0 ? 1 : 0;
  }
  for (const InputShard& shard : input_shards_) stats.snapshots_lost += shard.snapshots_lost;
  for (std::size_t i = 0; i < transport::kReasonCount; ++i) {
    const std::string name(transport::name(static_cast<transport::Reason>(i)));
    stats.refusals.push_back({name, refusals_[i] + context_.listener.stats().refused[i]});
    stats.disconnects.push_back({name, disconnects_[i]});
  }
}

}  // namespace pileup::core
