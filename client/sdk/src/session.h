// A Client's way from dialling to playing, and through new rounds, lost links and redirects.
#pragma once

#include <memory>
#include <optional>

#include "bulletin.h"
#include "feed.h"
#include "level_store.h"
#include "link.h"
#include "net_history.h"
#include "wishes.h"

namespace pileup {

class Client::Session {
 public:
  /// With a null `hub` it makes its own.
  Session(Hub* hub, const ClientOptions& options);
  ~Session();

  void update();
  void leave();
  void trust_new_key();
  const Scene& draw();
  NetStats stats() const;

 private:
  friend class Client;

  void restart(ClientState state);
  void greet(double now);
  void receive(const transport::Message& message, double now);
  void fetch_level(double now);
  void check_patience(double now);
  void closed(double now);
  void redirect(double now);
  void end(Ending ending, transport::Reason reason);

  void take(const wire::Welcome& welcome, double now);
  void take(const wire::WorldStart& start, double now);
  void take(const wire::LevelPiece& piece, double now);
  void take(const wire::Joined& joined, double now);
  void take(const PlayerInfo& player, double now);
  void take(const wire::ServerLoad& load, double now);
  template <class Other>
  void take(const Other& /*event*/, double /*now*/) {}

  std::unique_ptr<Hub> own_hub_;
  Hub::Parts& hub_;
  ClientOptions options_;
  sdk::Link link_;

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
  std::optional<sdk::Feed> feed_;
  sdk::Wishes wishes_;
  sdk::Bulletin bulletin_;
  sdk::NetHistory history_;
  Surroundings surroundings_;
  Scene scene_;
};

}  // namespace pileup
