// The real circuits and meshes, with the figures that their list of sources gives.
#pragma once

#include "pileup/physics/math.h"

namespace pileup {

struct RealCircuit {
  const char* path;  ///< Under circuits/.
  double length;
};

inline constexpr RealCircuit kRealCircuits[] = {
    {"tumftm/BrandsHatch.csv", 3904.5},
    {"tumftm/Budapest.csv", 4376.9},
    {"tumftm/Catalunya.csv", 4649.8},
    {"tumftm/IMS.csv", 4022.3},
    {"tumftm/Montreal.csv", 4357.5},
    {"tumftm/Monza.csv", 5790.2},
    {"tumftm/Norisring.csv", 2295.8},
    {"tumftm/Nuerburgring.csv", 5144.1},
    {"tumftm/Oschersleben.csv", 3692.3},
    {"tumftm/SaoPaulo.csv", 4304.6},
    {"tumftm/Sepang.csv", 5537.4},
    {"tumftm/Silverstone.csv", 5886.8},
    {"tumftm/Spa.csv", 7000.1},
    {"tumftm/Spielberg.csv", 4315.4},
    {"tumftm/Suzuka.csv", 5802.9},
    {"tumftm/YasMarina.csv", 5546.6},
    {"f1tenth/Spielberg_centerline.csv", 343.3},
    {"semicolon/Berlin_2018.csv", 2326.9},
    {"3d/mount_panorama_bounds_3d.csv", 6249.9},
};

inline constexpr RealCircuit kRealMapCircuits[] = {
    {"geojson/it-1922.geojson", 5790},  {"geojson/jp-1962.geojson", 5813},
    {"geojson/mc-1929.geojson", 3327},  {"kml/imola_left.kml", 4872},
    {"kml/mugello_right_3d.kml", 5212}, {"cones/fsds_competition_1_cones.csv", 340},
};

struct RealMesh {
  const char* path;
  std::size_t triangles;
  Bounds bounds;  ///< As declared for Draco files, where they may be too large.
};

inline constexpr RealMesh kRealMeshes[] = {
    {"meshes/recast/nav_test.obj", 1612, {{-28.889, -4.87, -46.3}, {62.495, 17.011, 31.053}}},
    {"meshes/recast/dungeon.obj", 10133, {{-25.015, -0.003, -90.041}, {49.305, 40.177, 8.891}}},
    {"meshes/recast/undulating.obj", 5202, {{4999.106, -4.055, 4999.552}, {5098, 6.814, 5098.797}}},
    {"meshes/truck_town/town_model.gltf", 30477, {{-1024, -4.64, -1024}, {1024, 17.756, 1024}}},
    {"meshes/truck_town_glb/truck_town.glb",
     13316,
     {{-87.188, -6.096, -77.139}, {32.321, 12.396, 16.61}}},
    {"meshes/desert_race/track-draco.glb",
     120720,
     {{-366.945, -221.968, -473.88}, {319.466, 121.775, 323.067}}},
    {"meshes/red_eclipse/dutility.obj", 8115, {{-216, 0, -496}, {216, 126.75, 496}}},
    {"formats/gltf/khronos/Box/Box.gltf", 12, {{-0.5, -0.5, -0.5}, {0.5, 0.5, 0.5}}},
    {"formats/gltf/khronos/BoxInterleaved/BoxInterleaved.gltf",
     12,
     {{-0.5, -0.5, -0.5}, {0.5, 0.5, 0.5}}},
    {"formats/gltf/khronos/BoxAnimated/BoxAnimated.gltf",
     254,
     {{-0.5, -0.5, -0.5}, {0.5, 0.5, 0.5}}},
    {"formats/gltf/khronos/TriangleWithoutIndices/TriangleWithoutIndices.gltf",
     1,
     {{0, 0, 0}, {1, 1, 0}}},
    {"formats/gltf/khronos/MeshPrimitiveModes/MeshPrimitiveModes.gltf",
     16,
     {{-2.866, -4, 0}, {2.866, -2, 0}}},
    {"formats/gltf/khronos/NegativeScaleTest/NegativeScaleTest.gltf",
     7724,
     {{-5.162, -4.454, -0.5}, {5.162, 4.454, 0.5}}},
    {"formats/gltf/khronos/SimpleSparseAccessor/SimpleSparseAccessor.gltf",
     12,
     {{0, 0, 0}, {6, 4, 0}}},
    {"formats/gltf/khronos/Unicode❤♻Test/Unicode❤♻Test.gltf", 2, {{0, 0, 0}, {1, 1, 0}}},
    {"formats/gltf/containers/OrientationTest.glb",
     524,
     {{-5.331, -5.331, -5.331}, {5.331, 5.331, 5.331}}},
    {"formats/gltf/containers/OrientationTest.gltf",
     524,
     {{-5.331, -5.331, -5.331}, {5.331, 5.331, 5.331}}},
    {"formats/gltf/containers/Triangle.gltf", 1, {{0, 0, 0}, {1, 1, 0}}},
    {"formats/gltf/modes/Mesh_PrimitiveMode_04.gltf", 2, {{-0.5, -0.5, 0}, {0.5, 0.5, 0}}},
    {"formats/gltf/modes/Mesh_PrimitiveMode_05.gltf", 2, {{-0.5, -0.5, 0}, {0.5, 0.5, 0}}},
    {"formats/gltf/draco/wheel-draco.glb", 512, {{-0.118, -0.331, -0.331}, {0.141, 0.331, 0.331}}},
    {"formats/obj/tinyobjloader/cornell_box.obj", 36, {{0, 0, 0}, {556, 548.8, 559.2}}},
    {"formats/obj/tinyobjloader/cube.obj", 12, {{0, 0, 0}, {2, 2, 2}}},
    {"formats/obj/tinyobjloader/missing_material_file.obj", 36, {{0, 0, 0}, {556, 548.8, 559.2}}},
    {"formats/obj/tinyobjloader/catmark_torus_creases0.obj",
     64,
     {{-1.251, -1.251, -0.354}, {1.251, 1.251, 0.354}}},
    {"formats/obj/assimp/concave_polygon.obj",
     64,
     {{-1.146, 1.657, 1.605}, {-1.146, 3.143, 3.091}}},
    {"formats/obj/assimp/cube_mtllib_after_g.obj", 12, {{0, 0, 0}, {1, 1, 1}}},
    {"formats/obj/assimp/box_without_lineending.obj", 12, {{-0.5, -0.5, -0.5}, {0.5, 0.5, 0.5}}},
    {"formats/obj/assimp/multiple_spaces.obj", 1, {{1, 1, 1}, {3, 3, 3}}},
    {"formats/obj/assimp/spider.obj",
     1368,
     {{-92.655, -42.234, -106.691}, {57.936, 37.504, 86.691}}},
};

}  // namespace pileup
