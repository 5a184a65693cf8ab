#include "snapshot_sender.h"

namespace pileup::core {
namespace {

constexpr int kDatagramOverhead = static_cast<int>(transport::kOverheadToClientBytes);
/// Of a budget, when reliable state waits. That also gets whatever the snapshot leaves.
constexpr int kReliablePercent = 25;
/// Reliable state waits while the transport has more than this to deliver.
constexpr std::size_t kReliableBacklogBytes = 8 << 10;
/// A client's first snapshot of a world is its dearest by far, so a crowd gets them over several
/// ticks: this many in a tick, for each thread.
constexpr std::size_t kFirstSnapshotsPerThread = 32;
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

  Workers& workers = context_.game.workers();
  workspaces_.resize(static_cast<std::size_t>(workers.threads()));
  workers.for_each(due_.size(), context_.listener.spreads() ? 1 : due_.size(),
                   [&](std::size_t shard, std::size_t end, int thread) {
                     for (; shard < end; ++shard) {
                       serve(due_[shard], thread);
                       context_.listener.flush(static_cast<std::uint32_t>(shard));
                       if (thread == 0) ticks_.end_stage(TickStage::kSend);
                     }
                   });
  context_.listener.flush();
}

std::uint64_t SnapshotSender::snapshots() const {
  std::uint64_t total = 0;
  for (const Workspace& workspace : workspaces_) total += workspace.snapshots;
  return total;
}

double SnapshotSender::encoding_seconds() const {
  double total = 0;
  for (const Workspace& workspace : workspaces_) total += workspace.encoding_seconds;
  return total;
}

void SnapshotSender::find_due_and_pack(std::span<const std::unique_ptr<ClientConnection>> clients) {
  packed_.begin();
  for (std::vector<ClientConnection*>& due : due_) due.clear();
  Workers& workers = context_.game.workers();
  std::size_t firsts_left = kFirstSnapshotsPerThread * static_cast<std::size_t>(workers.threads());
  std::uint32_t playing = 0;
  bool any_due = false, roster_due = false;
  for (const std::unique_ptr<ClientConnection>& client : clients) {
    if (!client || client->state != JoinState::kPlaying) continue;
    ++playing;
    if (client->next_turn > packed_.tick()) continue;
    if (client->next_turn == 0) {
      if (firsts_left == 0) continue;
      --firsts_left;
    }
    due_[client->connection.index % static_cast<std::uint32_t>(due_.size())].push_back(
        client.get());
    any_due = true;
    roster_due = roster_due || client->has(wire::kCapabilityRoster);
  }
  reliable_stride_ = std::min(kLongestReliableStride, 1 + playing / kSubscribersPerTurn);
  turns_share_tick_ = playing <= kMostClientsSharingTick &&
                      playing * kCarsToShareTick <= packed_.cars().all().size();
  if (any_due) packed_.pack(workers);
  if (roster_due) context_.reliable.prepare_roster_reads();
}

void SnapshotSender::serve(std::span<ClientConnection* const> due, int thread) {
  Workspace& workspace = workspaces_[static_cast<std::size_t>(thread)];
  for (std::size_t next = 0; next < due.size();) {
    std::size_t count = 0;
    for (; next < due.size() && count < workspace.batch.size(); ++next) {
      if (next + 2 < due.size()) {
        due[next + 2]->prefetch();
        context_.listener.prefetch(due[next + 2]->connection);
      }
      if (plan(*due[next], workspace.batch[count])) ++count;
    }
    const std::span batch = std::span(workspace.batch).first(count);
    encode(batch, workspace);
    if (thread == 0) ticks_.end_stage(TickStage::kReplicate);
    for (const PendingSnapshot& pending : batch) send(pending, workspace.events);
    if (thread == 0) ticks_.end_stage(TickStage::kSend);
  }
}

bool SnapshotSender::plan(ClientConnection& client, PendingSnapshot& pending) const {
  const ServerOptions& options = context_.options;
  const std::uint64_t tick = packed_.tick();
  const std::uint64_t sent = context_.listener.bytes_sent(client.connection);
  pending.allowance = client.congestion.begin_turn(tick, sent, options.settings.client_kbit * 125);

  const int wanted =
      std::min(client.snapshot_interval(options) * ticks_.slowdown(), options.tick_rate);
  const auto interval =
      static_cast<std::uint32_t>(client.congestion.interval(wanted, client.last_snapshot_bytes));
  // Each shard has clients in every phase, so that each tick has work for all threads.
  const auto shards = static_cast<std::uint32_t>(due_.size());
  const std::uint32_t place = client.connection.index / shards + client.connection.index % shards;
  const std::uint32_t phase = turns_share_tick_ ? 0 : place;
  client.next_turn = tick + interval - (tick + phase) % interval;
  if (pending.allowance <= kDatagramOverhead) return false;

  pending.client = &client;
  // In a large crowd, one that has much to catch up on gets it in fewer and fuller datagrams.
  const std::uint32_t catching_up = reliable_stride_ == kLongestReliableStride ? 2 : 1;
  const std::uint32_t stride = client.has_backlog ? catching_up : reliable_stride_;
  const bool reads_now =
      (tick + place) / interval % stride == 0 ||
      interval * reliable_stride_ > static_cast<std::uint32_t>(options.tick_rate);
  pending.reliable = reads_now && context_.reliable.has_unread(client.subscriber) &&
                     context_.listener.backlog(client.connection) < kReliableBacklogBytes;
  const int kept = pending.reliable ? pending.allowance * kReliablePercent / 100 : 0;
  replication::SnapshotRequest& request = pending.request;
  request.header = {context_.world, tick, interval, client.input_ack,
                    context_.game.held(client.player)};
  request.predicts = client.has(wire::kCapabilityPrediction);
  request.impacts = client.has(wire::kCapabilityImpacts);
  request.damage = client.has(wire::kCapabilityDamage);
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

void SnapshotSender::encode(std::span<PendingSnapshot> batch, Workspace& workspace) {
  const transport::Time start = context_.clock.now();
  for (std::size_t i = 0; i < batch.size(); ++i) {
    if (i + 1 < batch.size()) batch[i + 1].client->interest.prefetch();
    PendingSnapshot& pending = batch[i];
    const std::string_view snapshot =
        pending.client->interest.snapshot(packed_, pending.request, workspace.scratch);
    pending.size = snapshot.copy(pending.snapshot.data(), pending.snapshot.size());
  }
  workspace.snapshots += batch.size();
  workspace.encoding_seconds += transport::to_seconds(context_.clock.now() - start);
}

void SnapshotSender::send(const PendingSnapshot& pending, std::string& events) const {
  transport::Listener& listener = context_.listener;
  ClientConnection& client = *pending.client;
  client.last_snapshot_bytes = pending.size + transport::kOverheadToClientBytes;
  if (client.unanswered_since == 0) client.unanswered_since = packed_.tick();
  if (pending.reliable) {
    // The near cars may overrun a tight budget, and must not starve the reliable state.
    const int left = pending.allowance - static_cast<int>(client.last_snapshot_bytes);
    events.clear();
    client.has_backlog = context_.reliable.read(
        client.subscriber,
        std::max(left - kDatagramOverhead, pending.allowance * kReliablePercent / 200), events);
    if (!events.empty()) listener.send(client.connection, events, transport::Delivery::kReliable);
  }
  listener.send(client.connection, {pending.snapshot.data(), pending.size},
                transport::Delivery::kUnreliable);
}

}  // namespace pileup::core
