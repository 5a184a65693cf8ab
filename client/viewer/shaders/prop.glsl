// One convex shape. The inputs are ShapeVertex and ShapeInstance.

#ifdef VERTEX
layout(location = 0) in vec3 in_position;
layout(location = 1) in vec3 in_normal;
layout(location = 2) in vec3 centre;
layout(location = 3) in vec4 rotation;
layout(location = 4) in vec3 in_scale;
layout(location = 5) in vec4 in_colour;
out vec3 position;
out vec3 normal;
out vec3 local;
flat out vec3 scale;
flat out vec4 colour_highlight;

vec3 rotated(vec3 v) { return v + 2.0 * cross(rotation.xyz, cross(rotation.xyz, v) + rotation.w * v); }

void main() {
  scale = in_scale;
  local = in_position * scale;
  position = centre + rotated(local);
  normal = rotated(in_normal);
  colour_highlight = vec4(to_linear(in_colour.rgb), in_colour.a);
  gl_Position = view_projection * vec4(position, 1.0);
}
#else
in vec3 position;
in vec3 normal;
in vec3 local;
flat in vec3 scale;
flat in vec4 colour_highlight;
uniform int model;

const int kBox = 0, kBall = 1;  // The values of ShapeModel.

void main() {
  vec3 facing = normalize(normal), direction = normalize(position);
  float grain = texture(noise, (local.xz + local.y * vec2(0.7, 0.4)) / 4.0).r;
  vec3 albedo = colour_highlight.rgb * (0.58 + grain * 0.24);

  // A box has darker edges, so that stacks read as separate pieces; a ball is quartered to show spin.
  vec3 inset = scale * 0.5 - abs(local);
  float from_edge = max(min(inset.x, inset.y), min(max(inset.x, inset.y), inset.z));
  float edge = band(from_edge, 0.025) * float(model == kBox);
  albedo *= 1.0 - 0.45 * edge - 0.4 * float(model == kBall && local.x * local.y * local.z > 0.0);

  float sunlit = sunlight_at(position, facing);
  float rim = fresnel(facing, direction);
  vec3 colour = albedo * daylight(facing, sunlit);
  colour = mix(colour, surroundings(reflect(direction, facing), sunlit), 0.015 + 0.12 * rim);
  float pulse = 0.5 + 0.15 * sin(time * 6.0);
  colour = mix(colour, vec3(2.2, 1.5, 0.12), colour_highlight.a * min(pulse + edge + rim, 1.0));
  pixel = seen_through_fog(colour, position);
}
#endif
