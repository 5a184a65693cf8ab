#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "import_testing.h"
#include "pileup/import/check.h"

namespace pileup {
namespace {

/// Two lines, so what follows starts on line 3.
const std::string kPlaneGround = "[[ground]]\nplane = [100, 100]\n";

LoadedLevel on_a_plane(const std::string& tables) {
  return load_level_from_memory("yard.toml", kPlaneGround + tables);
}

std::string refusal_on_a_plane(const std::string& tables) {
  return refusal("yard.toml", kPlaneGround + tables);
}

TEST(LevelFile, ReadsEveryTable) {
  const LoadedLevel loaded = on_a_plane(R"(
[[spawn]]
position = [10, 0, -20]
heading = "90deg"

[spec.van]
size = [2, 1.5, 5]
mass = 2000
drive = "rear"
downforce = [1, 2.5]
stabiliser = false

[[prop]]
name = "post"
box = [0.2, 2, 0.2]
position = [0, 1, 0]
fixed = true

[[prop]]
name = "gate"
shapes = [{ box = [3, 1.5, 0.1] }, { capsule = [0.1, 1], position = [1, 0, 0] }]
position = [1.7, 1, 0]
mass = 40
colour = "#ff8000"
filter = { self = 2, target = 0xFFFFFFFF }

[[joint]]
name = "gate-hinge"
type = "hinge"
a = "post"
b = "gate"
anchor = [0.1, 1, 0]
limits = ["-90deg", 1]
motor = { max_force = 500 }

[[trigger]]
box = [4, 2, 4]
on = [{ joint = "gate-hinge", speed = 1 }]

[[car]]
name = "a"
spec = "van"
position = [0, 0, -20]
controls = [{ at = 2, steer = 0.5, brake = 0 }, { at = 0, throttle = 1 }, { at = 3, fire = [0, 0.4, 1] }]
)");
  const Level& level = loaded.level;
  EXPECT_THAT(loaded.report.warnings, IsEmpty());
  EXPECT_EQ(loaded.report.triangles, 2U);
  EXPECT_EQ(loaded.report.bounds, (Bounds{{-50, 0, -50}, {50, 0, 50}}));
  EXPECT_EQ(level.name, "yard");
  EXPECT_THAT(level.spawns, ElementsAre(Spawn{{10, 0, -20}, kPi / 2}));

  CarSpec van{.name = "van", .size = {2, 1.5F, 5}, .drive = Drive::kRear, .stabiliser = false};
  van.mass = 2000;
  van.downforce_front = 1;
  van.downforce_rear = 2.5F;
  EXPECT_EQ(level.specs.at(level.cars.at(0).spec), van);
  EXPECT_EQ(level.cars[0].script.at(0), (ScriptStep{.throttle = 1}));
  EXPECT_EQ(level.cars[0].script.at(1), (ScriptStep{.at = 2, .steer = 0.5F, .brake = 0}));

  EXPECT_EQ(level.props.at(0).def.motion, Motion::kFixed);
  EXPECT_EQ(level.props.at(1).def.shapes.at(1).type, ShapeType::kCapsule);
  EXPECT_EQ(level.props[1].def.filter, (Filter{2, 0xFFFFFFFF}));
  EXPECT_EQ(level.props[1].colour, (Colour{255, 128, 0}));
  EXPECT_EQ(level.joints.at(0).def.limits, (JointLimits{-kPi / 2, 1}));
  EXPECT_THAT(level.triggers.at(0).on, ElementsAre(MotorAction{"gate-hinge", 1}));
}

TEST(LevelFile, EveryNumberOfACarCanBeSet) {
  for (const CarNumber& number : car_numbers()) {
    const float value = CarSpec{}.*number.value * 0.875F;
    const Level level =
        on_a_plane(fmt::format("[[spawn]]\n[spec.own]\n{} = {}", number.key, value)).level;
    EXPECT_EQ(level.specs.back().*number.value, value) << number.key;
    EXPECT_THAT(refusal_on_a_plane(fmt::format("[spec.own]\n{} = -1", number.key)),
                HasSubstr(fmt::format("yard.toml:4: {}: ", number.key)));
  }
}

TEST(LevelFile, SpecsStartFromTheDefaultCarOrTheirBase) {
  const Level level =
      on_a_plane("[spec.a]\n[spec.default]\nmass = 900\n[spec.b]\nbase = 'classic'").level;
  EXPECT_EQ(level.specs[0].mass, 900);
  EXPECT_EQ(level.specs[level.specs.size() - 2].mass, 900);
  EXPECT_EQ(level.specs.back().suspension, 0);
}

TEST(LevelFile, ErrorsNameTheLineAndTheNearestName) {
  const std::string crate = "[[prop]]\nname = 'crate'\nsphere = 1\n";
  const std::string hinge = crate + "[[joint]]\ntype = 'hinge'\nb = 'crate'\n";
  const std::pair<std::string, const char*> faults[] = {
      {"postion = [0, 0, 0]", ":3: unknown key \"postion\" in ground; did you mean \"position\"?"},
      {"[[props]]", ":3: unknown key \"props\"; did you mean \"prop\"?"},
      {"[prop]\nsphere = 1", ":3: prop: expected a list of tables; write [[prop]]"},
      {"position = [0, 0]", ":3: position: expected [x, y, z], found a list of 2"},
      {"position = [0, nan, 0]", ":3: position: nan is not a usable number"},
      {"mesh = 'a.obj'", ":3: mesh: cannot go with plane"},
      {"walls = false", ":3: walls: does not apply to plane ground"},
      {"surface = 'gras'", "did you mean \"grass\"?"},
      {"x = = 1", "yard.toml:3: "},
      {crate + "mass = 'heavy'", ":6: mass: expected a number, found \"heavy\""},
      {crate + "mass = true", ":6: mass: expected a number, found true or false"},
      {crate + "mass = -1", ":6: mass: "},
      {crate + "fixed = 1", ":6: fixed: expected true or false, found a number"},
      {crate + "rotation = [0, 0, 0, 0]", ":6: rotation: a quaternion cannot be all zeros"},
      {crate + crate, ":7: name: duplicate: \"crate\" is also at yard.toml:4"},
      {hinge + "a = 'crat'", ":9: a: no prop or car is named \"crat\"; did you mean \"crate\"?"},
      {hinge + "a = 'crate'", "cannot be joined to itself"},
      {hinge + "axis = [0, 0, 0]", ":9: axis: "},
      {hinge + "limits = [1, -1]", ":9: limits: reversed"},
      {"[[car]]\nspec = 'clasic'", "did you mean \"classic\"?"},
      {"[[car]]\ncontrols = [\n{ throttle = 2 }]", ":5: throttle: 2 is not from -1 to 1"},
      {"[spec.a]\niterations = 2.5", ":4: iterations: 2.5 is not a whole number"},
      {"[[place]]\ngroup = 'nothing'", ":4: group: no group is named \"nothing\""}};
  for (const auto& [tables, cause] : faults)
    EXPECT_THAT(refusal_on_a_plane(tables), HasSubstr(cause));
  EXPECT_THAT(refusal("a.toml", "name = 'x'"), HasSubstr("needs a [[ground]]"));
  EXPECT_THAT(refusal("a.toml", "format = 2\nnovelty = 1"), HasSubstr(":1: format: this release"));
}

TEST(LevelFile, AMissingFileIsNamedWithItsLineAndIsWatched) {
  const testing::TempDir folder;
  folder.write("town.obj", "");
  const std::filesystem::path level = folder.write("a.toml", "[[ground]]\nmesh = 'twon.obj'");
  std::vector<std::filesystem::path> watched;
  const LoadOptions options{.on_file = [&](const auto& path) { watched.push_back(path); }};
  EXPECT_THAT(refusal_of([&] { load_level(level, options); }),
              AllOf(HasSubstr("a.toml:2: mesh: "), HasSubstr("did you mean \"town.obj\"?")));
  EXPECT_THAT(watched, ElementsAre(level, folder.path() / "twon.obj"));
  EXPECT_THAT(refusal("circiut"), HasSubstr("did you mean \"circuit\"?"));
}

TEST(LevelFile, TakesAnyLetterCaseLineEndAndEncoding) {
  const Level level =
      load_level_from_memory(
          "a.toml",
          "name = 'N\xFCrburg \x80'\rmode = 'Race'\r[[ground]]\rplane = [9, 9]\rsurface = 'ICE'")
          .level;
  EXPECT_EQ(level.name, "Nürburg €");
  EXPECT_EQ(level.mode, "race");
  EXPECT_EQ(level.mesh.materials.at(0).surface, Surface::kIce);
}

TEST(LevelFile, NamesScriptsInItsOwnFolderOnly) {
  const testing::TempDir folder;
  const auto mode = folder.write("level/laps.lua", ""),
             extra = folder.write("level/lua/fun.lua", "");
  folder.write("outside.lua", "");
  const auto level = [&](const std::string& top) {
    return folder.write("level/a.toml", top + "\n" + kPlaneGround);
  };
  const LoadedLevel loaded = load_level(level("script = 'lua/fun.lua'\nmode = 'laps.lua'"));
  EXPECT_THAT(loaded.scripts, ElementsAre(mode, extra));
  EXPECT_THAT(loaded.report.files, Contains(extra));
  EXPECT_EQ(loaded.level.mode, "laps.lua");
  EXPECT_THAT(refusal(level("script = '../outside.lua'")), HasSubstr("is outside"));
  EXPECT_THAT(refusal(level("\nmode = 'lap.lua'")),
              AllOf(HasSubstr("a.toml:2"), HasSubstr("no such file")));
}

TEST(LevelFile, BuildsOnABaseAndRemovesFromIt) {
  const testing::TempDir folder;
  folder.write("base/a.toml", kPlaneGround + R"(
[[spawn]]
[[prop]]
repeat = { i = 3 }
name = "p{i}"
box = [1, 1, 1]
position = ["3 * i", 0.5, 9]
[[joint]]
type = "ball"
a = "p0"
b = "p1"
[[place]]
repeat = { i = 2 }
group = "ramp"
position = ["20 * i", 0, 20])");
  const auto based = [&](const std::string& text) {
    return folder.write("b.toml", "base = 'base/a.toml'\n" + text);
  };
  const LoadedLevel loaded = load_level(
      based("remove = [{ name = 'p1' }, { position = [6, 0.5, 9] }, { name = 'ramp-1' }]\n"
            "route.points = [[0, 0, -40], [40, 0, -40], [40, 0, 0]]"));
  ASSERT_EQ(loaded.level.props.size(), 1U);
  EXPECT_EQ(loaded.level.props[0].def.name, "p0");
  EXPECT_THAT(loaded.level.joints, IsEmpty());
  EXPECT_EQ(ground_under(loaded, {0, 9, 25}).value().position.y, 0);
  EXPECT_GT(ground_under(loaded, {20, 9, 25}).value().position.y, 1);
  EXPECT_GT(loaded.level.spawns.size(), 9U);
  EXPECT_THAT(refusal(based("[[remove]]\nname = 'p7'")),
              HasSubstr("b.toml:2: remove: no prop or group is named"));
  EXPECT_THAT(refusal(folder.write("c.toml", "base = 'c.toml'")), HasSubstr("its own base"));
}

TEST(LevelFile, WorksOutExpressions) {
  const std::pair<const char*, double> sums[] = {
      {"1 + 2 * 3", 7},          {"-2 ^ 2", -4},         {"2 ^ 3 ^ 2", 512},
      {"10 - 4 - 3", 3},         {"-1 % 3", 2},          {"cos(180deg) + sqrt(9)", 2},
      {"1 < 2 && !(2 <= 1)", 1}, {"if(0, 1 / 0, 5)", 5}, {"clamp(9, 0, max(1, 2))", 2}};
  for (const auto& [text, value] : sums) {
    const Level level = on_a_plane(fmt::format("[[spawn]]\nposition = ['{}', 0, 0]", text)).level;
    EXPECT_NEAR(level.spawns[0].position.x, value, 1e-9) << text;
  }
  for (const char* text : {"1 +", "(1", "1 / 0", "sqrt(-1)", "sine(1)", "1 2", "min(1)", "1,5"})
    EXPECT_THAT(refusal_on_a_plane(fmt::format("grip = '{}'", text)), HasSubstr(":3: grip: "))
        << text;
}

TEST(LevelFile, GroupsArePlacedWithParametersAndTheirOwnNames) {
  const testing::TempDir folder;
  folder.write("parts/fence.toml", R"(
params = { posts = 2, size = [0.2, 1, 0.2], tied_to = "" }
let = { gap = "size[1] * 2" }
[[prop]]
repeat = { i = "posts" }
name = "post-{i + 1}"
box = "size"
position = [0, 1, "i * gap"]
[[joint]]
if = "posts > 2"
type = "hinge"
a = "{tied_to}"
b = "post-1"
anchor = [0, 0, 1]
axis = [0, 0, 1]
)");
  const Level level = load_level(folder.write("a.toml", kPlaneGround + R"(
[[prop]]
name = "rock"
sphere = 1
[[place]]
group = "parts/fence.toml"
name = "north"
position = [10, 0, 0]
heading = "90deg"
with = { posts = 3, tied_to = "rock" }
[[place]]
group = "parts/fence.toml"
)"))
                          .level;
  ASSERT_EQ(level.props.size(), 6U);
  EXPECT_EQ(level.props[3].def.name, "north.post-3");
  EXPECT_THAT(level.props[3].def.pose.position, is_at(14, 1, 0));
  EXPECT_EQ(level.props[5].def.name, "fence-1.post-2");
  ASSERT_EQ(level.joints.size(), 1U);
  EXPECT_EQ(level.joints[0].a, "rock");
  EXPECT_EQ(level.joints[0].b, "north.post-1");
  EXPECT_THAT(level.joints[0].def.anchor, is_at(11, 0, 0));
  EXPECT_NEAR(level.joints[0].def.axis.x, 1, 1e-6);
}

TEST(LevelFile, SmallFilesCannotAskForEndlessWork) {
  const std::string deep = "nested more than";
  std::string dotted = "a";
  for (int i = 0; i < 100'000; ++i) dotted += ".a";
  EXPECT_THAT(refusal_on_a_plane(dotted + " = 1"), HasSubstr(deep));
  EXPECT_THAT(refusal_on_a_plane("grip = " + std::string(100'000, '[')), HasSubstr(deep));
  EXPECT_THAT(refusal_on_a_plane("grip = '" + std::string(100'000, '(') + "'"), HasSubstr(deep));
  EXPECT_THAT(refusal_on_a_plane("repeat = { i = 1000000, j = 1000000 }\nif = false"),
              HasSubstr("multiply past the limit"));
  EXPECT_THAT(refusal_on_a_plane("[[place]]\ngroup = 'g'\n[[group.g.place]]\ngroup = 'g'"),
              HasSubstr("does one place itself?"));
  EXPECT_THAT(refusal_on_a_plane("[[spawn]]\nrepeat = { i = 100000 }"),
              HasSubstr("over the limit"));
}

TEST(LevelFile, GroundHasShapesAndGrip) {
  const LoadedLevel loaded = on_a_plane(R"(
[[ground]]
box = [4, 2, 10]
position = [20, 1, 0]
heading = "90deg"
surface = "ice"
[[ground]]
sheet = { steps = [1, 8], point = ["-20 + 4 * u", "2 * v ^ 2", "8 * v"] }
grip = 0.4
[[ground]]
vertices = [[0, 3, 20], [5, 3, 20], [5, 3, 25], [0, 3, 25]]
faces = [[0, 1, 2, 3]]
)");
  EXPECT_EQ(loaded.report.triangles, 2U + 12 + 16 + 2);
  EXPECT_EQ(material_under(loaded, {24.5, 9, 0}).grip, 0.15F);
  EXPECT_EQ(material_under(loaded, {-18, 9, 4}).grip, 0.4F);
  EXPECT_THAT(ground_under(loaded, {-18, 9, 4}).value().position, is_at(-18, 0.5, 4));
  EXPECT_THAT(ground_under(loaded, {1, 9, 22}).value().position, is_at(1, 3, 22));
}

TEST(LevelFile, ItsOwnRouteGetsAGrid) {
  const LoadedLevel loaded = on_a_plane(
      "[route]\npoints = [[-30, 0, -30], [30, 0, -30], [30, 0, 30], [-30, 0, 30]]\n"
      "[[checkpoint]]\nposition = [0, 0, -30]\nheading = '90deg'");
  EXPECT_EQ(loaded.report.lap_length_m, 240);
  EXPECT_EQ(loaded.level.checkpoints.size(), 1U);
  EXPECT_THAT(loaded.level.spawns.at(0).position, is_at(-32, 0, -22));
}

TEST(Spawns, AreFoundClearOfWallsPropsAndEachOther) {
  const Level level = on_a_plane(R"(
[[ground]]
box = [30, 10, 30]
position = [0, 5, 0]
[[prop]]
box = [30, 2, 100]
position = [40, 1, 0]
)")
                          .level;
  ASSERT_GE(level.spawns.size(), 64U);
  for (const Spawn& spawn : level.spawns) {
    const Position at = spawn.position;
    EXPECT_NEAR(at.y, 0, 1e-3);
    EXPECT_TRUE(std::max(std::abs(at.x), std::abs(at.z)) > 16 && at.x < 24) << at.x << ' ' << at.z;
    for (const Spawn& other : level.spawns)
      ASSERT_TRUE(&other == &spawn || distance(other.position, at) > 2.5);
  }
}

TEST(Check, WarnsWithTheCure) {
  const std::string crate = "[[prop]]\nbox = [1, 1, 1]\nposition = [0, 0.5, 0]\n";
  const std::pair<std::string, const char*> faults[] = {
      {"[[spawn]]\nposition = [0, -3, 0]", "is buried under the ground; raise it to y = 0.00"},
      {"[[spawn]]\n[[ground]]\nbox = [9, 9, 9]",
       "is buried under the ground; raise it to y = 4.50"},
      {"[[spawn]]\n[[ground]]\nbox = [0.1, 9, 9]\nposition = [0.5, 0, 0]", "is inside a wall"},
      {"[[car]]\nposition = [80, 0, 0]", "yard.toml:3: the car has no ground under it"},
      {crate + "[[spawn]]", "overlaps the prop (yard.toml:3)"},
      {crate + crate, "the prop (yard.toml:6) overlaps the prop (yard.toml:3) by 1.00 m"},
      {"[[prop]]\nsphere = 1", "partly inside the ground"},
      {"[spec.a]\nlines = [[0, 1], [1, 2]]", "yard.toml:4: the lines of \"a\" cannot hold a shape"},
      {"[route]\npoints = [[0, 0, 0], [9, 40, 0], [9, 0, 9]]", "is not on the ground"}};
  for (const auto& [tables, cure] : faults)
    EXPECT_THAT(on_a_plane(tables).report.warnings, ElementsAre(HasSubstr(cure)));
  EXPECT_THAT(on_a_plane(crate + "filter.self = 0\n" + crate).report.warnings, IsEmpty());
}

TEST(Check, PrintsTextOrJsonAndDrawsAMap) {
  const testing::TempDir folder;
  import::CheckOptions options{.level = folder.write("a.toml", kPlaneGround + "[[spawn]]")};
  EXPECT_THAT(import::check_level(options), HasSubstr("100.0 by 100.0 m"));
  options.json = true;
  options.preview = folder.path() / "map.png";
  const nlohmann::json report = nlohmann::json::parse(import::check_level(options));
  EXPECT_EQ(report["bounds"].dump(), "[[-50.0,0.0,-50.0],[50.0,0.0,50.0]]");
  EXPECT_EQ(report["spawns"], 1);
  EXPECT_EQ(report["warnings"].dump(), "[]");
  EXPECT_FALSE(report.contains("lap_length_m"));

  // Reading it back as a texture shows the plane's grey and the first spawn's magenta.
  folder.write("m.mtl", "newmtl m\nmap_Kd map.png\n");
  const Texture map = load_level(folder.write("m.obj",
                                              "mtllib m.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\n"
                                              "v 0 0 1\nvt 0 0\nf 1/1 2/1 3/1\n"))
                          .level.textures.at(0);
  const auto green_at = [&](std::size_t x, std::size_t y) {
    return map.rgba[4 * (y * map.width + x) + 1];
  };
  EXPECT_NEAR(green_at(map.width / 4, map.height / 4), 160, 2);
  EXPECT_EQ(green_at(map.width / 2, map.height / 2), 60);
}

TEST(BuiltInLevels, LoadWithNoWarnings) {
  EXPECT_THAT(built_in_levels(), AllOf(Contains(kDefaultLevel), Contains("arena")));
  for (const std::string& name : built_in_levels()) {
    const LoadedLevel loaded = load_level(name);
    EXPECT_THAT(loaded.report.warnings, IsEmpty()) << name;
    EXPECT_THAT(loaded.report.files, IsEmpty()) << name;
  }
  for (const char* circuit : {"circuit", "harbour"}) expect_open_road(load_level(circuit));
}

TEST(BuiltInLevels, TheQuarrysGatesSpanItsRoadAtTheCrossingToo) {
  for (const Checkpoint& gate : load_level("quarry").level.checkpoints) EXPECT_GT(gate.width, 12);
}

TEST(ValidateLevel, NamesThePartThatIsWrong) {
  const Level sound = on_a_plane(
                          "[[spawn]]\n[[prop]]\nname = 'a'\nsphere = 1\n[[car]]\n"
                          "controls = [{ at = 1 }]\n[[joint]]\ntype = 'ball'\nb = 'a'\n"
                          "[[trigger]]\nbox = [1, 1, 1]")
                          .level;
  static constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
  const std::pair<void (*)(Level&), const char*> faults[] = {
      {[](Level& l) { l.mesh.triangles[1].vertices[2] = 4; }, "triangles[1]: no such vertex"},
      {[](Level& l) { l.mesh.triangles[0].material = 1; }, "triangles[0]: no such material"},
      {[](Level& l) { l.mesh.vertices[3].y = kNan; }, "vertices[3]: "},
      {[](Level& l) { l.mesh.uvs.resize(1); }, "uvs: "},
      {[](Level& l) { l.mesh.materials[0].texture = 0; }, "materials[0]: texture: "},
      {[](Level& l) { l.mesh.materials[0].surface = Surface{99}; }, "materials[0]: surface: "},
      {[](Level& l) {
         l.textures.push_back({2, 2, {0, 0, 0, 0}});
       },
       "textures[0]: "},
      {[](Level& l) { l.route.points.resize(1); }, "route: "},
      {[](Level& l) { l.spawns[0].heading = kNan; }, "spawns[0]: heading: "},
      {[](Level& l) { l.spawns.resize(kMaxSpawns + 1); }, "over the limit"},
      {[](Level& l) { l.specs.clear(); }, "specs: "},
      {[](Level& l) { l.props[0].def.mass = kNan; }, "props[0]: mass: "},
      {[](Level& l) { l.cars[0].name = "a"; }, "cars[0]: name: "},
      {[](Level& l) { l.cars[0].spec = 200; }, "cars[0]: spec: "},
      {[](Level& l) { l.cars[0].script[0].steer = kNan; }, "cars[0]: script[0]: steer: "},
      {[](Level& l) { l.joints[0].b = "b"; }, "joints[0]: b: "},
      {[](Level& l) {
         l.triggers[0].on = {{"none", 1}};
       },
       "triggers[0]: on[0]: joint: "},
      {[](Level& l) { l.name = "a\x1B[2J"; }, "name: "}};
  for (const auto& [spoil, cause] : faults) {
    Level level = sound;
    spoil(level);
    EXPECT_THAT(refusal_of([&] { validate(level); }), HasSubstr(cause));
  }
}

}  // namespace
}  // namespace pileup
