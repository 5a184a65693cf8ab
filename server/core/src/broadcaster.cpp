#include "broadcaster.h"

namespace pileup::core {
namespace {

constexpr int kDatagramOverhead = static_cast<int>(transport::kOverheadToClientBytes);
/// Of a budget, while the bulletin has news. It also gets whatever the snapshot leaves.
constexpr int kBulletinPercent = 25;
/// The bulletin waits while the transport has more than this to deliver.
constexpr std::size_t kBulletinBacklogBytes = 8 << 10;
/// Fewer snapshots than this are not worth waking a thread for.
constexpr std::size_t kSnapshotsPerJob = 32;
/// News for everyone doubles the datagrams of the ticks that carry it. So in a crowd the clients
/// take turns to read, about this many at a time, and none waits more than this many snapshots.
constexpr std::uint32_t kReadersPerTurn = 128, kLongestNewsStride = 8;
/// Every tick that has a turn quantises the whole world. With this many cars to a client, that
/// costs more than spreading the turns is worth, so they share a tick: up to about 5 ms of them.
constexpr std::size_t kCarsToShareTick = 64, kMostClientsSharingTick = 256;

}  // namespace

void Broadcaster::broadcast(std::span<const std::unique_ptr<Session>> sessions) {
  quantise(sessions);
  ticks_.end_stage(Stage::kQuantise);
  plan_turns();

  Workers& workers = context_.game.workers();
  scratch_.resize(static_cast<std::size_t>(workers.threads()));
  while (unsent_.size() * kSnapshotsPerJob < turn_count_) unsent_.emplace_back();
  // This thread sends while the others encode. If the system pauses one of them, the rest of the
  // work goes on meanwhile.
  workers.for_each(turn_count_, kSnapshotsPerJob,
                   [&](std::size_t begin, std::size_t end, int thread) {
                     encode(std::span(turns_).subspan(begin, end - begin),
                            scratch_[static_cast<std::size_t>(thread)]);
                     unsent_[begin / kSnapshotsPerJob] = true;
                     if (thread == 0) send_encoded();
                   });
  send_encoded();
  snapshots_ += turn_count_;
}

void Broadcaster::quantise(std::span<const std::unique_ptr<Session>> sessions) {
  frame_.begin();
  due_.clear();
  news_stride_ = std::min(kLongestNewsStride,
                          1 + static_cast<std::uint32_t>(sessions.size()) / kReadersPerTurn);
  std::size_t playing = 0;
  for (const std::unique_ptr<Session>& session : sessions) {
    if (!session || session->state != Session::State::kPlaying) continue;
    ++playing;
    if (session->next_turn <= frame_.tick()) due_.push_back(session.get());
  }
  turns_share_tick_ = playing <= kMostClientsSharingTick &&
                      playing * kCarsToShareTick <= frame_.cars().all().size();
  if (!due_.empty()) frame_.pack(context_.game.workers());
}

void Broadcaster::plan_turns() {
  turn_count_ = 0;
  for (std::size_t i = 0; i < due_.size(); ++i) {
    if (i + 2 < due_.size()) {
      due_[i + 2]->prefetch();
      context_.listener.prefetch(due_[i + 2]->connection);
    }
    if (turn_count_ == turns_.size()) turns_.emplace_back();
    if (plan(*due_[i], turns_[turn_count_])) ++turn_count_;
  }
}

bool Broadcaster::plan(Session& session, Turn& turn) {
  const ServerOptions& options = context_.options;
  const std::uint64_t tick = frame_.tick();
  const std::uint64_t sent = context_.listener.bytes_sent(session.connection);
  turn.allowance = session.pace.begin_turn(tick, sent, options.settings.client_kbit * 125);

  const int wanted =
      std::min(session.snapshot_interval(options) * ticks_.slowdown(), options.tick_rate);
  const auto interval =
      static_cast<std::uint32_t>(session.pace.interval(wanted, session.last_snapshot_bytes));
  const std::uint32_t phase = turns_share_tick_ ? 0 : session.connection.index;
  session.next_turn = tick + interval - (tick + phase) % interval;
  if (turn.allowance <= kDatagramOverhead) return false;

  turn.session = &session;
  const bool reads_now = session.behind_on_news ||
                         (tick + session.connection.index) / interval % news_stride_ == 0 ||
                         interval * news_stride_ > static_cast<std::uint32_t>(options.tick_rate);
  turn.bulletin = reads_now && context_.bulletin.has_news(session.reader) &&
                  context_.listener.backlog(session.connection) < kBulletinBacklogBytes;
  const int kept = turn.bulletin ? turn.allowance * kBulletinPercent / 100 : 0;
  replication::ViewRequest& request = turn.request;
  request.header = {context_.world, tick, interval, session.input_ack,
                    context_.game.held(session.player)};
  request.predicts = session.has(wire::kCapabilityPrediction);
  request.impacts = session.has(wire::kCapabilityImpacts);
  request.budget = static_cast<std::size_t>(std::max(0, turn.allowance - kept - kDatagramOverhead));
  aim(session, request);
  return true;
}

void Broadcaster::aim(Session& session, replication::ViewRequest& request) const {
  const Game& game = context_.game;
  request.own = game.car(session.player);
  request.followed = {};
  if (request.own) return;
  if (session.focus.place) {
    request.place = *session.focus.place;
    return;
  }
  request.followed = game.car(session.focus.player);
  const std::span<const Standing> leaders = game.standings();
  for (std::size_t i = 0; !request.followed && i < std::min<std::size_t>(leaders.size(), 16); ++i) {
    request.followed = game.car(leaders[i].player);
  }
  const std::vector<Spawn>& spawns = game.venue().level->spawns;
  request.place = spawns.empty() ? Position{} : spawns.front().position;
}

void Broadcaster::encode(std::span<Turn> turns, replication::ViewScratch& scratch) {
  const transport::Time start = context_.clock.now();
  for (std::size_t i = 0; i < turns.size(); ++i) {
    if (i + 1 < turns.size()) turns[i + 1].session->view.prefetch();
    Turn& turn = turns[i];
    const std::string_view snapshot = turn.session->view.snapshot(frame_, turn.request, scratch);
    turn.size = snapshot.copy(turn.snapshot.data(), turn.snapshot.size());
  }
  encoding_seconds_ += transport::to_seconds(context_.clock.now() - start);
}

void Broadcaster::send_encoded() {
  ticks_.end_stage(Stage::kReplicate);
  for (std::size_t first = 0; first < turn_count_; first += kSnapshotsPerJob) {
    if (!unsent_[first / kSnapshotsPerJob].exchange(false)) continue;
    const std::size_t end = std::min(first + kSnapshotsPerJob, turn_count_);
    for (std::size_t i = first; i < end; ++i) {
      if (i + 1 < end) {
        __builtin_prefetch(&turns_[i + 1].size);
        context_.listener.prefetch(turns_[i + 1].session->connection);
      }
      send(turns_[i]);
    }
  }
  ticks_.end_stage(Stage::kSend);
}

void Broadcaster::send(const Turn& turn) {
  transport::Listener& listener = context_.listener;
  Session& session = *turn.session;
  session.last_snapshot_bytes = turn.size + transport::kOverheadToClientBytes;
  if (session.unanswered_since == 0) session.unanswered_since = frame_.tick();
  if (turn.bulletin) {
    // The near cars may overrun a tight budget, and must not starve the bulletin.
    const int left = turn.allowance - static_cast<int>(session.last_snapshot_bytes);
    events_.clear();
    context_.bulletin.read(
        session.reader, std::max(left - kDatagramOverhead, turn.allowance * kBulletinPercent / 200),
        events_);
    if (!events_.empty())
      listener.send(session.connection, events_, transport::Delivery::kReliable);
    session.behind_on_news = context_.bulletin.has_news(session.reader);
  }
  listener.send(session.connection, {turn.snapshot.data(), turn.size},
                transport::Delivery::kUnreliable);
}

}  // namespace pileup::core
