#pragma once

#include <array>
#include <deque>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "access_policy.h"
#include "client_connection.h"
#include "pileup/server/stats.h"
#include "prepared_level.h"
#include "seats.h"
#include "tick_clock.h"

namespace pileup::core {

/// What the parts of a server share. It outlives them.
struct ServerContext {
  const transport::Clock& clock;
  transport::Listener& listener;
  game::Game& game;
  replication::ReliableState& reliable;
  const ServerOptions& options;
  const TickClock& ticks;
  transport::PublicKey key;
  std::shared_ptr<const PreparedLevel> level;  ///< The one being played.
  std::uint32_t world = 0;
};

/// Lets clients in and out, and takes what they send to the game.
class Clients {
 public:
  explicit Clients(const ServerContext& context)
      : context_(context),
        access_(context.options.settings),
        input_shards_(context.listener.shards()) {}

  /// Call it when the settings have changed.
  void configure() { access_ = AccessPolicy(context_.options.settings); }
  void refuse_newcomers() { draining_ = true; }

  /// Handles all that has come in. `until_tick` is how soon the next tick is due.
  void receive(transport::Time until_tick);
  /// Call it just before each step: lets some of those who wait enter, and sets every input.
  void before_step();
  /// Call it after a step that began a world.
  void start_world();
  /// Queues what the last step had for single players, and what no player may miss.
  void deliver(const game::TickEvents& events);
  /// Call it once the last step's requests are met.
  void forget_those_who_left() { just_left_.clear(); }
  /// Call it about once a second: ends what has waited too long.
  void expire();

  /// Puts a player out at once, connected or not. Returns false if there is no such person.
  bool dismiss(PlayerId player, transport::Reason reason, std::string_view text);
  void close(ClientConnection& client, transport::Reason reason, std::string_view text);
  /// For a server with no hook that keeps bans. 0 seconds is for ever.
  void ban(const Visitor& who, std::string reason, double seconds);
  std::size_t enforce_bans();
  void tell(PlayerId player, std::string_view text);
  void show_table(PlayerId player, const ScoreTable& table);

  /// By connection index; some are null or closed.
  std::span<const std::unique_ptr<ClientConnection>> all() const { return clients_; }
  bool empty() const { return open_ == 0 && seats_.size() == 0; }
  std::size_t connections() const { return open_; }
  std::size_t player_count() const { return seats_.players().size(); }
  bool locked() const { return access_.locked(); }
  /// Also one who has just left, so that leaving dodges no ban.
  std::optional<Visitor> visitor(PlayerId player) const;
  std::vector<PlayerStatus> players() const;
  /// Of the people among the leaders.
  wire::Pings pings() const;
  /// Fills in all that concerns players and connections.
  void report(ServerStats& stats) const;

 private:
  struct KeyBan {
    std::string reason;
    transport::Time until;
  };

  /// What a thread changes, besides the clients themselves, as it takes one shard's inputs.
  struct alignas(64) InputShard {
    wire::InputMessage inputs;
    std::uint64_t snapshots_lost = 0;
    std::vector<std::pair<transport::ConnectionId, std::string>> faults;
  };

  ClientConnection* find(transport::ConnectionId connection) const;
  ClientConnection* find(PlayerId player) const;
  Visitor describe(const Seat& seat) const;
  std::optional<std::string> ban_reason(const transport::PublicKey& key, const Visitor& who) const;

  void connected(transport::ConnectionId connection);
  void moved(ClientConnection& client);
  void ended(ClientConnection& client, transport::Reason reason);
  void leave(const Seat& seat, std::string_view why);
  void take_inputs(InputShard& shard, std::span<const transport::ListenerEvent> messages);
  void take_inputs(InputShard& shard, ClientConnection& client, std::string_view bytes) const;
  void take_message(ClientConnection& client, std::string_view bytes);

  // One for each type of wire::ClientMessage, or take_message() does not compile.
  void handle(ClientConnection& /*client*/, std::monostate /*from_a_later_version*/) {}
  void handle(ClientConnection& client, const wire::Hello& hello);
  void handle(ClientConnection& client, const wire::LevelRequest& request);
  void handle(ClientConnection& client, const wire::Ready& ready);
  void handle(ClientConnection& client, const wire::Choose& choice);
  void handle(ClientConnection& client, const wire::Focus& focus) {
    client.focus = focus;
    client.focus_world = context_.world;
  }
  void handle(ClientConnection& c, const wire::Say& say) {
    apply(game::SayCommand{c.player, say.text});
  }
  void handle(ClientConnection& c, const wire::Tune& to) {
    apply(game::TuneCommand{c.player, to.spec});
  }
  void handle(ClientConnection& c, const GameMessage& sent) {
    apply(game::SendCommand{c.player, sent});
  }
  void handle(ClientConnection& client, const wire::Answer& answer) {
    apply(game::AnswerCommand{client.player, answer.choice, answer.option});
  }
  /// Drops what comes from a client that is not in the game: player 0 would be taken for the host.
  void apply(const auto& command) {
    if (command.player != 0) context_.game.apply(command);
  }

  std::optional<Refusal> admit(ClientConnection& client, const wire::Hello& hello);
  std::string world_offer() const;
  void offer_world(ClientConnection& client, std::string_view offer) const;
  void start_world(ClientConnection& client, std::string_view offer) const;
  void enter(ClientConnection& client);
  void send(const ClientConnection& client, const wire::ServerEvent& event);
  template <class Content>
  void post(const game::Addressed<Content>& addressed, TeamId team = 0);

  const ServerContext& context_;
  AccessPolicy access_;
  Seats seats_;
  std::vector<Visitor> just_left_;
  std::vector<std::unique_ptr<ClientConnection>> clients_;
  std::size_t open_ = 0;
  std::deque<transport::ConnectionId> queue_;
  std::map<transport::PublicKey, KeyBan> bans_;
  bool draining_ = false;
  std::vector<InputShard> input_shards_;
  transport::Time until_tick_{};
  std::string bytes_;

  std::array<std::uint64_t, transport::kReasonCount> refusals_{};
  std::array<std::uint64_t, transport::kReasonCount> disconnects_{};
};

}  // namespace pileup::core
