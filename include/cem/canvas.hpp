#pragma once

#include "cem/random.hpp"

namespace cem {

class Grid;
class Path;

/// What a shape is. The page chooses its colour, for light and for dark screens.
enum class Tone { body, accent, goal, obstacle, guide };

/// What a model's `draw` draws on: a plane in the model's own units, with y up and angles in
/// radians. Draw the same shapes in the same order for every state, and they move smoothly.
class Canvas {
 public:
  virtual void line(double x1, double y1, double x2, double y2, Tone tone) = 0;
  virtual void circle(double x, double y, double radius, Tone tone) = 0;
  /// Centred on (x, y), with its length along `angle`.
  virtual void box(double x, double y, double length, double width, double angle, Tone tone) = 0;
  /// Takes the corners as {x1, y1, x2, y2, ...}.
  template <int Count>
  void polygon(const double (&corners)[Count], Tone tone) {
    static_assert(Count % 2 == 0, "each corner needs an x and a y");
    any_polygon(corners, Count, tone);
  }

  // These two are scenery: they lie under the shapes, and stay as an episode's first state drew
  // them.

  /// Shades the cells, from clear at the lowest value to the full tone at the highest.
  virtual void grid(const Grid& grid, Tone tone) = 0;
  /// A band of this width along the path, or with 0 a thin line.
  virtual void path(const Path& path, double width, Tone tone) = 0;

  /// The region to show. The default fits the shapes.
  virtual void view(Range x, Range y) = 0;
  /// The point that stands for the state. Trails and plans follow it, and a click places it.
  virtual void marker(double x, double y) = 0;
  /// The point that can be dragged. It may come from the state or from fields.
  virtual void goal(double x, double y) = 0;

 protected:
  ~Canvas() = default;
  virtual void any_polygon(const double* corners, int count, Tone tone) = 0;
};

}  // namespace cem
