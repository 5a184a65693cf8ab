#include "draw/draw_list_builder.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "app/follower.h"
#include "app/showroom.h"
#include "audio/audio_listener.h"
#include "draw/camera.h"
#include "draw/kept_mesh.h"
#include "draw/pick.h"
#include "scenes.h"
#include "ui/words.h"

namespace pileup::viewer {
namespace {

constexpr float kFrameSeconds = 1.0F / 60;

std::size_t filled_car_lists(const DrawList& list) {
  std::size_t count = 0;
  for (const CarGroup& group : list.cars) {
    for (const auto& instances : group.instances) count += instances.empty() ? 0 : 1;
  }
  return count;
}

TEST(CameraView, ProjectingUndoesARay) {
  const CameraView view = view_from({500'000, 3, 7}, {500'010, 0, 20});
  const auto point = view.project(view.eye + view.ray({0.4F, -0.7F}) * 30);
  ASSERT_TRUE(point);
  EXPECT_NEAR(point->x, 0.4, 1e-4);
  EXPECT_NEAR(point->y, -0.7, 1e-4);
  EXPECT_FALSE(view.project(view.eye - view.forward));
  EXPECT_FALSE(view.sees(view.ray({1.5F, 0}) * 30, 1));
  EXPECT_TRUE(view.sees(view.ray({1.5F, 0}) * 30, 10));
}

TEST(Pick, FindsTheNearestOfGroundAndProps) {
  Scene scene = scene_on(yard_mesh());
  place_prop(scene, {0, 1, 5}, {}, Motion::kMoving);
  place_prop(scene, {0, 1, 9}, {.size = {1, 1, 2}}, Motion::kFixed);
  EXPECT_NEAR(pick(scene, {0, 1, 0}, {0, 0, 1}, 50, Obstacles::kAll).value(), 4.5, 1e-4);
  EXPECT_NEAR(pick(scene, {0, 1, 0}, {0, 0, 1}, 50, Obstacles::kFixed).value(), 8, 1e-4);
  EXPECT_NEAR(pick(scene, {0, 1, 0}, {0, -1, 0}, 50, Obstacles::kAll).value(), 1, 1e-4);
  EXPECT_FALSE(pick(scene, {0.6, 1, 0}, {0, 0, 1}, 50, Obstacles::kAll));
}

TEST(Pick, EqualShapesShareAMeshAndOthersDoNot) {
  const Shape wedge{.type = ShapeType::kHull, .hull = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  Shape twin = wedge, moved = wedge, taller = wedge;
  twin.radius = 3;
  moved.position.x = 2;
  taller.hull[2].y = 2;
  const ShapeMesh* first = &kept_mesh(wedge);
  EXPECT_EQ(&kept_mesh(twin), first);
  for (const Shape& shape : {wedge, moved, taller, Shape{}, Shape{.size = {1, 2, 1}}}) {
    EXPECT_EQ(kept_mesh(shape).vertices, shape_mesh(shape).vertices);
  }
}

TEST(Pick, GivesUpAmongThousandsOfShapes) {
  Scene scene = scene_on(yard_mesh());
  for (int i = 0; i < 5000; ++i) place_prop(scene, {0.6, 1, 5}, {}, Motion::kFixed);
  place_prop(scene, {0, 1, 9}, {}, Motion::kFixed);
  EXPECT_FALSE(pick(scene, {0, 1, 0}, {0, 0, 1}, 50, Obstacles::kAll));
  scene.props.erase(scene.props.begin(), scene.props.end() - 1000);
  EXPECT_TRUE(pick(scene, {0, 1, 0}, {0, 0, 1}, 50, Obstacles::kAll));
}

TEST(Camera, ChasesFromBehindAndAbove) {
  Scene scene = scene_on(yard_mesh());
  const SceneCar& car = park_car(scene, {});
  Camera camera;
  camera.update(scene, &car, {}, kFrameSeconds);
  EXPECT_LT(camera.view().eye.z, -5);
  EXPECT_GT(camera.view().eye.y, 2);
  EXPECT_NEAR(camera.view().project(car.pose.position)->x, 0, 1e-3);
}

TEST(Camera, EveryModeStaysInsideASmallRoom) {
  Mesh room = blank_mesh(Surface::kWall);
  add_cuboid(room, {0, 1.5, 0}, {3, 0, 0}, {0, 1.5F, 0}, {0, 0, 3.5F}, {});
  Scene scene = scene_on(room);
  SceneCar& car = park_car(scene, {});
  Camera camera;
  Random random;
  for (std::size_t mode = 0; mode < kCameraNames.size(); ++mode) {
    camera.set_mode(static_cast<CameraMode>(mode));
    for (int frame = 0; frame < 200; ++frame) {
      car.velocity = random.in_cube(30);
      camera.update(scene, &car,
                    {.move = random.in_cube(1),
                     .turn = 0.2F,
                     .tilt = random.between(-0.3F, 0.3F),
                     .looking = true,
                     .fast = true},
                    0.1F);
      const Position eye = camera.view().eye;
      ASSERT_LT(std::abs(eye.x), 2.9) << kCameraNames[mode];
      ASSERT_LT(std::abs(eye.y - 1.5), 1.4) << kCameraNames[mode];
      ASSERT_LT(std::abs(eye.z), 3.4) << kCameraNames[mode];
    }
  }
}

TEST(Camera, StopsAtAFixedPropButNotAtALooseOne) {
  for (const Motion motion : {Motion::kFixed, Motion::kMoving}) {
    Scene scene = scene_on(yard_mesh());
    place_prop(scene, {0, 3, -4}, {.size = {10, 6, 1}}, motion);
    Camera camera;
    camera.update(scene, &park_car(scene, {}), {}, kFrameSeconds);
    EXPECT_EQ(camera.view().eye.z > -3.3, motion == Motion::kFixed);
  }
}

TEST(Camera, CutsToACarThatWasReset) {
  Scene scene = scene_on(yard_mesh());
  SceneCar& car = park_car(scene, {});
  Camera camera;
  camera.update(scene, &car, {}, kFrameSeconds);
  car.pose.rotation = rotation_about({0, 1, 0}, kPi);
  ++car.resets;
  camera.update(scene, &car, {}, kFrameSeconds);
  EXPECT_GT(camera.view().eye.z, 5);
}

TEST(DrawListBuilder, DrawCallsDoNotGrowWithTheCars) {
  const auto lists_for = [](std::size_t cars) {
    Showroom showroom(Showroom::Use::kBenchmark, cars);
    const Scene& scene = showroom.advance(0);
    Camera camera;
    camera.update(scene, scene.cars.data(), {}, kFrameSeconds);
    DrawListBuilder builder;
    const DrawList& list = builder.build(scene, camera.view(), {}, kFrameSeconds);
    EXPECT_GT(list.cars_in_view, cars * 9 / 10);
    return filled_car_lists(list);
  };
  EXPECT_EQ(lists_for(1000), lists_for(2000));
}

TEST(DrawListBuilder, WheelsSteerSpinAndFollowTheGround) {
  Scene scene = scene_on(yard_mesh());
  SceneCar& car = park_car(scene, {0, -0.05, 0});
  car.velocity = {0, 0, 3.3F};
  car.controls.steer = 1;
  DrawListBuilder builder;
  const CarInstance drawn =
      builder.build(scene, view_from({0, 2, -6}, {}), {}, 0.1F).cars[0].instances[0].at(0);
  EXPECT_GT(drawn.steer, 0.2F);
  EXPECT_NEAR(drawn.spin, 0.33 / scene.specs[0].wheel_radius, 1e-3);
  EXPECT_NEAR(drawn.wheel_lift[3], 0.05, 1e-3);
}

TEST(DrawListBuilder, OnlyASlidingCarLeavesMarksAndAResetDrawsNone) {
  const auto marks_after = [](Vec3 velocity, bool resetting) {
    Scene scene = scene_on(yard_mesh());
    SceneCar& car = park_car(scene, {});
    const CameraView view = view_from({0, 9, -20}, {});
    DrawListBuilder builder;
    const std::size_t bare = builder.build(scene, view, {}, 0).overlay.triangles.size();
    car.velocity = velocity;
    for (int frame = 0; frame < 5; ++frame) {
      car.pose.position += velocity * 0.1F;
      car.resets += resetting ? 1 : 0;
      builder.build(scene, view, {}, 0.1F);
    }
    car.velocity = {};
    return builder.build(scene, view, {}, 10).overlay.triangles.size() - bare;
  };
  EXPECT_EQ(marks_after({0, 0, 10}, false), 0U);
  EXPECT_EQ(marks_after({10, 0, 0}, false), 4U * 4 * 6);
  EXPECT_EQ(marks_after({10, 0, 0}, true), 0U);
}

TEST(Particles, SparksAreBoundedAndDieOut) {
  Particles particles;
  for (int i = 0; i < 1000; ++i) particles.add_sparks({.normal = {1, 0, 0}, .speed = 50}, {});
  Overlay overlay;
  particles.draw(view_from({0, 2, -9}, {}), overlay);
  EXPECT_EQ(overlay.triangles.size(), 6 * (Particles::kMostSparks + Particles::kMostPuffs));
  particles.advance(2);
  overlay.clear();
  particles.draw(view_from({0, 2, -9}, {}), overlay);
  EXPECT_TRUE(overlay.triangles.empty());
}

TEST(DrawListBuilder, HighlightsTheSelectedPropAndDrawsALineWhilePulling) {
  Scene scene = scene_on(yard_mesh());
  place_prop(scene, {-1, 1, 6}, {}, Motion::kMoving);
  SceneCar& car = park_car(scene, {});
  car.selected = place_prop(scene, {1, 1, 6}, {}, Motion::kMoving).id;
  DrawListBuilder builder;
  const CameraView view = view_from({0, 2, -6}, {});
  const DrawList& list = builder.build(scene, view, {.subject = car.id}, 0);
  EXPECT_EQ(list.shapes[kBoxModel].instances.at(0).highlight, 0);
  EXPECT_EQ(list.shapes[kBoxModel].instances.at(1).highlight, 255);
  const auto reaches_prop = [&](const OverlayVertex& vertex) {
    return distance(view.eye + vertex.position, {1, 1, 6}) < 0.2;
  };
  EXPECT_EQ(
      std::count_if(list.overlay.triangles.begin(), list.overlay.triangles.end(), reaches_prop), 0);
  car.pulling = true;
  builder.build(scene, view, {.subject = car.id}, 0);
  EXPECT_GT(
      std::count_if(list.overlay.triangles.begin(), list.overlay.triangles.end(), reaches_prop), 0);
}

TEST(DrawListBuilder, EqualHullsShareAModel) {
  Scene scene = scene_on(yard_mesh());
  const Shape wedge{.type = ShapeType::kHull, .hull = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  for (int i = 0; i < 3; ++i) place_prop(scene, {1.0 * i, 1, 5}, wedge, Motion::kMoving);
  DrawListBuilder builder;
  const DrawList& list = builder.build(scene, view_from({0, 2, -6}, {}), {}, 0);
  ASSERT_EQ(list.shapes.size(), kDomeModel + 2U);
  EXPECT_EQ(list.shapes.back().instances.size(), 3U);
}

TEST(DrawListBuilder, ManyNewHullsAreWrappedOverSeveralFrames) {
  Scene scene = scene_on(yard_mesh());
  Shape wedge{.type = ShapeType::kHull, .hull = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  for (int i = 0; i < 300; ++i, wedge.hull[2].y += 0.01F) {
    place_prop(scene, {0, 1, 5}, wedge, Motion::kMoving);
  }
  DrawListBuilder builder;
  const CameraView view = view_from({0, 2, -6}, {});
  EXPECT_EQ(builder.build(scene, view, {}, 0).shapes[kBoxModel].instances.size(), 300U - 256);
  EXPECT_TRUE(builder.build(scene, view, {}, 0).shapes[kBoxModel].instances.empty());
}

TEST(DebugViews, StrainIsAgainstTheDentedShape) {
  Scene scene = scene_on(yard_mesh());
  SceneCar& car = park_car(scene, {});
  const auto ends_in = [&](Colour colour) {
    Overlay overlay;
    draw_debug_views(scene, view_from({0, 2, -6}, {}), {.strain = true}, overlay);
    return std::count_if(overlay.xray_lines.begin(), overlay.xray_lines.end(),
                         [&](const OverlayVertex& end) { return end.ink == paint_ink(colour); });
  };
  EXPECT_EQ(ends_in({0, 255, 0}), 2 * kLineCount);
  car.points[0] = car.points[0] * 0.8F;
  EXPECT_EQ(ends_in({0, 0, 255}), 2 * 6);
  car.dents[0] = car.points[0] - rest_points(scene.specs[0])[0];
  EXPECT_EQ(ends_in({0, 0, 255}), 0);
}

TEST(Follower, PrefersTheOwnCarThenTheNamedPlayerAndStepsOverWatchers) {
  Scene scene = scene_on(yard_mesh());
  scene.players = {{.id = 1, .name = "a"}, {.id = 2, .name = "b"}, {.id = 3, .watching = true}};
  for (const PlayerId owner : {1, 2, 0}) park_car(scene, {}).owner = owner;
  Follower follower("b");
  EXPECT_EQ(follower.follow(scene, 0), &scene.cars[1]);
  EXPECT_EQ(follower.follow(scene, 1), &scene.cars[2]);
  EXPECT_EQ(follower.follow(scene, 1), scene.cars.data());
  EXPECT_EQ(follower.follow(scene, -1), &scene.cars[2]);
  scene.own_car = scene.cars[1].id;
  EXPECT_EQ(follower.follow(scene, 1), &scene.cars[1]);
}

TEST(Words, TimesAndPlaces) {
  EXPECT_EQ(ui::lap_time_text(67.2504), "1:07.250");
  EXPECT_EQ(ui::lap_time_text(59.9996), "1:00.000");
  EXPECT_EQ(ui::lap_time_text(NAN), "-");
  EXPECT_EQ(ui::clock_text(-3), "0:00");
  EXPECT_EQ(ui::ordinal(1) + ui::ordinal(2) + ui::ordinal(3) + ui::ordinal(4) + ui::ordinal(12) +
                ui::ordinal(21) + ui::ordinal(113),
            "1st2nd3rd4th12th21st113th");
}

TEST(Words, TheScoreboardAlwaysHasThePlayer) {
  Scene scene;
  for (std::uint32_t i = 1; i <= 50; ++i) scene.standings.push_back({.player = i, .place = i});
  EXPECT_EQ(ui::scoreboard_rows(scene, 40, 10).back()->place, 40U);
  EXPECT_EQ(ui::scoreboard_rows(scene, 4, 10).back()->place, 10U);
}

/// The mean size of the left and right samples in the next fifth of a second.
std::array<float, 2> loudness(Mixer& mixer) {
  std::vector<float> samples(2 * Mixer::kSampleRate / 5);
  mixer.render(samples);
  std::array<float, 2> sums{};
  for (std::size_t i = 0; i < samples.size(); ++i) {
    EXPECT_LE(std::abs(samples[i]), 1);
    sums[i % 2] += std::abs(samples[i]) * 2 / static_cast<float>(samples.size());
  }
  return sums;
}

TEST(Sound, AnEngineIsHeardOnItsSideAndRisesWithSpeed) {
  Scene scene = scene_on(yard_mesh());
  SceneCar& car = park_car(scene, {5, 0, 0});
  const CameraView facing_z = view_from({}, {0, 0, 1});
  AudioListener ears;
  Mixer mixer;
  EXPECT_EQ(loudness(mixer)[0], 0);
  const Soundscape idling = ears.hear(scene, facing_z, {}, 0, 1);
  mixer.play(idling, 1);
  const auto [left, right] = loudness(mixer);
  EXPECT_GT(left, 0.01F);
  EXPECT_GT(left, 2 * right);
  car.velocity = {0, 0, 12};
  EXPECT_GT(ears.hear(scene, facing_z, {}, 0, 1).engines[0].pitch_hz,
            2 * idling.engines[0].pitch_hz);
  EXPECT_EQ(ears.hear(scene, facing_z, {}, 0, 0).engines[0].gain, 0);
}

TEST(Sound, APileUpIsLoudWithoutClippingAndFadesToSilence) {
  Scene scene = scene_on(yard_mesh());
  scene.impacts.assign(100, {.a = CarId{0, 1}, .speed = 40});
  Mixer mixer;
  mixer.play(AudioListener().hear(scene, {}, {}, 0, 1), 1);
  EXPECT_GT(loudness(mixer)[0], 0.2F);
  for (int i = 0; i < 6; ++i) loudness(mixer);
  EXPECT_EQ(loudness(mixer)[0], 0);
}

}  // namespace
}  // namespace pileup::viewer
