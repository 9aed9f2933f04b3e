#include "isa/numerics/texture/cube.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "isa/numerics/special_function_unit.hpp"

namespace warpemu::isa::texture {
namespace {

struct Axis {
  unsigned index;
  int sign;
};

struct Face {
  Axis outward;
  Axis s;
  Axis t;
};

constexpr std::array<Face, 6> faces = {{
    {{0, 1}, {2, -1}, {1, -1}},
    {{0, -1}, {2, 1}, {1, -1}},
    {{1, 1}, {0, 1}, {2, 1}},
    {{1, -1}, {0, 1}, {2, -1}},
    {{2, 1}, {0, 1}, {1, -1}},
    {{2, -1}, {0, -1}, {1, -1}},
}};

template <class T>
T along(Axis axis, const std::array<T, 3>& point) {
  return static_cast<T>(axis.sign) * point[axis.index];
}

/// In a tie, the later axis wins. A NaN loses even to zero.
template <class T>
std::uint32_t face_of(const std::array<T, 3>& point) {
  const auto rank = [&](unsigned axis) { return std::isnan(point[axis]) ? -1 : std::abs(point[axis]); };
  unsigned axis = rank(1) >= rank(0) ? 1 : 0;
  if (rank(2) >= rank(axis)) axis = 2;
  return 2 * axis + (point[axis] < 0 ? 1 : 0);
}

/// The GPU's compiler does this before the fetch, with the approximate reciprocal.
Point onto_cube(Point direction) {
  const auto [x, y, z] = direction;
  const auto quiet = [](float value) { return std::isnan(value) ? 0 : std::abs(value); };
  const float scale = numerics::sfu::rcp(std::max({quiet(x), quiet(y), quiet(z)}));
  for (float& component : direction) {
    component *= scale;
    if (std::abs(component) < 0x1p-126F) component = 0;
  }
  return direction;
}

}  // namespace

FacePoint project(const Point& direction) {
  const Point point = onto_cube(direction);
  const std::uint32_t face = face_of(point);
  return {face, along(faces[face].s, point), along(faces[face].t, point)};
}

std::int32_t level_on_cube(const Point& direction, const Point& dx, const Point& dy, std::uint32_t size) {
  Point from = onto_cube(direction);
  const Face& face = faces[face_of(from)];
  from[face.outward.index] = static_cast<float>(face.outward.sign);
  bool stays_on_face = true;
  const auto gradient = [&](const Point& step) {
    Point to = onto_cube({direction[0] + step[0], direction[1] + step[1], direction[2] + step[2]});
    const Axis reached = faces[face_of(to)].outward;
    to[reached.index] = static_cast<float>(reached.sign);
    Gradient change =
        in_texels({(to[0] - from[0]) / 2, (to[1] - from[1]) / 2, (to[2] - from[2]) / 2}, {size, size, size});
    double& outward = change[face.outward.index];
    // A step onto the next face is measured to the edge, and then from it. One to the opposite face goes straight.
    if (reached.index != face.outward.index) {
      change[reached.index] = add_components(std::abs(change[reached.index]), std::abs(std::exchange(outward, 0)));
    }
    stays_on_face &= reached.index == face.outward.index && reached.sign == face.outward.sign;
    return change;
  };
  const Gradient across = gradient(dx);
  const Gradient down = gradient(dy);
  return level_of_gradients(across, down, stays_on_face);
}

FaceTexel across_edge(FaceTexel texel, std::int32_t size) {
  // In half texels from the cube's centre, the texel sticks out by one. Moving it in by one folds it round the edge.
  std::array<std::int32_t, 3> point{};
  const Face& from = faces[texel.face];
  point[from.outward.index] = from.outward.sign * (size - 1);
  point[from.s.index] = from.s.sign * (2 * texel.x + 1 - size);
  point[from.t.index] = from.t.sign * (2 * texel.y + 1 - size);
  const std::uint32_t face = face_of(point);
  return {face, (along(faces[face].s, point) + size - 1) / 2, (along(faces[face].t, point) + size - 1) / 2};
}

}  // namespace warpemu::isa::texture
