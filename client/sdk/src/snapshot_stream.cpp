#include "snapshot_stream.h"

#include <algorithm>
#include <utility>

#include "pileup/transport/connection.h"

namespace pileup::sdk {
namespace {

/// The loss is a running mean over about this many snapshots.
constexpr double kLossMemory = 128;
/// A longer gap is an outage, which says nothing of the link's usual loss.
constexpr int kMostLostInARow = 10;

CarMotion motion_of(const Pose& pose, Vec3 velocity, float ahead_s) {
  return {pose.position + velocity * ahead_s, velocity, rotate(pose.rotation, {0, 0, 1}),
          rotate(pose.rotation, {0, 1, 0})};
}

}  // namespace

SnapshotStream::SnapshotStream(int tick_rate, bool damage, bool skims, NetStats& stats)
    : stats_(stats), tick_rate_(tick_rate), skims_(skims), decoder_(tick_rate, damage) {}

void SnapshotStream::start_world(std::uint32_t world) {
  decoder_.start_world(world);
  sequence_.reset();
  own_.reset();
}

bool SnapshotStream::decode(std::string_view message, wire::Snapshot& snapshot) {
  if (!(skims_ ? decoder_.skim(message, snapshot) : decoder_.decode(message, snapshot)))
    return false;
  newest_ = snapshot.header;
  clocks_behind_ = true;
  note_sightings(snapshot);
  count(snapshot, message.size() + transport::kOverheadToClientBytes);
  return true;
}

void SnapshotStream::note_sightings(const wire::Snapshot& snapshot) {
  own_.reset();
  sighting_count_ = 0;
  for (const wire::CarUpdate& car : snapshot.cars) {
    if (car.slot == wire::kOwnSlot) {
      own_ = {car.pose, car.velocity};
      own_spec_ = car.traits->spec;
    } else if (car.near && sighting_count_ < sightings_.size()) {
      sightings_[sighting_count_++] = {car.pose, car.velocity};
    }
  }
}

void SnapshotStream::count(const wire::Snapshot& snapshot, std::size_t bytes) {
  ++stats_.snapshots;
  if (!skims_) stats_.snapshot_bytes += bytes - std::min(bytes, snapshot.own_bits / 8);
  stats_.car_updates += snapshot.cars.size() - (own_ ? 1 : 0);
  const int lost = sequence_ ? static_cast<std::uint16_t>(snapshot.sequence - *sequence_ - 1) : 0;
  sequence_ = snapshot.sequence;
  for (int i = 0; i < lost && lost <= kMostLostInARow; ++i) loss_ += (1 - loss_) / kLossMemory;
  loss_ -= loss_ / kLossMemory;
  stats_.loss_percent = loss_ * 100;
}

void SnapshotStream::steer_clocks(double now, InputStream& inputs) {
  // Of snapshots that waited together for a slow frame, only the last says anything of the link.
  if (!std::exchange(clocks_behind_, false)) return;
  clock_.set_loss(loss_);
  clock_.arrived(now, static_cast<double>(newest_.tick) / tick_rate_,
                 static_cast<double>(newest_.interval) / tick_rate_);
  inputs.note_snapshot(now, newest_, loss_);
  stats_.rtt_ms = inputs.round_trip_s() * 1000;
  stats_.lead_ms = inputs.lead_s() * 1000;
  stats_.jitter_ms = clock_.jitter_s() * 1000;
  stats_.delay_ms = clock_.delay_s() * 1000;
}

bool SnapshotStream::surroundings(float radius, std::uint64_t input_tick, const Keyframe* predicted,
                                  Surroundings& seen) const {
  if (!own_) return false;
  const std::uint64_t ticks = input_tick - std::min(input_tick, newest_.tick);
  const float lead_s = static_cast<float>(ticks) / static_cast<float>(tick_rate_);
  seen.own = predicted != nullptr ? motion_of(predicted->pose, predicted->velocity, 0)
                                  : motion_of(own_->pose, own_->velocity, 0);
  seen.delay_s = predicted != nullptr ? 0 : lead_s;
  seen.spec = own_spec_;
  seen.held = newest_.held;
  seen.others.clear();
  for (std::size_t i = 0; radius > 0 && i < sighting_count_; ++i) {
    const CarMotion other =
        motion_of(sightings_[i].pose, sightings_[i].velocity, lead_s - seen.delay_s);
    if (length(other.position - seen.own.position) <= radius) seen.others.push_back(other);
  }
  return true;
}

}  // namespace pileup::sdk
