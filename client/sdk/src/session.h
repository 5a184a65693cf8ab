// A Client's way from dialling to playing, and through new rounds, lost links and redirects.
#pragma once

#include <memory>
#include <optional>

#include "level_store.h"
#include "live_scene.h"
#include "net_history.h"
#include "pending_requests.h"
#include "pileup/wire/match_replica.h"
#include "server_connection.h"
#include "snapshot_stream.h"

namespace pileup {

namespace sdk {

/// Of chat lines, and again of game messages. Past it, the oldest go.
inline constexpr std::size_t kMaxUnread = 256;

}  // namespace sdk

/// session.cpp has the reliable half of the connection, and session_play.cpp each frame's work.
class Client::Session {
 public:
  /// With a null `hub` it makes its own.
  Session(Hub* hub, const ClientOptions& options);
  ~Session();

  void update();
  void leave();
  void trust_new_key();
  const Scene& scene();
  const Surroundings* surroundings(float radius);
  NetStats stats() const;

 private:
  friend class Client;

  void restart(ClientState state);
  void leave_world();
  void greet(double now);
  void receive(const transport::Message& message, double now);
  void receive_snapshot(std::string_view message);
  void play(double now);
  void fetch_level(double now);
  void check_patience(double now);
  void closed(double now);
  void redirect(double now);
  void end(Ending ending, transport::Reason reason);

  template <class Event>
  void dispatch(const Event& event, double now);
  void take(const wire::Welcome& welcome, double now);
  void take(const wire::WorldStart& start, double now);
  void take(const wire::LevelPiece& piece, double now);
  void take(const wire::Joined& joined, double now);
  void take(const PlayerInfo& player, double now);
  void take(const wire::ServerLoad& load, double now);
  void take(const ChatLine& line, double now);
  void take(const wire::CarCrush& /*only_in_replays*/, double /*now*/) {}
  void take(const GameMessage& message, double now);

  std::unique_ptr<Hub> own_hub_;
  Hub::Parts& hub_;
  ClientOptions options_;
  sdk::ServerConnection connection_;

  ClientState state_ = ClientState::kConnecting;
  bool greeted_ = false;
  bool joined_ = false;       ///< On this connection.
  double progress_time_ = 0;  ///< When the server last took the joining a step further.
  double grace_s_ = 0;
  double resume_until_ = 0;
  int redirects_ = 0;  ///< In quick succession.
  double redirect_time_ = 0;
  Ending ending_;
  SessionInfo info_;

  std::optional<std::uint32_t> unready_world_;
  std::unique_ptr<sdk::LevelFetch> fetch_;
  std::shared_ptr<const sdk::BuiltLevel> built_;

  Input input_;
  std::uint32_t unsent_buttons_ = 0;
  NetStats stats_;
  std::optional<sdk::InputStream> inputs_;  ///< These two last from the Welcome.
  std::optional<sdk::SnapshotStream> snapshots_;
  /// These last for one world. A client that neither draws nor predicts has no replica.
  bool in_world_ = false;
  std::optional<sdk::Replica> replica_;
  std::optional<sdk::Predictor> predictor_;
  sdk::ImpactQueue impacts_;

  sdk::PendingRequests requests_;
  wire::MatchReplica match_;
  std::vector<ChatLine> chat_;
  std::vector<GameMessage> messages_;
  sdk::NetHistory history_;
  Surroundings surroundings_;
  Scene scene_;
  bool new_frame_ = true;  ///< Whether update() has run since `scene_` was filled.
};

}  // namespace pileup
