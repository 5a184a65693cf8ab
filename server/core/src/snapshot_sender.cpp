#include "snapshot_sender.h"

namespace pileup::core {
namespace {

constexpr int kDatagramOverhead = static_cast<int>(transport::kOverheadToClientBytes);
/// Of a budget, when reliable state waits. That also gets whatever the snapshot leaves.
constexpr int kReliablePercent = 25;
/// Reliable state waits while the transport has more than this to deliver.
constexpr std::size_t kReliableBacklogBytes = 8 << 10;
/// Fewer snapshots than this are not worth waking a thread for.
constexpr std::size_t kSnapshotsPerJob = 32;
/// A change for everyone doubles the datagrams of the ticks that carry it. So a crowd takes turns
/// to get it, about this many at a time, and none waits more than this many snapshots.
constexpr std::uint32_t kSubscribersPerTurn = 128, kLongestReliableStride = 8;
/// Snapshots are spread over ticks, to keep each tick short. In a large world with few clients,
/// packing the world costs more than that saves, so they share one tick: up to about 5 ms of them.
constexpr std::size_t kCarsToShareTick = 64, kMostClientsSharingTick = 256;

}  // namespace

void SnapshotSender::broadcast(std::span<const std::unique_ptr<ClientConnection>> clients) {
  find_due_and_pack(clients);
  ticks_.end_stage(TickStage::kQuantise);
  plan_turns();

  Workers& workers = context_.game.workers();
  scratch_.resize(static_cast<std::size_t>(workers.threads()));
  while (unsent_.size() * kSnapshotsPerJob < pending_count_) unsent_.emplace_back();
  // This thread sends while the others encode. If the system pauses one of them, the rest of the
  // work goes on meanwhile.
  workers.for_each(pending_count_, kSnapshotsPerJob,
                   [&](std::size_t begin, std::size_t end, int thread) {
                     encode(std::span(pending_).subspan(begin, end - begin),
                            scratch_[static_cast<std::size_t>(thread)]);
                     unsent_[begin / kSnapshotsPerJob] = true;
                     if (thread == 0) send_encoded();
                   });
  send_encoded();
  snapshots_ += pending_count_;
}

void SnapshotSender::find_due_and_pack(std::span<const std::unique_ptr<ClientConnection>> clients) {
  packed_.begin();
  due_.clear();
  reliable_stride_ = std::min(kLongestReliableStride,
                              1 + static_cast<std::uint32_t>(clients.size()) / kSubscribersPerTurn);
  std::size_t playing = 0;
  for (const std::unique_ptr<ClientConnection>& client : clients) {
    if (!client || client->state != JoinState::kPlaying) continue;
    ++playing;
    if (client->next_turn <= packed_.tick()) due_.push_back(client.get());
  }
  turns_share_tick_ = playing <= kMostClientsSharingTick &&
                      playing * kCarsToShareTick <= packed_.cars().all().size();
  if (!due_.empty()) packed_.pack(context_.game.workers());
}

void SnapshotSender::plan_turns() {
  pending_count_ = 0;
  for (std::size_t i = 0; i < due_.size(); ++i) {
    if (i + 2 < due_.size()) {
      due_[i + 2]->prefetch();
      context_.listener.prefetch(due_[i + 2]->connection);
    }
    if (pending_count_ == pending_.size()) pending_.emplace_back();
    if (plan(*due_[i], pending_[pending_count_])) ++pending_count_;
  }
}

bool SnapshotSender::plan(ClientConnection& client, PendingSnapshot& pending) {
  const ServerOptions& options = context_.options;
  const std::uint64_t tick = packed_.tick();
  const std::uint64_t sent = context_.listener.bytes_sent(client.connection);
  pending.allowance = client.congestion.begin_turn(tick, sent, options.settings.client_kbit * 125);

  const int wanted =
      std::min(client.snapshot_interval(options) * ticks_.slowdown(), options.tick_rate);
  const auto interval =
      static_cast<std::uint32_t>(client.congestion.interval(wanted, client.last_snapshot_bytes));
  const std::uint32_t phase = turns_share_tick_ ? 0 : client.connection.index;
  client.next_turn = tick + interval - (tick + phase) % interval;
  if (pending.allowance <= kDatagramOverhead) return false;

  pending.client = &client;
  const bool reads_now =
      client.has_backlog || (tick + client.connection.index) / interval % reliable_stride_ == 0 ||
      interval * reliable_stride_ > static_cast<std::uint32_t>(options.tick_rate);
  pending.reliable = reads_now && context_.reliable.has_unread(client.subscriber) &&
                     context_.listener.backlog(client.connection) < kReliableBacklogBytes;
  const int kept = pending.reliable ? pending.allowance * kReliablePercent / 100 : 0;
  replication::SnapshotRequest& request = pending.request;
  request.header = {context_.world, tick, interval, client.input_ack,
                    context_.game.held(client.player)};
  request.predicts = client.has(wire::kCapabilityPrediction);
  request.impacts = client.has(wire::kCapabilityImpacts);
  request.budget =
      static_cast<std::size_t>(std::max(0, pending.allowance - kept - kDatagramOverhead));
  choose_viewpoint(client, request);
  return true;
}

void SnapshotSender::choose_viewpoint(ClientConnection& client,
                                      replication::SnapshotRequest& request) const {
  const game::Game& game = context_.game;
  request.own = game.car(client.player);
  request.followed = {};
  if (request.own) {
    if (client.focus_world != context_.world) return;
    // One who is wrecked or has finished keeps their car, and may look at another.
    const Standing* row = game.standing(client.player);
    if (row != nullptr && (row->out || row->finished))
      request.followed = game.car(client.focus.player);
    return;
  }
  if (client.focus.place) {
    request.place = *client.focus.place;
    return;
  }
  request.followed = game.car(client.focus.player);
  const std::span<const Standing> leaders = game.standings();
  for (std::size_t i = 0; !request.followed && i < std::min<std::size_t>(leaders.size(), 16); ++i) {
    request.followed = game.car(leaders[i].player);
  }
  const std::vector<Spawn>& spawns = game.level().spawns;
  request.place = spawns.empty() ? Position{} : spawns.front().position;
}

void SnapshotSender::encode(std::span<PendingSnapshot> batch,
                            replication::SnapshotScratch& scratch) {
  const transport::Time start = context_.clock.now();
  for (std::size_t i = 0; i < batch.size(); ++i) {
    if (i + 1 < batch.size()) batch[i + 1].client->interest.prefetch();
    PendingSnapshot& pending = batch[i];
    const std::string_view snapshot =
        pending.client->interest.snapshot(packed_, pending.request, scratch);
    pending.size = snapshot.copy(pending.snapshot.data(), pending.snapshot.size());
  }
  encoding_seconds_ += transport::to_seconds(context_.clock.now() - start);
}

void SnapshotSender::send_encoded() {
  ticks_.end_stage(TickStage::kReplicate);
  for (std::size_t first = 0; first < pending_count_; first += kSnapshotsPerJob) {
    if (!unsent_[first / kSnapshotsPerJob].exchange(false)) continue;
    const std::size_t end = std::min(first + kSnapshotsPerJob, pending_count_);
    for (std::size_t i = first; i < end; ++i) {
      if (i + 1 < end) {
        __builtin_prefetch(&pending_[i + 1].size);
        context_.listener.prefetch(pending_[i + 1].client->connection);
      }
      send(pending_[i]);
    }
  }
  ticks_.end_stage(TickStage::kSend);
}

void SnapshotSender::send(const PendingSnapshot& pending) {
  transport::Listener& listener = context_.listener;
  ClientConnection& client = *pending.client;
  client.last_snapshot_bytes = pending.size + transport::kOverheadToClientBytes;
  if (client.unanswered_since == 0) client.unanswered_since = packed_.tick();
  if (pending.reliable) {
    // The near cars may overrun a tight budget, and must not starve the reliable state.
    const int left = pending.allowance - static_cast<int>(client.last_snapshot_bytes);
    events_.clear();
    context_.reliable.read(
        client.subscriber,
        std::max(left - kDatagramOverhead, pending.allowance * kReliablePercent / 200), events_);
    if (!events_.empty()) listener.send(client.connection, events_, transport::Delivery::kReliable);
    client.has_backlog = context_.reliable.has_unread(client.subscriber);
  }
  listener.send(client.connection, {pending.snapshot.data(), pending.size},
                transport::Delivery::kUnreliable);
}

}  // namespace pileup::core
