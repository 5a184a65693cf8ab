#include <gtest/gtest.h>

#include <set>

#include "app/crash_clip.h"
#include "art/car_art.h"
#include "audio/engine_voice.h"
#include "scenes.h"

namespace pileup::viewer {
namespace {

constexpr float kClipFrameS = 1.0F / 60;

/// Three seconds at 10 m/s, with a blow in the middle.
Scene drive_past(CrashClip& clip, float blow) {
  Scene scene = scene_on(yard_mesh());
  scene.own_car = park_car(scene, {}).id;
  for (int frame = 0; frame < 180; ++frame) {
    scene.cars[0].pose.position.z = 10.0 * frame * kClipFrameS;
    scene.impacts.clear();
    if (frame == 90) scene.impacts.push_back({scene.own_car, {}, {}, {0, 0, -1}, blow});
    clip.record(scene, kClipFrameS);
  }
  return scene;
}

TEST(CrashClip, ShowsAHardCrashAgainSlowlyAndThenEnds) {
  CrashClip clip;
  drive_past(clip, 4);
  EXPECT_FALSE(clip.has_crash());
  const Scene live = drive_past(clip, 20);
  ASSERT_TRUE(clip.is_fresh());
  clip.play();
  double last = clip.advance(live, 0).cars[0].pose.position.z;
  EXPECT_NEAR(last, 8, 0.3);
  std::size_t blows = 0;
  for (;;) {
    const Scene& shown = clip.advance(live, kClipFrameS);
    if (!clip.playing()) break;
    const double now = shown.cars[0].pose.position.z;
    ASSERT_NEAR(now - std::exchange(last, now), 10 * kClipFrameS * CrashClip::kPace, 1e-3);
    blows += shown.impacts.size();
  }
  EXPECT_EQ(blows, 1U);
  EXPECT_NEAR(last, 28, 0.3);
}

TEST(CarArt, EveryBuiltInSpecHasEachPartToLose) {
  for (const CarSpec& spec : built_in_specs()) {
    const CarArt art = car_art(spec, nullptr);
    for (int part = 0; part < kCarParts; ++part) {
      const CarMesh& mesh = art.variants[kFirstPartVariant + part];
      EXPECT_FALSE(mesh.empty() || mesh[0].corners.empty())
          << spec.name << ' ' << part_name(static_cast<CarPart>(part));
    }
  }
}

TEST(EngineVoice, RevsThroughGearsAndDiffersBySpec) {
  std::set<float> notes;
  for (const CarSpec& spec : built_in_specs()) {
    SceneCar car{.controls = {.throttle = 1}};
    int changes = 0;
    float last = 0;
    for (int step = 0; step < 200; ++step) {
      car.velocity.z = 0.4F * static_cast<float>(step);
      const float pitch = engine_sound(spec, car).pitch_hz;
      changes += pitch < 0.9F * std::exchange(last, pitch);
    }
    EXPECT_GE(changes, 2) << spec.name;
    notes.insert(last);
  }
  EXPECT_GE(notes.size(), 5U);
}

}  // namespace
}  // namespace pileup::viewer
