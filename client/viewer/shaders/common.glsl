// Precedes every shader. Positions are in metres from the camera, and colours are linear.
// Browsers compile them too, so each must also be valid as GLSL ES 3.00.

#ifdef GL_ES
precision highp float;
precision highp int;
precision highp sampler2DShadow;
#endif

layout(std140) uniform Frame {
  mat4 view_projection;
  mat4 shadow_matrix[2];  // To the near and far cascades, each from 0 to 1.
  vec3 eye;               // Modulo 1024 m, so a pattern's size must divide that.
  float time;
  vec3 sun;
  float fog_density;
  vec2 shadow_texel;  // In metres, in each cascade.
};

vec3 to_linear(vec3 colour) { return colour * colour; }

#ifdef FRAGMENT
uniform sampler2D noise;
uniform sampler2DShadow shadow_map;
out vec4 pixel;

const vec3 kSunlight = vec3(1.0, 0.86, 0.68) * 2.0;
const vec3 kZenith = vec3(0.06, 0.21, 0.66);
const vec3 kHaze = vec3(0.58, 0.78, 1.1);
const vec3 kSunHaze = vec3(1.7, 1.35, 0.95);

vec3 haze(vec3 direction) {
  float toward_sun = max(dot(direction, sun), 0.0);
  return mix(kHaze, kSunHaze, toward_sun * toward_sun * toward_sun);
}

vec3 sky(vec3 direction) {
  float low = 1.0 - max(direction.y, 0.0);
  low *= low;
  return mix(kZenith, haze(direction), low * low * low);
}

// What a glossy surface mirrors: the sky, the sun's glint, and dark ground below the horizon.
vec3 surroundings(vec3 direction, float sunlit) {
  vec3 colour = mix(vec3(0.07, 0.08, 0.07), sky(direction), smoothstep(-0.06, 0.04, direction.y));
  float glint = max(dot(direction, sun) * 160.0 - 159.0, 0.0);
  glint *= glint;
  return colour + kSunlight * (glint * glint * 9.0 * sunlit);
}

float edge_distance(vec3 place) {
  vec3 from_middle = abs(place - 0.5);
  return 0.5 - max(from_middle.x, max(from_middle.y, from_middle.z));
}

// 0 in shadow, 1 in the sun.
float sunlight_at(vec3 position, vec3 normal) {
  vec3 place = (shadow_matrix[0] * vec4(position + normal * shadow_texel.x * 1.5, 1.0)).xyz;
  float inside = edge_distance(place);
#if CASCADES > 1
  if (inside < 0.01) {
    place = (shadow_matrix[1] * vec4(position + normal * shadow_texel.y * 1.5, 1.0)).xyz;
    inside = edge_distance(place);
    place.x += 1.0;
  } else {
    inside = 1.0;
  }
  place.x *= 0.5;
  vec3 tap = vec3(0.6 / vec2(textureSize(shadow_map, 0)), 0.0);
  vec3 other_tap = tap * vec3(-1.0, 1.0, 0.0);
  float lit = 0.25 * (texture(shadow_map, place + tap) + texture(shadow_map, place - tap) +
                      texture(shadow_map, place + other_tap) +
                      texture(shadow_map, place - other_tap));
#else
  float lit = texture(shadow_map, place);
#endif
  return mix(1.0, lit, clamp(inside * 16.0, 0.0, 1.0));
}

vec3 daylight(vec3 normal, float sunlit) {
  vec3 ambient = mix(vec3(0.44, 0.39, 0.33), vec3(0.42, 0.52, 0.72), normal.y * 0.5 + 0.5);
  return ambient + kSunlight * (max(dot(normal, sun), 0.0) * sunlit);
}

float fresnel(vec3 normal, vec3 direction) {
  float grazing = 1.0 - abs(dot(normal, direction));
  grazing *= grazing;
  return grazing * grazing;
}

// Rolls off highlights, then encodes for the screen.
vec3 developed(vec3 colour) {
  return sqrt(colour * (colour * 2.2 + 0.5) / (colour * (colour * 2.1 + 0.55) + 0.75));
}

float fog_at(float range) { return 1.0 - exp2(-range * fog_density); }

vec4 seen_through_fog(vec3 colour, vec3 position) {
  float range = length(position);
  return vec4(developed(mix(colour, haze(position / range), fog_at(range))), 1.0);
}

// The share of this pixel in which `value` is within `reach` of zero.
float band(float value, float reach) {
  float blur = max(fwidth(value), 1e-6);
  return clamp((reach - abs(value)) / blur + 0.5, 0.0, 1.0) * min(2.0 * reach / blur, 1.0);
}

// Alternates between 0 and 1 once in each unit, and fades to their mean in the distance.
float stripes(float value) {
  return clamp((abs(fract(value) - 0.5) - 0.25) / max(fwidth(value), 1e-6) + 0.5, 0.0, 1.0);
}
#endif
