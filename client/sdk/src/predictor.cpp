#include "predictor.h"

#include <algorithm>
#include <limits>

#include "neighbours.h"
#include "pileup/base/log.h"
#include "pileup/physics/error.h"

namespace pileup::sdk {
namespace {

/// Bounds the work that a server can cause by holding snapshots back.
constexpr double kMaxPredictionS = 1.5;
constexpr std::size_t kMaxUntakenContacts = 64;

/// Bringing a prop forward takes this many times the gap between the two times.
constexpr double kFadeGaps = 2;
/// How far past the player's own time neighbours are looked for.
constexpr float kLookAheadS = 0.6F;
/// A body this near to where it was drawn anyway needs no fading in.
constexpr float kSamePlaceM = 0.05F;
/// Nor does a ball so new that it has not been drawn yet.
constexpr double kJustFiredS = 0.06;

}  // namespace

Predictor::Predictor(std::shared_ptr<const Ground> ground, int tick_rate)
    : ground_(std::move(ground)),
      tick_rate_(tick_rate),
      tick_s_(1.0 / tick_rate),
      reckoner_(ground_) {}

void Predictor::note_snapshot(const wire::Snapshot& snapshot, const Replica& replica,
                              const Round& round) {
  if (replica.find(replica.own_car) == nullptr) return stop();
  if (!snapshot.own) return;
  const std::uint64_t tick = snapshot.header.tick;
  const bool ends = round.phase == Phase::kCountdown && round.phase_end_tick >= tick;
  const auto release = ends ? round.phase_end_tick : std::numeric_limits<std::uint64_t>::max();
  authority_ = {tick, *snapshot.own, snapshot.header.held ? release : 0};
  unreconciled_ = true;
}

std::optional<float> Predictor::update(const Replica& replica, const wire::MatchReplica& match,
                                       const InputStream& inputs, double now, double gap_s) {
  const double elapsed_s = now - std::exchange(updated_at_, now);
  try {
    std::optional<float> correction_m;
    if (world_ || unreconciled_) reckoner_.update(replica, inputs.time(), elapsed_s);
    if (std::exchange(unreconciled_, false)) correction_m = reconcile(replica, match, inputs);
    if (world_) advance(match, inputs, elapsed_s, gap_s);
    return correction_m;
  } catch (const InputError& error) {
    // Such as a car at the edge of the world. It is drawn from snapshots until that passes.
    log::debug("cannot predict: {}", error.what());
    stop();
    return std::nullopt;
  }
}

void Predictor::stop() {
  world_.reset();
  bodies_.clear();
  reckoner_.clear();
  contacts_.clear();
  tick_ = 0;
  unreconciled_ = false;
}

std::vector<BodyId> Predictor::choose_bodies(const Replica& replica, double time, float lead_s) {
  for (auto& [key, body] : bodies_) body.near = false;
  for (const BodyId id : find_neighbours(replica, time, lead_s + kLookAheadS)) {
    PredictedBody& body = bodies_[key_of(id)];
    body.id = id;
    body.near = true;
  }
  std::erase_if(bodies_, [&](const auto& entry) {
    const PredictedBody& body = entry.second;
    if (const CarId id = body.id.car) {
      const ReplicaCar* car = replica.find(id);
      if (!body.near && car != nullptr && car->traits.resets == body.resets)
        reckoner_.take_over(id, body.smoother.apply(body.after.pose),
                            static_cast<double>(tick_) * tick_s_);
      return !body.near;
    }
    const ReplicaProp* prop = replica.find(body.id.prop);
    if (prop == nullptr) return true;
    const bool in_place =
        prop->asleep &&
        distance(body.after.pose.position, prop->buffer.newest().pose.position) < kSamePlaceM;
    return !body.near && (body.presence == 0 || in_place);
  });
  std::vector<BodyId> ids;
  for (const auto& [key, body] : bodies_) ids.push_back(body.id);
  return ids;
}

float Predictor::reconcile(const Replica& replica, const wire::MatchReplica& match,
                           const InputStream& inputs) {
  if (!world_) world_.emplace(ground_, tick_rate_);
  const double time = static_cast<double>(authority_.tick) * tick_s_;
  const auto most_ticks = static_cast<std::uint64_t>(kMaxPredictionS / tick_s_);
  const std::uint64_t reached = tick_;
  const std::uint64_t target =
      std::clamp(std::min(reached, inputs.tick()), authority_.tick, authority_.tick + most_ticks);
  const auto lead_s = static_cast<float>(static_cast<double>(target - authority_.tick) * tick_s_);
  own_ = replica.own_car;
  world_->rewind(replica, choose_bodies(replica, time, lead_s), time, authority_.car.state);

  std::vector<Pose> believed;
  for (const auto& [key, body] : bodies_) believed.push_back(body.after.pose);
  tick_ = authority_.tick;
  capture(&PredictedBody::before);
  capture(&PredictedBody::after);
  run_to(target, match, inputs, /*first_time=*/false);

  float correction_m = 0;
  auto was = believed.begin();
  for (auto& [key, body] : bodies_) {
    const Pose& before = *was++;
    const ReplicaCar* car = replica.find(body.id.car);
    const std::uint32_t resets = car != nullptr ? car->traits.resets : 0;
    const bool jumped = std::exchange(body.resets, resets) != resets || target != reached;
    const bool fresh = std::exchange(body.fresh, false);
    if (fresh && car != nullptr) {
      body.presence = 1;
      if (target == reached)
        body.smoother.absorb(
            reckoner_.sample(body.id.car, static_cast<double>(tick_) * tick_s_).value().pose,
            body.after.pose);
    } else if (fresh) {
      const ReplicaProp& prop = *replica.find(body.id.prop);
      const bool standing = length(prop.buffer.newest().velocity) * lead_s < kSamePlaceM;
      const bool just_fired = prop.ball && time - prop.born < kJustFiredS;
      body.presence = standing || just_fired ? 1 : 0;
    } else if (jumped) {
      body.smoother.clear();
    } else {
      body.smoother.absorb(before, body.after.pose);
      if (body.id.car == own_) correction_m = length(body.after.pose.position - before.position);
    }
  }
  return correction_m;
}

void Predictor::advance(const wire::MatchReplica& match, const InputStream& inputs,
                        double elapsed_s, double gap_s) {
  const auto most_ticks = static_cast<std::uint64_t>(kMaxPredictionS / tick_s_);
  run_to(std::min(inputs.tick(), authority_.tick + most_ticks), match, inputs, /*first_time=*/true);
  const auto change = static_cast<float>(elapsed_s / (kFadeGaps * std::max(gap_s, 0.1)));
  for (auto& [key, body] : bodies_) {
    body.smoother.fade(elapsed_s, kCorrectionHalfLifeS);
    body.presence = std::clamp(body.presence + (body.near ? change : -change), 0.0F, 1.0F);
  }
}

void Predictor::run_to(std::uint64_t tick, const wire::MatchReplica& match,
                       const InputStream& inputs, bool first_time) {
  while (tick_ < tick) {
    if (tick_ + 1 == tick) capture(&PredictedBody::before);
    ++tick_;
    const bool held = tick_ <= authority_.held_until;
    world_->step(tick_, held ? Input{authority_.car.controls} : inputs.at(tick_), held, match);
    if (first_time && contacts_.size() < kMaxUntakenContacts) {
      world_->collect_own_contacts(contacts_);
    }
    if (tick_ == tick) capture(&PredictedBody::after);
  }
}

void Predictor::capture(Keyframe PredictedBody::*keyframe) {
  for (auto& [key, body] : bodies_) body.*keyframe = world_->keyframe(body.id);
}

Keyframe Predictor::sample(BodyId id, const Keyframe& interpolated, double time) const {
  const auto found = bodies_.find(key_of(id));
  if (found == bodies_.end()) return reckoner_.sample(id.car, time).value_or(interpolated);
  const PredictedBody& body = found->second;
  const double share = std::clamp(time / tick_s_ - static_cast<double>(tick_) + 1, 0.0, 1.0);
  Keyframe present = blend(body.before, body.after, static_cast<float>(share));
  present.pose = body.smoother.apply(present.pose);
  present.resets = body.resets;
  if (body.presence == 1 || interpolated.resets != present.resets) return present;
  return blend(interpolated, present, body.presence);
}

}  // namespace pileup::sdk
