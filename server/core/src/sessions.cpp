// How sessions end, and what is asked of them. session_messages.cpp has what clients say.
#include "sessions.h"

#include <algorithm>

#include "pileup/base/log.h"
#include "pileup/base/text.h"

namespace pileup::core {
namespace {

/// A client that answers no snapshot for this long is not reading them.
constexpr std::uint64_t kUnansweredSeconds = 15;

}  // namespace

Session* Sessions::find(transport::ConnectionId connection) const {
  Session* session =
      connection.index < sessions_.size() ? sessions_[connection.index].get() : nullptr;
  const bool open =
      session && session->connection == connection && session->state != State::kClosed;
  return open ? session : nullptr;
}

Session* Sessions::find(PlayerId player) const {
  const Seat* seat = seats_.find(player);
  return seat ? find(seat->connection) : nullptr;
}

Visitor Sessions::describe(const Seat& seat) const {
  const PlayerInfo* info = context_.game.player(seat.player);
  return {seat.player, info ? info->name : "", seat.key.text(), seat.address.text(),
          info ? info->role : Role::kPlayer};
}

std::optional<Visitor> Sessions::visitor(PlayerId player) const {
  if (const Seat* seat = seats_.find(player)) return describe(*seat);
  const auto gone = std::ranges::find(just_left_, player, &Visitor::player);
  return gone == just_left_.end() ? std::nullopt : std::optional(*gone);
}

void Sessions::close(Session& session, transport::Reason reason, std::string_view text) {
  if (session.state == State::kClosed) return;
  context_.listener.disconnect(session.connection, reason, text);
  ended(session, reason);
}

void Sessions::ended(Session& session, transport::Reason reason) {
  const bool seated = std::exchange(session.state, State::kClosed) != State::kGreeting;
  --open_;
  ++(seated ? disconnects_ : refusals_)[static_cast<std::size_t>(reason)];
  if (!seated) return;
  Seat& seat = *seats_.find(session.key);
  if (seat.connection != session.connection) return;  // A newer connection has it.
  const ServerSettings& settings = context_.options.settings;
  // A link that only fails on the way down looks like a client that does not keep up.
  const bool dropped =
      reason == transport::Reason::kTimedOut || reason == transport::Reason::kBacklog;
  if (!dropped || seat.player == 0 || settings.grace_s == 0)
    return leave(seat, transport::name(reason));

  log::info("{} dropped out, and may resume within {} s", describe(seat).name, settings.grace_s);
  context_.game.set_input(seat.player, wire::unpack(replication::InputWindow::kBraking));
  seats_.hold(seat, context_.clock.now() + transport::from_seconds(settings.grace_s));
  // Otherwise one address could fill the server by dropping out under ever new keys.
  if (settings.max_per_address == 0 || seat.address.is_loopback()) return;
  if (const Seat* oldest = seats_.surplus(seat.address, settings.max_per_address)) {
    leave(*oldest, transport::name(transport::Reason::kAddressFull));
  }
}

void Sessions::leave(const Seat& seat, std::string_view why) {
  const Visitor who = describe(seat);
  seats_.release(seat);
  if (who.player == 0) return;
  log::info("{} left: {}", who.name, why);
  just_left_.push_back(who);
  context_.game.apply(command::Leave{who.player});
  if (context_.options.hooks.left) context_.options.hooks.left(who);
}

bool Sessions::dismiss(PlayerId player, transport::Reason reason, std::string_view text) {
  const Seat* seat = seats_.find(player);
  if (!seat) return false;
  if (Session* session = find(seat->connection)) {
    close(*session, reason, text);
  } else {
    leave(*seat, transport::name(reason));
  }
  return true;
}

void Sessions::ban(const Visitor& who, std::string reason, double seconds) {
  const bool for_ever = !(seconds > 0 && seconds < 1e9);
  bans_[transport::PublicKey::parse(who.key)] = {
      std::move(reason),
      for_ever ? transport::Time::max() : context_.clock.now() + transport::from_seconds(seconds)};
}

std::optional<std::string> Sessions::ban_reason(const transport::PublicKey& key,
                                                const Visitor& who) const {
  const auto ban = bans_.find(key);
  if (ban != bans_.end() && context_.clock.now() < ban->second.until) return ban->second.reason;
  return context_.options.hooks.banned ? context_.options.hooks.banned(who) : std::nullopt;
}

std::size_t Sessions::enforce_bans() {
  std::size_t count = 0;
  for (const PlayerStatus& player : players()) {
    const Seat* seat = seats_.find(player.who.player);
    const std::optional<std::string> reason =
        seat ? ban_reason(seat->key, player.who) : std::nullopt;
    if (reason && dismiss(player.who.player, transport::Reason::kBanned, *reason)) ++count;
  }
  return count;  // Those who are still loading are checked again as they enter.
}

void Sessions::moved(Session& session) {
  if (session.state == State::kGreeting) return;
  Seat& seat = *seats_.find(session.key);
  seat.address = context_.listener.address(session.connection);
  if (const auto reason = ban_reason(seat.key, describe(seat))) {
    close(session, transport::Reason::kBanned, *reason);
  }
}

void Sessions::expire() {
  const transport::Time now = context_.clock.now();
  const Game& game = context_.game;
  const auto patience = kUnansweredSeconds * static_cast<std::uint64_t>(context_.options.tick_rate);
  for (std::unique_ptr<Session>& session : sessions_) {
    if (!session) continue;
    const State state = session->state;
    if (state == State::kGreeting && now > session->deadline) {
      close(*session, transport::Reason::kTimedOut, "no greeting came");
    } else if (state == State::kLoading && now > session->deadline) {
      close(*session, transport::Reason::kTimedOut, "the level took too long to load");
    } else if (state == State::kPlaying && session->unanswered_since != 0 &&
               game.tick() > session->unanswered_since + patience) {
      close(*session, transport::Reason::kBacklog, "no snapshot was acknowledged");
    } else if (session->player != 0 && context_.bulletin.left_behind(session->reader)) {
      close(*session, transport::Reason::kBacklog, "the connection is too slow for this game");
    }
    if (session->state == State::kClosed) session.reset();
  }
  while (!sessions_.empty() && !sessions_.back()) sessions_.pop_back();
  while (const Seat* seat = seats_.expired(now)) leave(*seat, "did not resume");
  std::erase_if(bans_, [&](const auto& ban) { return ban.second.until <= now; });
}

template <class Content>
void Sessions::post(const Addressed<Content>& letter) {
  bytes_.clear();
  wire::append(letter.content, bytes_);
  if (letter.to != kEveryone) {
    if (Session* session = find(letter.to)) session->reader.mail(bytes_);
    return;
  }
  for (const std::unique_ptr<Session>& session : sessions_) {
    if (session && session->player != 0) session->reader.mail(bytes_);
  }
}

void Sessions::deliver(const News& news) {
  for (const Addressed<ChatLine>& line : news.chat) {
    if (line.to != kEveryone) post(line);
  }
  for (const Addressed<ScreenText>& text : news.texts) post(text);
  for (const Addressed<GameMessage>& message : news.messages) post(message);
}

void Sessions::tell(PlayerId player, std::string_view text) {
  post(Addressed<ChatLine>{player, {0, "", plain_text(text, kMaxChatBytes)}});
}

std::vector<PlayerStatus> Sessions::players() const {
  std::vector<PlayerStatus> list;
  list.reserve(seats_.players().size());
  for (const auto& [id, seat] : seats_.players()) {
    const transport::LinkStats link = context_.listener.stats(seat->connection);
    list.push_back({describe(*seat), context_.game.car(id), static_cast<bool>(seat->connection),
                    link.round_trip_ms, link.loss});
  }
  return list;
}

void Sessions::report(ServerStats& stats) const {
  stats.players = static_cast<std::uint32_t>(player_count());
  for (const auto& entry : seats_.players())
    stats.spectators += context_.game.car(entry.first) ? 0 : 1;
  for (const std::unique_ptr<Session>& session : sessions_) {
    stats.joining += session && session->state != State::kClosed && session->player == 0 ? 1 : 0;
  }
  stats.snapshots_lost = snapshots_lost_;
  for (std::size_t i = 0; i < transport::kReasonCount; ++i) {
    const std::string name(transport::name(static_cast<transport::Reason>(i)));
    stats.refusals.push_back({name, refusals_[i] + context_.listener.stats().refused[i]});
    stats.disconnects.push_back({name, disconnects_[i]});
  }
}

}  // namespace pileup::core
