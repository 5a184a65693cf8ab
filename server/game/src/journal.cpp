#include "journal.h"

#include <bit>
#include <concepts>
#include <type_traits>
#include <utility>

#include "pileup/physics/detail/car_settings.h"
#include "pileup/physics/error.h"

namespace pileup::game {
namespace {

/// Lets one list of fields serve for writing a const T and for reading into a T.
template <class Value, class T>
concept Either = std::same_as<std::remove_const_t<Value>, T>;

void fields(auto& io, Either<Vec3> auto& v) { io(v.x, v.y, v.z); }
void fields(auto& io, Either<Colour> auto& c) { io(c.r, c.g, c.b); }
void fields(auto& io, Either<RateLimiter> auto& a) { io(a.full_at); }
void fields(auto& io, Either<Mute> auto& m) { io(m.who, m.until_tick); }
void fields(auto& io, Either<Vote> auto& v) { io(v.target, v.last_voter, v.until_tick, v.ayes); }
void fields(auto& io, Either<InputChange> auto& c) { io(c.player, c.input); }
void fields(auto& io, Either<CarPoints> auto& points) {
  for (auto& point : points) io(point);
}
void fields(auto& io, Either<Input> auto& i) {
  io(i.controls.throttle, i.controls.steer, i.controls.brake, i.controls.handbrake);
  io(i.buttons, i.aim);
}
void fields(auto& io, Either<CarSpec> auto& s) {
  // No spec has no lines, so 0 in their place says that more follows than release 1.0 wrote.
  std::uint32_t released_lines = 0;
  io(s.name, s.size, s.points, released_lines);
  if constexpr (!std::is_const_v<std::remove_reference_t<decltype(s)>>) s.lines = released_lines;
  if (released_lines == 0) io(s.lines, s.title, s.model);
  for (const CarSetting& setting : car_settings()) {
    if (released_lines != 0 && setting.key == "breaks") break;
    std::visit([&](auto member) { io(s.*member); }, setting.member);
  }
}
void fields(auto& io, Either<Rules> auto& r) {
  io(r.mode, r.cars, r.seats, r.laps, r.countdown_s, r.results_s, r.finish_s, r.round_s);
  io(r.ghost_s, r.reset_interval_s, r.shot_interval_s, r.chat_interval_s, r.vote_kick);
}
void fields(auto& io, Either<Player> auto& p) {
  io(p.info.id, p.info.name, p.car, p.info.role, p.info.autopilot);
  io(p.input, p.identity, p.colour, p.spectator, p.fills_seat, p.chat, p.choices, p.votes);
}
void fields(auto& io, Either<Lobby> auto& l) {
  io(l.rules, l.tick_rate, l.sleep, l.mode, l.round_number, l.tick, l.last_id);
  io(l.specs, l.mutes, l.vote, l.roster);
}
void fields(auto& io, Either<JoinCommand> auto& c) {
  io(c.name, c.identity, c.colour, c.car, c.role, c.spectator);
}
void fields(auto& io, Either<LeaveCommand> auto& c) { io(c.player); }
void fields(auto& io, Either<SayCommand> auto& c) { io(c.player, c.text); }
void fields(auto& io, Either<ChooseCommand> auto& c) {
  io(c.player, c.name, c.colour, c.car, c.spectator);
}
void fields(auto& io, Either<SendCommand> auto& c) { io(c.player, c.message.name, c.message.data); }
void fields(auto& io, Either<TuneCommand> auto& c) { io(c.player, c.spec); }
void fields(auto& io, Either<SetRulesCommand> auto& c) { io(c.rules); }
void fields(auto& io, Either<RestartCommand> auto& c) { io(c.mode); }
void fields(auto& io, Either<AnswerCommand> auto& c) { io(c.player, c.choice, c.option); }
void fields(auto& io, Either<Script> auto& s) { io(s.file, s.source); }
void fields(auto& io, Either<RoundPlan> auto& p) {
  io(p.title, p.level, p.mode, p.laps, p.seats, p.round_s, p.damage, p.idle_s, p.grid);
  io(p.contact, p.cars);
}
void fields(auto& io, Either<EventRound> auto& r) { io(r.plan, r.vote, r.points, r.ready_s); }
void fields(auto& io, Either<Event> auto& e) { io(e.name, e.welcome, e.vote_s, e.rounds); }
void fields(auto& io, Either<LobbyAnnex> auto& a) {
  io(a.scripts.mode, a.scripts.beside, a.stored_bytes, a.grid, a.damage, a.plan, a.event, a.skill);
}
void fields(auto& io, Either<StoredValue> auto& v) { io(v.key, v.value); }
void fields(auto& io, Either<ScriptHalt> auto& h) { io(h.script, h.work, h.reason); }
void fields(auto& io, Either<WorkBudgetChange> auto& c) { io(c.budget); }

template <class T>
concept Whole = std::is_integral_v<T> || std::is_enum_v<T>;

/// Whole numbers take seven bits to a byte, low bits first. A float goes as the whole number of its
/// bytes reversed, which makes round ones short.
class JournalWriter {
 public:
  explicit JournalWriter(std::string& bytes) : bytes_(bytes) {}

  void operator()(const auto&... values) { (put(values), ...); }

 private:
  template <class T>
  void put(const T& value) {
    if constexpr (Whole<T>) {
      auto rest = static_cast<std::uint64_t>(value);
      for (; rest >= 0x80; rest >>= 7) bytes_ += static_cast<char>(rest | 0x80);
      bytes_ += static_cast<char>(rest);
    } else {
      fields(*this, value);
    }
  }
  void put(float value) { put(__builtin_bswap32(std::bit_cast<std::uint32_t>(value))); }
  void put(const std::string& text) {
    put(text.size());
    bytes_ += text;
  }
  template <class T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }
  template <class T>
  void put(const std::vector<T>& values) {
    put(values.size());
    for (const T& value : values) put(value);
  }
  void put(const Roster& roster) {
    put(roster.all().size());
    for (const auto& player : roster.all()) put(*player);
  }
  void put(const Command& command) {
    put(command.index());
    std::visit([this](const auto& content) { this->put(content); }, command);
  }

  std::string& bytes_;
};

class JournalReader {
 public:
  explicit JournalReader(std::string_view& bytes) : bytes_(bytes) {}

  void operator()(auto&... values) { (get(values), ...); }

  template <class T>
  T read() {
    T value{};
    get(value);
    return value;
  }

  [[noreturn]] static void fail(const char* why) {
    throw InputError(std::string("the journal is damaged: ") + why);
  }

 private:
  template <class T>
  void get(T& value) {
    if constexpr (Whole<T>) {
      std::uint64_t whole = 0;
      for (int shift = 0;; shift += 7) {
        if (bytes_.empty() || shift > 63) fail("a number is cut short or too long");
        const auto byte = static_cast<std::uint8_t>(bytes_.front());
        bytes_.remove_prefix(1);
        whole |= std::uint64_t{byte & 0x7FU} << shift;
        if (byte < 0x80) break;
      }
      value = static_cast<T>(whole);
    } else {
      fields(*this, value);
    }
  }
  void get(float& value) { value = std::bit_cast<float>(__builtin_bswap32(read<std::uint32_t>())); }
  std::size_t count() {
    const auto size = read<std::uint64_t>();
    if (size > bytes_.size()) fail("a list or text is cut short");
    return size;
  }
  void get(std::string& text) {
    const std::size_t size = count();
    text = bytes_.substr(0, size);
    bytes_.remove_prefix(size);
  }
  template <class T>
  void get(std::optional<T>& value) {
    if (read<bool>()) value = read<T>();
  }
  template <class T>
  void get(std::vector<T>& values) {
    for (std::size_t left = count(); left > 0; --left) values.push_back(read<T>());
  }
  void get(Roster& roster) {
    PlayerId last = 0;
    for (std::size_t left = count(); left > 0; --left) {
      auto player = read<Player>();
      if (player.info.id <= std::exchange(last, player.info.id)) fail("players are out of order");
      roster.add(std::move(player));
    }
  }
  template <class... Types>
  void get(std::variant<Types...>& value) {
    auto index = read<std::size_t>();
    if (!((index-- == 0 && (value = read<Types>(), true)) || ...))
      fail("an entry is of no known type");
  }

  std::string_view& bytes_;
};

}  // namespace

LobbyAnnex annex_of(const Lobby& lobby) {
  return {lobby.scripts, lobby.stored.bytes, lobby.rules.grid, lobby.rules.damage,
          lobby.plan,    lobby.event,        lobby.rules.skill};
}

void add_annex(Lobby& lobby, LobbyAnnex annex) {
  lobby.scripts = std::move(annex.scripts);
  lobby.stored.bytes = annex.stored_bytes;
  lobby.rules.grid = std::move(annex.grid);
  lobby.rules.damage = annex.damage;
  lobby.rules.skill = std::move(annex.skill);
  lobby.plan = std::move(annex.plan);
  lobby.event = std::move(annex.event);
}

template <class Entry>
void append_to_journal(std::string& journal, const Entry& entry) {
  static const std::size_t index = JournalEntry(std::in_place_type<Entry>).index();
  JournalWriter{journal}(index, entry);
}

template void append_to_journal(std::string&, const InputChange&);
template void append_to_journal(std::string&, const Command&);
template void append_to_journal(std::string&, const Lobby&);
template void append_to_journal(std::string&, const LobbyAnnex&);
template void append_to_journal(std::string&, const StoredValue&);
template void append_to_journal(std::string&, const ScriptHalt&);
template void append_to_journal(std::string&, const WorkBudgetChange&);

JournalEntry take_from_journal(std::string_view& journal) {
  return JournalReader(journal).read<JournalEntry>();
}

}  // namespace pileup::game
