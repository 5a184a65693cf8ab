// What the server has said about the game and its players, as opposed to its bodies.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "pileup/sdk/scene.h"
#include "pileup/wire/messages.h"

namespace pileup::sdk {

// What comes past these limits is left out.
inline constexpr std::size_t kMaxRosterRows = 1 << 17;
inline constexpr std::size_t kMaxKeptFields = 1 << 16;
inline constexpr std::size_t kMaxScreenTexts = 32;
/// Of chat lines, and again of game messages. Past it, the oldest go.
inline constexpr std::size_t kMaxUnread = 256;

class Bulletin {
 public:
  /// Ignores the events that are not its own.
  void apply(const wire::ServerEvent& event, double now);
  /// Brings the players, the round, the standings and the texts of `scene` up to date.
  void fill(Scene& scene, double now);

  const Round& round() const { return round_; }
  const PlayerInfo* player(PlayerId id) const;
  const Standing* standing(PlayerId id) const;
  std::optional<std::string> field(BodyId body, std::string_view name) const;
  std::vector<ChatLine> take_chat() { return std::exchange(chat_, {}); }
  std::vector<GameMessage> take_messages() { return std::exchange(messages_, {}); }

 private:
  /// Car or prop, index, and name. A reused index takes over its last holder's entries.
  using FieldKey = std::tuple<bool, std::uint32_t, std::string>;
  struct FieldValue {
    BodyId body;
    std::string value;
  };
  struct TimedText {
    ScreenText text;
    double shown_at = 0;
    bool over(double now) const { return text.seconds > 0 && now > shown_at + text.seconds; }
  };

  static FieldKey key_of(BodyId body, std::string_view name);

  void take(const wire::Welcome& welcome);
  void take(const wire::WorldStart& start);
  void take(const Round& round) { round_ = round; }
  void take(const PlayerInfo& player);
  void take(const wire::PlayerLeft& left);
  void take(const Standing& standing);
  void take(const ChatLine& line);
  void take(const ScreenText& text);
  void take(const GameMessage& message);
  void take(const wire::FieldUpdate& update);
  void take(const wire::ResultsComplete& complete) { complete_round_ = complete.round; }
  template <class Other>
  void take(const Other& /*event*/) {}

  double now_ = 0;
  Round round_;
  std::optional<std::uint32_t> complete_round_;
  std::map<PlayerId, PlayerInfo> players_;
  std::map<PlayerId, Standing> standings_;
  bool players_changed_ = true, standings_changed_ = true;
  std::map<std::string, TimedText> texts_;
  std::map<FieldKey, FieldValue> fields_;
  std::vector<ChatLine> chat_;
  std::vector<GameMessage> messages_;
};

}  // namespace pileup::sdk
