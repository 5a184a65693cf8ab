#include "feed.h"

#include <algorithm>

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

Feed::Feed(Hub::Parts& hub, const wire::Welcome& welcome, Wants wants, double round_trip_s,
           NetStats& stats)
    : hub_(hub),
      stats_(stats),
      tick_rate_(static_cast<int>(welcome.tick_rate)),
      wants_(wants),
      decoder_(tick_rate_),
      inputs_(tick_rate_, static_cast<int>(welcome.snapshot_rate), round_trip_s) {}

void Feed::leave() {
  built_.reset();
  stage_.reset();
  own_.reset();
}

void Feed::enter(std::uint32_t world, std::shared_ptr<const BuiltLevel> built) {
  decoder_.start_world(world);
  sequence_.reset();
  built_ = std::move(built);
  if (wants_.drawing || wants_.prediction) stage_ = std::make_unique<Stage>(built_, tick_rate_);
}

void Feed::receive(std::string_view message, const Round& round) {
  wire::Snapshot& snapshot = hub_.snapshot;
  if (!built_ || !decoder_.decode(message, snapshot)) return;
  newest_ = snapshot.header;
  unheeded_ = true;
  note_sightings(snapshot);
  count(snapshot, message.size() + transport::kOverheadToClientBytes);
  if (stage_) stage_->apply(snapshot, round);
}

void Feed::apply(const wire::ServerEvent& event) {
  if (stage_) stage_->apply(event);
}

void Feed::note_sightings(const wire::Snapshot& snapshot) {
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

void Feed::count(const wire::Snapshot& snapshot, std::size_t bytes) {
  ++stats_.snapshots;
  stats_.snapshot_bytes += bytes - std::min(bytes, snapshot.own_bits / 8);
  stats_.car_updates += snapshot.cars.size() - (own_ ? 1 : 0);
  const int lost = sequence_ ? static_cast<std::uint16_t>(snapshot.sequence - *sequence_ - 1) : 0;
  sequence_ = snapshot.sequence;
  for (int i = 0; i < lost && lost <= kMostLostInARow; ++i) loss_ += (1 - loss_) / kLossMemory;
  loss_ -= loss_ / kLossMemory;
  stats_.loss_percent = loss_ * 100;
}

bool Feed::advance(double now, const Input& input, Link& link) {
  // Of snapshots that waited together for a slow frame, only the last says anything of the link.
  if (std::exchange(unheeded_, false)) {
    playout_.set_loss(loss_);
    playout_.arrived(now, static_cast<double>(newest_.tick) / tick_rate_,
                     static_cast<double>(newest_.interval) / tick_rate_);
    inputs_.heard(now, newest_, loss_);
    stats_.rtt_ms = inputs_.round_trip_s() * 1000;
    stats_.lead_ms = inputs_.lead_s() * 1000;
    stats_.jitter_ms = playout_.jitter_s() * 1000;
    stats_.delay_ms = playout_.delay_s() * 1000;
  }
  if (!built_) return false;
  const bool used = inputs_.advance(now, input);
  if (inputs_.encode(now, decoder_.ack(), hub_.message)) {
    link.send_unreliable(hub_.message);
  }
  if (wants_.prediction && playout_.started()) {
    const double gap_s = inputs_.time() - playout_.fastest(now) + playout_.delay_s();
    if (const std::optional<float> correction_m = stage_->predict(inputs_, now, gap_s)) {
      stats_.correction_m = *correction_m;
    }
  }
  return used;
}

void Feed::draw(Scene& scene, double now) {
  scene.tick_rate = tick_rate_;
  if (!built_) return;
  scene.level = built_->level;
  scene.ground = built_->ground;
  const double past = playout_.started() ? playout_.advance(now) : 0;
  stats_.delay_ms = playout_.delay_s() * 1000;
  const bool predicted = stage_ && stage_->predicted_car() != nullptr;
  scene.tick = (predicted ? inputs_.time() : past) * tick_rate_;
  if (stage_) stage_->draw(scene, past, inputs_.time());
}

bool Feed::look(float radius, Surroundings& seen) const {
  if (!own_) return false;
  const std::uint64_t ticks = inputs_.tick() - std::min(inputs_.tick(), newest_.tick);
  const float lead_s = static_cast<float>(ticks) / static_cast<float>(tick_rate_);
  const Keyframe* predicted = stage_ ? stage_->predicted_car() : nullptr;
  seen.own = predicted != nullptr ? motion_of(predicted->pose, predicted->velocity, 0)
                                  : motion_of(own_->pose, own_->velocity, 0);
  seen.delay_s = predicted != nullptr ? 0 : lead_s;
  seen.spec = own_spec_ < built_->level->specs.size() ? own_spec_ : 0;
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
