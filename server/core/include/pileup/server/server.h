#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "pileup/server/options.h"
#include "pileup/server/stats.h"

namespace pileup {

namespace core {
class ServerLoop;
}
namespace game {
class Game;
}
namespace transport {
class Clock;
class Socket;
}  // namespace transport
namespace net = transport;  ///< Its name in 1.0.

/// A level that is indexed, compressed and ready to be played at once.
struct PreparedLevel;

/// Slow for a large level, so call it off the tick's thread. `ground` is the level's, if it is
/// already built. Throws InputError.
std::shared_ptr<const PreparedLevel> prepare_level(Level level,
                                                   std::shared_ptr<const Ground> ground = nullptr);
/// The same, for a level with scripts of its own. The one that Level::mode names is a mode, and the
/// rest run beside whatever is played there.
std::shared_ptr<const PreparedLevel> prepare_level(Level level,
                                                   std::shared_ptr<const Ground> ground,
                                                   std::vector<Script> scripts);

struct RotationEntry {
  std::shared_ptr<const PreparedLevel> level;
  std::string mode;  ///< Empty: that of the rules, or else the level's own.
};

/// One world on one UDP port. Any thread may call stop() and post(). The rest is for the thread
/// that calls run() or poll(): before that, in a hook, or in a posted task.
class Server {
 public:
  /// Binds the port. Throws InputError for a bad option, and std::runtime_error for a port in use.
  Server(std::shared_ptr<const PreparedLevel> level, ServerOptions options);
  /// Not part of the kit: on a given socket and clock, such as a simulated network's.
  Server(std::shared_ptr<const PreparedLevel> level, ServerOptions options,
         std::unique_ptr<transport::Socket> socket, const transport::Clock& clock);
  ~Server();

  /// Ticks until it is stopped or has drained.
  void run();
  /// Does what is due and never waits, for a loop of your own. Returns false once it has stopped.
  bool poll();
  /// Tells every player why, and ends run().
  void stop(std::string reason = {});
  /// Runs `task` between two ticks, also while the server is empty. Returns false, and drops it, if
  /// 1,024 already wait or the server has stopped. What a task throws is logged.
  bool post(std::function<void()> task);

  /// Refuses newcomers, and stops when the round is over or no one is left.
  void drain();
  bool draining() const;

  /// Throws InputError, and then changes nothing. No one who is in is put out.
  void configure(const ServerSettings& settings);
  /// Begins a round with the next tick; everyone stays. An empty `mode` means that of the rules.
  /// Throws InputError for a mode that is unknown or cannot be played there, as does change_mode().
  void change_level(std::shared_ptr<const PreparedLevel> level, std::string_view mode = {});
  void change_mode(std::string_view mode);
  /// When a round is over, the next is on the next entry; the first entry counts as being played
  /// now. With none, rounds repeat. Throws InputError for an unknown mode, and for a round of the
  /// event that cannot be played.
  void set_rotation(std::vector<RotationEntry> rotation);
  /// From the next round. Throws InputError, with the file and line, and then changes nothing.
  void set_scripts(ScriptSet scripts);

  /// Returns false if no such person is in the game. `reason` is shown to them.
  bool kick(PlayerId player, std::string_view reason);
  /// Sends the player to the server at "HOST:PORT". Throws InputError if that is malformed.
  bool redirect(PlayerId player, std::string_view address);
  /// Puts out everyone whom ServerHooks::banned now names, and returns how many.
  std::size_t enforce_bans();
  /// A line of chat from the server, to everyone or to one player.
  void announce(std::string_view text);
  void tell(PlayerId player, std::string_view text);
  /// Throws InputError if it is over a limit.
  void show_table(PlayerId player, const ScoreTable& table);

  /// As bound: "[::]:7454".
  std::string address() const;
  std::uint16_t port() const;
  /// The public half.
  std::string key() const;
  const ServerSettings& settings() const;
  ServerStats stats() const;
  /// People, by rising id.
  std::vector<PlayerStatus> players() const;
  /// These three last until the next tick.
  const Level& level() const;
  const World& world() const;
  const Round& round() const;

 private:
  friend const game::Game& game_of(const Server& server);
  std::unique_ptr<core::ServerLoop> loop_;
};

}  // namespace pileup
