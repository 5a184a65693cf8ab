#include "draw/particles.h"

#include <algorithm>
#include <cmath>

namespace pileup::viewer {

void Particles::clear() { *this = {}; }

void Particles::add_mark(Position from, Position to, Vec3 side, Ink ink) {
  const Mark mark{from, to - from, side, ink};
  if (marks_.size() < kMostMarks) {
    marks_.push_back(mark);
  } else {
    marks_[oldest_mark_] = mark;
    oldest_mark_ = (oldest_mark_ + 1) % kMostMarks;
  }
}

void Particles::add_sparks(const Contact& impact, Vec3 drift) {
  const float force = std::min(impact.speed, 20.0F);
  for (int i = 0; i < static_cast<int>(force * 4) && sparks_.size() < kMostSparks; ++i) {
    Vec3 spray = random_.in_cube(1);
    spray -= impact.normal * (0.7F * dot(spray, impact.normal));
    spray.y += 0.5F;
    const auto green = static_cast<std::uint8_t>(random_.between(130, 225));
    sparks_.push_back({impact.position + random_.in_cube(0.2F),
                       drift + spray * (3 + force * 0.4F),
                       {255, green, 70},
                       random_.between(0.25F, 0.9F)});
  }
  add_smoke(impact.position, drift * 0.5F, {190, 180, 165}, force * 0.15F);
}

void Particles::add_grinding(Position at, Vec3 velocity, float seconds) {
  const float count = std::min(length(velocity) - 1, 15.0F) * 10 * seconds;
  for (float i = random_.between(0, 1); i < count && sparks_.size() < kMostSparks; ++i) {
    sparks_.push_back({at - velocity * random_.between(0, seconds) + Vec3{0, 0.03F, 0},
                       velocity * 0.3F + random_.in_cube(1.6F) + Vec3{0, 1.8F, 0},
                       {255, static_cast<std::uint8_t>(random_.between(130, 225)), 70},
                       random_.between(0.15F, 0.5F)});
  }
}

void Particles::add_debris(Position at, Vec3 drift, double floor, Colour paint, float force) {
  constexpr float kGlassBreaks = 0.15F;
  for (float i = random_.between(0, 1); i < force * 36 && chips_.size() < kMostChips; ++i) {
    const float pick = random_.between(0, 1);
    const bool glass = force > kGlassBreaks && pick < 0.5F;
    const Colour colour = glass ? Colour{205, 232, 240} : pick < 0.8F ? paint : Colour{36, 36, 40};
    const Vec3 spray = (random_.in_cube(1) + Vec3{0, 0.7F, 0}) * (2 + 5 * force);
    chips_.push_back(
        {{at + random_.in_cube(0.2F), drift + spray, colour, random_.between(4, 8)},
         floor + 0.02,
         normalised(random_.in_cube(1)) * random_.between(0.02F, glass ? 0.045F : 0.09F),
         random_.in_cube(18),
         glass});
  }
}

void Particles::add_smoke(Position at, Vec3 drift, Colour colour, float count) {
  for (float i = random_.between(0, 1); i < count && puffs_.size() < kMostPuffs; ++i) {
    puffs_.push_back({at + random_.in_cube(0.15F), drift + random_.in_cube(0.6F), colour,
                      random_.between(0.7F, 1.5F)});
  }
}

void Particles::advance(float seconds) {
  const auto fly = [&](std::vector<Particle>& particles, float lift, float drag) {
    const float kept = std::exp(-drag * seconds);
    for (Particle& particle : particles) {
      particle.velocity = particle.velocity * kept + Vec3{0, lift * seconds, 0};
      particle.position += particle.velocity * seconds;
      particle.age += seconds;
    }
    std::erase_if(particles, [](const Particle& particle) { return particle.age > particle.life; });
  };
  fly(sparks_, -kGravity, 0.8F);
  fly(puffs_, 2.2F, 2);
  for (auto& [flight, floor, edge, spin, glass] : chips_) {
    flight.age += seconds;
    if (spin == Vec3{}) continue;
    flight.velocity = flight.velocity * std::exp(-0.7F * seconds) - Vec3{0, kGravity * seconds, 0};
    flight.position += flight.velocity * seconds;
    edge = rotate(rotation_about(normalised(spin), length(spin) * seconds), edge);
    if (flight.position.y > floor) continue;
    flight.position.y = floor;
    flight.velocity = Vec3{flight.velocity.x, -0.6F * flight.velocity.y, flight.velocity.z} * 0.45F;
    if (flight.velocity.y < 0.5F) spin = {}, edge.y = 0;
  }
  std::erase_if(chips_, [](const Chip& chip) { return chip.flight.age > chip.flight.life; });
}

void Particles::draw(const CameraView& view, Overlay& overlay) const {
  constexpr float kMarkRange = 160;
  for (const Mark& mark : marks_) {
    const Vec3 from = mark.from - view.eye, to = from + mark.run;
    if (length_squared(from) > kMarkRange * kMarkRange || !view.sees(from, 4)) continue;
    overlay.add_quad({{{from - mark.side, {-0.8F, 0}, mark.ink},
                       {from + mark.side, {0.8F, 0}, mark.ink},
                       {to + mark.side, {0.8F, 0}, mark.ink},
                       {to - mark.side, {-0.8F, 0}, mark.ink}}});
  }
  for (const auto& [flight, floor, edge, spin, glass] : chips_) {
    const Vec3 at = flight.position - view.eye, side = cross(edge, normalised(spin)) * 0.7F;
    const Ink ink =
        paint_ink(flight.colour, std::min(flight.life - flight.age, glass ? 0.8F : 1.0F));
    overlay.add_quad({{{at - edge, {}, ink},
                       {at + side, {}, ink},
                       {at + edge, {}, ink},
                       {at - side * 0.4F, {}, ink}}});
  }
  for (const Particle& puff : puffs_) {
    const Vec3 at = puff.position - view.eye;
    const float radius = 0.35F + puff.age * 1.1F;
    // A puff at the lens would fill the picture.
    const float clear_of_lens = std::min(dot(at, view.forward) / 3 - radius / 2, 1.0F);
    if (clear_of_lens <= 0) continue;
    overlay.add_blot(at, view.right() * radius, view.up * radius,
                     paint_ink(puff.colour, 0.3F * (1 - puff.age / puff.life) * clear_of_lens));
  }
  for (const Particle& spark : sparks_) {
    const Vec3 at = spark.position - view.eye;
    overlay.add_beam(at, at - spark.velocity * 0.03F, 0.025F + length(at) * 0.002F,
                     light_ink(spark.colour, 1.6F * (1 - spark.age / spark.life)));
  }
}

}  // namespace pileup::viewer
