#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pileup/sdk/hub.h"
#include "pileup/sdk/options.h"
#include "pileup/sdk/scene.h"
#include "pileup/sdk/stats.h"

namespace pileup {

enum class ClientState : std::uint8_t {
  kConnecting,    ///< Exchanging keys.
  kJoining,       ///< Waiting to be let in.
  kDownloading,   ///< Fetching the level, also when it changes.
  kPlaying,       ///< In the world, with a car or watching.
  kResuming,      ///< The link dropped; dialling again for the same car and score.
  kDisconnected,  ///< For good. ending() says why.
};

/// Such as "downloading".
std::string_view to_string(ClientState state);

/// Why a session ended.
struct Ending {
  enum class Cause : std::uint8_t {
    kNone,
    kLeft,           ///< By disconnect().
    kUnreachable,    ///< The host is unknown, or nothing answered there.
    kKeyChanged,     ///< The server's key is not the one remembered. Nothing was sent to it.
    kRefused,        ///< The server did not let this player in.
    kDismissed,      ///< The server ended the session: a kick, a limit, a shutdown.
    kTimedOut,       ///< The link dropped and could not be resumed.
    kRedirected,     ///< Sent to another server, with follow_redirects off.
    kBadServerData,  ///< The server sent something malformed or past a limit.
  };
  Cause cause = Cause::kNone;
  /// A fixed word for programs to test, such as "server_full", "banned" or "password".
  std::string code;
  std::string message;  ///< One line of plain text for the player.
};

struct SessionInfo {
  std::string address;  ///< Changes with a redirect.
  std::string server_name;
  std::string server_key;
  std::string player_key;
  PlayerId player = 0;
  Role role = Role::kPlayer;
  int tick_rate = 0;
  bool predicting = false;  ///< False if not asked for, or if the server's physics differs.
  bool resumed = false;     ///< The server still had this player's car and score.
  int snapshot_rate = 0;    ///< A second, as the server promised on joining.
};

struct DownloadProgress {
  std::string level;
  std::uint64_t received_bytes = 0;
  std::uint64_t total_bytes = 0;
};

/// What a driver needs, at a small part of the cost of a Scene: the newest that is known.
struct Surroundings {
  CarMotion own;
  std::uint32_t spec = 0;  ///< Index into Level::specs; 0 for a spec that the game added.
  bool held = false;       ///< The rules hold the car on its brakes, as in a countdown.
  float delay_s = 0;       ///< From when all this was true until the next input takes effect.
  std::vector<CarMotion> others;
};

/// One player's session with a server. No call waits for the network, but to look up a host name.
/// One thread uses a client and its hub at a time. Requests made before the server has let the
/// player in are dropped, unless noted.
class Client {
 public:
  /// Starts to connect. Throws InputError for a bad option or a damaged key file.
  explicit Client(const ClientOptions& options);
  /// Shares `hub`, which must outlive the client, with other clients.
  Client(Hub& hub, const ClientOptions& options);
  /// Leaves, as disconnect() does.
  ~Client();
  Client(Client&&) noexcept;
  Client& operator=(Client&&) noexcept;

  /// Receives, keeps time and sends what is due. Call it every frame, or 30 times a second.
  void update();
  void disconnect();

  ClientState state() const;
  const Ending& ending() const;
  const SessionInfo& session() const;
  DownloadProgress download() const;
  /// After Cause::kKeyChanged: remembers the new key in place of the old, and connects again.
  void trust_new_key();

  /// Holds until set again. Call it before update(), so that it shows in this frame. A button that
  /// is down in any call reaches the server, however briefly. Throws InputError for NaN.
  void set_input(const Input& input);

  /// The world at this instant. Its impacts are kept until the next update(), so every call in one
  /// frame has them. Valid until the next call of any function that is not const.
  const Scene& scene();
  /// The own car, and those of the 16 closest that are within `radius` metres. Null without a
  /// car. Valid for as long as scene() is.
  const Surroundings* surroundings(float radius);
  /// Null until it is loaded, as is ground().
  std::shared_ptr<const Level> level() const;
  std::shared_ptr<const Ground> ground() const;
  const Round& round() const;
  /// The player's own row of the scoreboard; null if there is none.
  const Standing* standing() const;
  /// What the game attached to a car or prop under `name`.
  std::optional<std::string> field(BodyId body, std::string_view name) const;

  /// A line that starts with "/" is a command. Cut to kMaxChatBytes.
  void send_chat(std::string_view text);
  /// The lines since the last call; at most the newest 256.
  std::vector<ChatLine> take_chat();
  /// Reliable and in order. Throws InputError for a name or data past the limits in match.h.
  void send_message(const GameMessage& message);
  /// The messages since the last call; at most the newest 256.
  std::vector<GameMessage> take_messages();

  /// What the mode is asking this player; null if nothing. Valid for as long as scene() is.
  const Choice* choice() const;
  /// Takes an option of choice(), by its index. Throws InputError if there is no such option.
  void answer(std::size_t option);

  /// These three may be called in any state. The mode decides when a choice takes effect.
  void choose_car(std::string_view spec_name);
  void choose_colour(Colour colour);
  void set_spectating(bool spectate);
  /// While watching: have the server send what is around this player, or this place. One who is
  /// out or has finished may watch a player too.
  void watch(PlayerId player);
  void watch(Position place);

  /// For admins: retunes the spec that has this name. Throws InputError for a bad value.
  void tune(const CarSpec& spec);

  NetStats stats() const;
  /// The last ten seconds, oldest first, for a graph.
  std::vector<NetSample> history() const;

 private:
  class Session;
  std::unique_ptr<Session> session_;
};

}  // namespace pileup
