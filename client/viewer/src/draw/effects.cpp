#include "draw/effects.h"

#include <algorithm>
#include <cmath>

namespace pileup::viewer {

void Effects::clear() { *this = {}; }

void Effects::add_mark(Position from, Position to, Vec3 side, Ink ink) {
  const Mark mark{from, to - from, side, ink};
  if (marks_.size() < kMostMarks) {
    marks_.push_back(mark);
  } else {
    marks_[oldest_mark_] = mark;
    oldest_mark_ = (oldest_mark_ + 1) % kMostMarks;
  }
}

void Effects::add_sparks(const Contact& impact, Vec3 drift) {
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

void Effects::add_smoke(Position at, Vec3 drift, Colour colour, float count) {
  for (float i = random_.between(0, 1); i < count && puffs_.size() < kMostPuffs; ++i) {
    puffs_.push_back({at + random_.in_cube(0.15F), drift + random_.in_cube(0.6F), colour,
                      random_.between(0.7F, 1.5F)});
  }
}

void Effects::advance(float seconds) {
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
}

void Effects::draw(const CameraView& view, Overlay& overlay) const {
  constexpr float kMarkRange = 160;
  for (const Mark& mark : marks_) {
    const Vec3 from = mark.from - view.eye, to = from + mark.run;
    if (length_squared(from) > kMarkRange * kMarkRange || !view.sees(from, 4)) continue;
    overlay.add_quad({{{from - mark.side, {-0.8F, 0}, mark.ink},
                       {from + mark.side, {0.8F, 0}, mark.ink},
                       {to + mark.side, {0.8F, 0}, mark.ink},
                       {to - mark.side, {-0.8F, 0}, mark.ink}}});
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
