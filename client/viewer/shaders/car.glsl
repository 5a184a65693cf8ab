// A car's model, skinned to its eight points and its crush. The inputs are CarVertex and CarInstance.

const int kCar = 0, kLoosePart = 1, kProp = 2;  // The values of CarInstance::sort.

#ifdef VERTEX
layout(location = 0) in vec4 in_place;
layout(location = 1) in vec4 in_normal;
layout(location = 2) in vec4 in_look;
layout(location = 3) in vec2 in_uv;
layout(location = 4) in vec4 points0;
layout(location = 5) in vec4 points1;
layout(location = 6) in vec4 points2;
layout(location = 7) in vec4 points3;
layout(location = 8) in vec4 points4;
layout(location = 9) in vec4 points5;
layout(location = 10) in vec4 wheel_lift;
layout(location = 11) in vec4 steer_spin_brake_ghost;
layout(location = 12) in vec4 wreck_missing_sort_highlight;
layout(location = 13) in vec4 in_paint;
uniform vec3 hubs[4];            // In the cage.
uniform vec3 size;               // Of the sound cage, in metres.
uniform highp sampler2D wrecks;  // A row of WreckPlace for each.
out vec3 position;
out vec3 normal;
out vec3 cage;
out vec2 uv;
out vec3 tint;
out vec3 mark_smash_crease;
flat out vec4 finish_brake_ghost_livery;
flat out vec3 sort_highlight_hit;

vec3 skinned(vec3 at) {
  vec3 front_bottom = mix(vec3(points0.w, points1.xy), points0.xyz, at.x);
  vec3 rear_bottom = mix(points2.yzw, vec3(points1.zw, points2.x), at.x);
  vec3 front_top = mix(vec3(points3.w, points4.xy), points3.xyz, at.x);
  vec3 rear_top = mix(points5.yzw, vec3(points4.zw, points5.x), at.x);
  return mix(mix(rear_bottom, front_bottom, at.z), mix(rear_top, front_top, at.z), at.y);
}

vec2 turned(vec2 v, float angle) {
  float c = cos(angle), s = sin(angle);
  return vec2(c * v.x - s * v.y, s * v.x + c * v.y);
}

vec4 place_at(int index) { return texelFetch(wrecks, ivec2(index, int(wreck_missing_sort_highlight.x)), 0); }

vec4 along_row(int first, int count, float share) {
  float at = clamp(share, 0.0, 1.0) * float(count - 1);
  int below = min(int(at), count - 2);
  return mix(place_at(first + below), place_at(first + below + 1), at - float(below));
}

// How far a face pushes in what lies `inside` it. Metal folds where it was hit, and no farther.
// Adds to mark_smash_crease; the last is in metres.
float pushed(vec4 place, float inside, float side) {
  float reach = place.x * 1.6 + 0.07, near = clamp(1.0 - inside / reach, 0.0, 1.0);
  vec3 own = vec3(place.z * min(near * 2.5, 1.0),
                  place.z * (1.0 - smoothstep(reach, reach * 1.3 + 0.16, inside)),
                  min(place.x * side, 0.6) * sqrt(near));
  mark_smash_crease = max(mark_smash_crease, own);
  return place.x * near;
}

// Takes a place in the sound cage to where the crush has put it, in the cage as it now is.
vec3 crushed(vec3 at) {
  vec4 front = along_row(0, 7, at.x), rear = along_row(7, 7, at.x);
  vec4 left = along_row(14, 9, at.z), right = along_row(23, 9, at.z);
  float row = clamp(at.z, 0.0, 0.999) * 3.0;
  vec4 roof = mix(along_row(32 + 3 * int(row), 3, at.x), along_row(35 + 3 * int(row), 3, at.x), fract(row));
  // Bumpers meet doors, and miss the roof.
  float low = 1.0 - 0.55 * smoothstep(0.45, 1.0, at.y);
  vec3 moved = at + vec3((pushed(right, at.x, size.x) - pushed(left, 1.0 - at.x, size.x)) * low,
                         -pushed(roof, 0.93 - at.y, size.y),
                         pushed(rear, at.z, size.z) - pushed(front, 1.0 - at.z, size.z));
  vec3 low_yield = vec3(right.y, 0.0, rear.y), high_yield = vec3(left.y, roof.y, front.y);
  return (moved - low_yield) / max(1.0 - low_yield - high_yield, 0.2);
}

// Creases, in the car's frame, for each metre of depth.
vec3 creases(vec3 at) {
  vec3 wave = sin(at.zzx * vec3(47.0, 53.0, 29.0) + at.yxy * vec3(9.0, 13.0, 11.0)) +
              0.7 * sin(at.zxz * vec3(21.0, 23.0, 17.0) - at.xzx * vec3(17.0, 19.0, 31.0) + at.y * 7.0);
  return (wave * vec3(0.075, 0.09, 0.07) + vec3(0.0, 0.07, 0.0)) * mix(0.4, 1.0, smoothstep(-0.1, 0.25, at.y));
}

void main() {
  int wheel = int(in_place.w), part = int(in_normal.w), sort = int(wreck_missing_sort_highlight.z);
  bool hit = wreck_missing_sort_highlight.x >= 0.0;
  bool missing = part >= 0 && ((int(wreck_missing_sort_highlight.y) >> max(part, 0)) & 1) != 0;
  cage = wheel >= 0 ? hubs[max(wheel, 0)] : in_place.xyz;
  mark_smash_crease = sort == kLoosePart ? vec3(0.55, 1.0, 0.17) : vec3(0.0);
  vec3 at = cage;
  if (hit) at = crushed(cage);
  position = skinned(at);
  vec3 left = normalize(skinned(at + vec3(1.0, 0.0, 0.0)) - position);
  vec3 ahead = normalize(skinned(at + vec3(0.0, 0.0, 1.0)) - position);
  vec3 up = normalize(cross(ahead, left));
  mat3 axes = mat3(cross(up, ahead), up, ahead);

  vec3 offset = in_place.xyz;
  normal = in_normal.xyz;
  tint = to_linear(in_look.a == 0.0 ? in_paint.rgb : in_look.rgb);
  if (wheel >= 0) {
    float bend = hit ? place_at(44 + wheel).w * ((wheel & 1) == 0 ? 0.3 : -0.3) : 0.0;
    float steer = (wheel < 2 ? steer_spin_brake_ghost.x : 0.0) - bend;
    if (missing) offset *= 0.45, tint = vec3(0.1, 0.085, 0.075);
    offset.yz = turned(offset.yz, steer_spin_brake_ghost.y);
    normal.yz = turned(normal.yz, steer_spin_brake_ghost.y);
    offset.xy = turned(offset.xy, bend);
    offset.xz = turned(offset.xz, steer);
    normal.xz = turned(normal.xz, steer);
    offset.y += wheel_lift[wheel];
    mark_smash_crease = vec3(0.0);
  } else {
    offset = mark_smash_crease.z > 0.0 ? creases(cage) * mark_smash_crease.z : vec3(0.0);
  }
  position += axes * offset;
  normal = axes * normal;
  uv = in_uv;
  finish_brake_ghost_livery = vec4(in_look.a * 255.0, steer_spin_brake_ghost.zw, in_paint.a * 255.0);
  sort_highlight_hit = vec3(wreck_missing_sort_highlight.zw, hit || sort == kLoosePart ? 1.0 : 0.0);
  gl_Position = missing && wheel < 0 ? vec4(0.0, 0.0, 2.0, 1.0) : view_projection * vec4(position, 1.0);
}
#else
in vec3 position;
in vec3 normal;
in vec3 cage;
in vec2 uv;
in vec3 tint;
in vec3 mark_smash_crease;
flat in vec4 finish_brake_ghost_livery;
flat in vec3 sort_highlight_hit;
uniform sampler2D image;
uniform bool textured;

// The values of Finish.
const int kPaint = 0, kMatte = 1, kGlass = 2, kMetal = 3, kHeadlamp = 4, kTailLamp = 5;

vec3 painted(vec3 colour, int livery) {
  float across = abs(cage.x - 0.5);
  float on_top = step(0.012, 0.5 - abs(cage.z - 0.5));
  float twin = band(across - 0.065, 0.042) * on_top, wide = band(cage.x - 0.5, 0.13) * on_top;
  float sash = band(cage.z - 0.42 + cage.y * 0.3 - 0.12, 0.045) * step(0.44, across);
  float stripe = livery == 1 ? twin : (livery == 2 ? wide : (livery == 3 ? sash : 0.0));
  bool pale = dot(colour, vec3(0.3, 0.6, 0.1)) > 0.45;
  return mix(colour, pale ? vec3(0.02) : vec3(0.85), stripe) * 0.72;
}

void main() {
  vec4 state = finish_brake_ghost_livery;
  int finish = int(state.x + 0.5);
  float mark = mark_smash_crease.x;
  vec3 direction = normalize(position), facet = normalize(cross(dFdx(position), dFdy(position)));
  vec3 facing = normalize(gl_FrontFacing ? normal : -normal);
  facing = normalize(mix(facing, facet, 0.85 * smoothstep(0.02, 0.14, mark_smash_crease.z)));
  vec3 body = painted(tint, int(state.w + 0.5));
  vec3 albedo = finish == kPaint ? body : tint;
  vec4 texel = textured ? texture(image, uv) : vec4(1.0);
  if (textured) albedo *= to_linear(texel.rgb) * 0.75;

  bool smashed = mark_smash_crease.y > 0.48;
  if (sort_highlight_hit.z > 0.5) {
    // Streaks of bare metal run along the car, and cracks follow the contours of the noise.
    float streak = texture(noise, vec2(cage.z * 0.12 + cage.x * 0.1, cage.y * 1.9 + cage.x * 1.3)).r;
    vec2 cloud = texture(noise, vec2(cage.z * 0.9 + cage.x * 0.45, cage.y * 0.5 + cage.x * 0.2)).rg;
    float crack = max(band(fract(cloud.x * 4.0) - 0.5, 0.05), band(fract(cloud.y * 3.0) - 0.5, 0.04));
    if (finish == kGlass) {
      albedo = mix(albedo, vec3(0.5, 0.58, 0.6), smoothstep(0.4, 0.55, mark_smash_crease.y) * (0.1 + 0.8 * crack));
    } else if (finish >= kHeadlamp) {
      if (smashed) albedo = albedo * 0.04 + crack * 0.15;
    } else {
      albedo *= 1.0 - 0.5 * mark * smoothstep(0.35, 0.75, cloud.x);
      albedo = mix(albedo, vec3(0.3, 0.3, 0.31), smoothstep(0.0, 0.05, streak - 0.86 + 0.3 * sqrt(mark)) * min(mark * 5.0, 0.85));
    }
    if (!gl_FrontFacing) albedo = albedo * 0.2 + 0.012;
  }
  if (state.z > 0.5 && ((int(gl_FragCoord.x) + int(gl_FragCoord.y)) & 1) == 0) discard;
  if (texel.a < 0.3 && finish != kGlass) discard;

  float sunlit = sunlight_at(position + facing * 0.03, facing);
  float underside = int(sort_highlight_hit.x) == kCar ? mix(0.6, 1.0, smoothstep(-0.15, 0.3, cage.y)) : 1.0;
  vec3 colour = albedo * daylight(facing, sunlit) * underside;
  float gloss = finish == kMatte ? 0.0 : (finish == kGlass ? 0.14 : (finish == kMetal ? 0.25 : 0.05));
  gloss += finish == kMatte ? 0.0 : 0.5 * fresnel(facing, direction);
  colour = mix(colour, surroundings(reflect(direction, facing), sunlit), gloss * (1.0 - mark * 0.7));
  if (finish == kHeadlamp && !smashed) colour += albedo * 1.6;
  if (finish == kTailLamp && !smashed) colour += albedo * (0.9 + 9.0 * state.y);
  colour = mix(colour, vec3(2.2, 1.5, 0.12), sort_highlight_hit.y * (0.5 + 0.15 * sin(time * 6.0)));
  pixel = seen_through_fog(colour, position);
}
#endif
