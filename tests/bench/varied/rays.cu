// Traces rays that bounce between mirrored spheres: divergent calls that are not inlined, and structures by value.
// A ray that grazes a sphere magnifies any rounding, so every product is inside an fma or stands alone.
#ifdef __OPENCL_VERSION__
#define CALLED static __attribute__((noinline))
#else
#define CALLED static __device__ __noinline__
#endif
#define RADIUS 0.25f
#define FAR 1e9f
#define DIMMEST 0.35f

typedef struct {
  float x, y, z;
} Vector;

FUNCTION float inner(Vector a, Vector b) { return fma(a.x, b.x, fma(a.y, b.y, a.z * b.z)); }

FUNCTION Vector along(Vector from, Vector direction, float t) {
  Vector to = {fma(direction.x, t, from.x), fma(direction.y, t, from.y), fma(direction.z, t, from.z)};
  return to;
}

FUNCTION Vector centre(IN(float) centres, int sphere) {
  Vector at = {centres[3 * sphere], centres[3 * sphere + 1], centres[3 * sphere + 2]};
  return at;
}

CALLED float time_to_hit(Vector origin, Vector direction, Vector sphere) {
  Vector offset = along(sphere, origin, -1.0f);
  float a = inner(direction, direction), b = inner(offset, direction);
  float discriminant = fma(b, b, a * (RADIUS * RADIUS - inner(offset, offset)));
  if (b <= 0.0f || discriminant < 0.0f) return FAR;
  return (b - sqrt(discriminant)) / a;
}

CALLED Vector reflected(Vector direction, Vector normal) {
  return along(direction, normal, -2.0f * inner(direction, normal) / inner(normal, normal));
}

KERNEL rays(OUT(float) image, IN(float) centres, int spheres, int width, int height) {
  Vector origin = {0.0f, 0.0f, -4.0f};
  Vector direction = {(float)GLOBAL_X / width - 0.5f, (float)GLOBAL_Y / height - 0.5f, 1.0f};
  float light = 1.0f;
  for (int hit = 0; hit >= 0 && light > DIMMEST;) {
    float nearest = FAR;
    hit = -1;
    // PoCL 7.1 crashes on this loop if all threads have the same trip count, hence the second condition.
    for (int sphere = 0; sphere < spheres && nearest > 0.0f; ++sphere) {
      float t = time_to_hit(origin, direction, centre(centres, sphere));
      if (t < nearest) nearest = t, hit = sphere;
    }
    if (hit >= 0) {
      origin = along(origin, direction, nearest);
      direction = reflected(direction, along(origin, centre(centres, hit), -1.0f));
      light *= 0.75f;
    }
  }
  image[GLOBAL_Y * width + GLOBAL_X] = light * (2.0f + direction.y);
}
