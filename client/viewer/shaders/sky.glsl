// One triangle over all that nothing else covered: sky, sun, clouds and far mountains.

#ifdef VERTEX
uniform vec3 forward, right, up;  // The last two reach the edges of the view.
out vec3 ray;

void main() {
  vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
  ray = forward + right * corner.x + up * corner.y;
  gl_Position = vec4(corner, 1.0, 1.0);
}
#else
in vec3 ray;

void main() {
  vec3 direction = normalize(ray);
  vec3 colour = sky(direction);
  float toward_sun = dot(direction, sun);
  float glow = max(toward_sun * 12.0 - 11.0, 0.0);
  colour += kSunlight * (glow * glow * glow * 0.35 + smoothstep(0.9994, 0.9997, toward_sun) * 8.0);

  vec2 overhead = direction.xz / (max(direction.y, 0.0) + 0.14);
  vec4 puffs = textureLod(noise, overhead * 0.085 + time * 0.0006, 0.0);
  float cloud = smoothstep(0.53, 0.74, puffs.r) * smoothstep(0.02, 0.2, direction.y);
  vec3 cloud_colour = mix(vec3(1.5, 1.42, 1.32), vec3(0.72, 0.76, 0.9), smoothstep(0.62, 0.9, puffs.r));
  colour = mix(colour, cloud_colour, cloud * 0.9);

  vec2 bearing = normalize(direction.xz + 1e-6);
  vec2 peaks = textureLod(noise, bearing * 0.27, 0.0).rg * vec2(0.15, 0.075) - vec2(0.025, 0.012);
  vec2 below = clamp((peaks - direction.y) / fwidth(direction.y), 0.0, 1.0);
  float clear = smoothstep(-0.005, 0.07, direction.y);
  vec3 horizon = haze(direction);
  colour = mix(colour, horizon * mix(vec3(1.0), vec3(0.56, 0.6, 0.7), clear), below.x);
  colour = mix(colour, horizon * mix(vec3(1.0), vec3(0.22, 0.32, 0.38), clear), below.y);
  pixel = vec4(developed(colour), 1.0);
}
#endif
