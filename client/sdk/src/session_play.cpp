// One frame of play: snapshots in, inputs out, prediction, and the scene.
#include <algorithm>

#include "scene_parts.h"
#include "session.h"

namespace pileup {

void Client::Session::receive_snapshot(std::string_view message) {
  wire::Snapshot& snapshot = hub_.snapshot;
  if (!in_world_ || !snapshots_->decode(message, snapshot) || !replica_) return;
  replica_->apply(snapshot);
  predictor_->note_snapshot(snapshot, *replica_, match_.round);
  impacts_.add_reported(snapshot.impacts,
                        static_cast<double>(snapshot.header.tick) / info_.tick_rate,
                        predictor_->has(replica_->own_car) ? replica_->own_car : CarId{});
}

void Client::Session::play(double now) {
  snapshots_->steer_clocks(now, *inputs_);
  const bool used = in_world_ && inputs_->advance(now, input_, unsent_buttons_);
  if (used || state_ != ClientState::kPlaying) unsent_buttons_ = 0;
  if (!in_world_) return;
  if (inputs_->encode(now, snapshots_->ack(), hub_.message))
    connection_.send_unreliable(hub_.message);

  const sdk::InterpolationClock& clock = snapshots_->clock();
  if (!info_.predicting || !clock.started()) return;
  const double gap_s = inputs_->time() - clock.fastest(now) + clock.delay_s();
  if (const std::optional<float> correction_m =
          predictor_->update(*replica_, match_, *inputs_, now, gap_s)) {
    stats_.correction_m = *correction_m;
  }
  impacts_.add_predicted(predictor_->take_contacts(), inputs_->time());
}

const Surroundings* Client::Session::surroundings(float radius) {
  Surroundings& seen = surroundings_;
  if (!in_world_ || !snapshots_->surroundings(radius, inputs_->tick(), predictor_->own_car(), seen))
    return nullptr;
  if (seen.spec >= built_->level->specs.size()) seen.spec = 0;
  return &seen;
}

const Scene& Client::Session::scene() {
  const double now = hub_.now();
  if (std::exchange(new_frame_, false)) scene_.impacts.clear();
  if (snapshots_) scene_.tick_rate = info_.tick_rate;
  if (!built_) {
    scene_.level.reset();
    scene_.ground.reset();
    scene_.cars.clear();
    scene_.props.clear();
    scene_.joints.clear();
    scene_.own_car = {};
  }
  if (in_world_) {
    scene_.level = built_->level;
    scene_.ground = built_->ground;
    sdk::InterpolationClock& clock = snapshots_->clock();
    const sdk::DrawTimes times{clock.started() ? clock.advance(now) : 0, inputs_->time()};
    stats_.delay_ms = clock.delay_s() * 1000;
    scene_.tick = (predictor_->own_car() ? times.predicted : times.interpolated) * info_.tick_rate;
    if (replica_) sdk::show_live_bodies(*replica_, *predictor_, times, scene_);
    impacts_.take_due(scene_.tick / info_.tick_rate, scene_.impacts);
  }
  scene_.own_player = info_.player;
  match_.set_time(now);
  sdk::show_match(match_, scene_);
  if (in_world_ && std::ranges::count(scene_.pings, info_.player, &Ping::player) == 0)
    scene_.pings.push_back({info_.player, static_cast<std::uint32_t>(stats_.rtt_ms)});

  const Standing* own = match_.standing(info_.player);
  const bool lapping = own != nullptr && own->lap_start_tick > 0 && !own->finished;
  scene_.lap_s = lapping ? std::max(0.0, scene_.tick - own->lap_start_tick) / scene_.tick_rate : 0;
  const bool aimed = own && built_ && own->next_checkpoint < std::ssize(built_->level->checkpoints);
  scene_.next_checkpoint = aimed ? own->next_checkpoint : -1;
  for (SceneCar& car : scene_.cars) {
    // The wheels answer at once, also in a frame that falls between two ticks.
    if (car.id == scene_.own_car && info_.predicting)
      car.controls.steer = car.effects.controls.steer.value_or(input_.controls.steer);
  }
  return scene_;
}

}  // namespace pileup
