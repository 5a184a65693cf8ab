// A car's model, skinned to its eight points. The inputs are CarVertex and CarInstance.

#ifdef VERTEX
layout(location = 0) in vec4 in_place;
layout(location = 1) in vec3 in_normal;
layout(location = 2) in vec4 in_look;
layout(location = 3) in vec3 point0;
layout(location = 4) in vec3 point1;
layout(location = 5) in vec3 point2;
layout(location = 6) in vec3 point3;
layout(location = 7) in vec3 point4;
layout(location = 8) in vec3 point5;
layout(location = 9) in vec3 point6;
layout(location = 10) in vec3 point7;
layout(location = 11) in vec4 wheel_lift;
layout(location = 12) in vec4 steer_spin_damage_brake;
layout(location = 13) in vec4 in_paint;
layout(location = 14) in float in_ghost;
uniform vec3 hub;  // Of the front left wheel, in the cage.
out vec3 position;
out vec3 normal;
out vec3 cage;
flat out vec4 look;
flat out vec4 damage_brake_ghost_livery;

vec3 skinned(vec3 at) {
  vec3 bottom = mix(mix(point3, point2, at.x), mix(point1, point0, at.x), at.z);
  vec3 top = mix(mix(point7, point6, at.x), mix(point5, point4, at.x), at.z);
  return mix(bottom, top, at.y);
}

vec2 turned(vec2 v, float angle) {
  float c = cos(angle), s = sin(angle);
  return vec2(c * v.x - s * v.y, s * v.x + c * v.y);
}

void main() {
  int wheel = int(in_place.w);
  float damage = steer_spin_damage_brake.z;
  cage = in_place.xyz;
  if (wheel >= 0) {
    cage = vec3((wheel & 1) == 0 ? hub.x : 1.0 - hub.x, hub.y, wheel < 2 ? hub.z : 1.0 - hub.z);
  }
  position = skinned(cage);
  vec3 left = normalize(skinned(cage + vec3(1.0, 0.0, 0.0)) - position);
  vec3 ahead = normalize(skinned(cage + vec3(0.0, 0.0, 1.0)) - position);
  mat3 axes = mat3(left, normalize(cross(ahead, left)), ahead);

  vec3 offset = in_place.xyz;
  normal = in_normal;
  if (wheel >= 0) {
    float steer = wheel < 2 ? steer_spin_damage_brake.x : 0.0;
    offset.yz = turned(offset.yz, steer_spin_damage_brake.y);
    normal.yz = turned(normal.yz, steer_spin_damage_brake.y);
    offset.xz = turned(offset.xz, steer);
    normal.xz = turned(normal.xz, steer);
    offset.y += wheel_lift[wheel];
  } else {
    // The points carry the dents; this crumples the panels between them, most at the ends.
    float ends = abs(cage.z - 0.5) * 2.0;
    vec3 crumple = sin(cage.zxy * vec3(31.0, 13.0, 9.0) + cage.yzx * vec3(7.0, 23.0, 11.0));
    offset = crumple * (damage * (0.015 + 0.05 * ends * ends));
    normal += offset * 6.0;
  }
  position += axes * offset;
  normal = axes * normal;

  look = vec4(to_linear(in_look.a == 0.0 ? in_paint.rgb : in_look.rgb), in_look.a * 255.0);
  damage_brake_ghost_livery = vec4(steer_spin_damage_brake.zw, in_ghost, in_paint.a * 255.0);
  gl_Position = view_projection * vec4(position, 1.0);
}
#else
in vec3 position;
in vec3 normal;
in vec3 cage;
flat in vec4 look;
flat in vec4 damage_brake_ghost_livery;

// The values of Finish.
const int kPaint = 0, kMatte = 1, kGlass = 2, kMetal = 3, kHeadlamp = 4, kTailLamp = 5;

vec3 painted(vec3 colour, int livery, float damage) {
  float across = abs(cage.x - 0.5);
  float on_top = step(0.012, 0.5 - abs(cage.z - 0.5));
  float twin = band(across - 0.065, 0.042) * on_top, wide = band(cage.x - 0.5, 0.13) * on_top;
  float sash = band(cage.z - 0.42 + cage.y * 0.3 - 0.12, 0.045) * step(0.44, across);
  float stripe = livery == 1 ? twin : (livery == 2 ? wide : (livery == 3 ? sash : 0.0));
  bool pale = dot(colour, vec3(0.3, 0.6, 0.1)) > 0.45;
  colour = mix(colour, pale ? vec3(0.02) : vec3(0.85), stripe) * 0.72;
  float wear = texture(noise, vec2(cage.z * 0.7 + cage.x * 0.3, cage.y * 0.9 + cage.x * 0.6)).r;
  return mix(colour, vec3(0.07, 0.065, 0.06), 0.85 * smoothstep(0.0, 0.1, wear - 1.0 + damage * 0.5));
}

void main() {
  vec4 state = damage_brake_ghost_livery;
  if (state.z > 0.5 && ((int(gl_FragCoord.x) + int(gl_FragCoord.y)) & 1) == 0) discard;
  int finish = int(look.a + 0.5);
  vec3 facing = normalize(normal), direction = normalize(position);
  vec3 body = painted(look.rgb, int(state.w + 0.5), state.x);
  vec3 albedo = finish == kPaint ? body : look.rgb;

  float sunlit = sunlight_at(position + facing * 0.03, facing);
  float underside = mix(0.6, 1.0, smoothstep(-0.15, 0.3, cage.y));
  vec3 colour = albedo * daylight(facing, sunlit) * underside;
  float gloss = finish == kMatte ? 0.0 : (finish == kGlass ? 0.14 : (finish == kMetal ? 0.25 : 0.05));
  gloss += finish == kMatte ? 0.0 : 0.5 * fresnel(facing, direction);
  colour = mix(colour, surroundings(reflect(direction, facing), sunlit), gloss * (1.0 - state.x * 0.6));
  if (finish == kHeadlamp) colour += albedo * 1.6;
  if (finish == kTailLamp) colour += albedo * (0.9 + 9.0 * state.y);
  pixel = seen_through_fog(colour, position);
}
#endif
