#include "viewer/scene.hpp"

namespace cem::detail {
namespace {

class SceneCanvas final : public Canvas {
 public:
  explicit SceneCanvas(Scene& scene) : scene_(scene) {}

  void line(double x1, double y1, double x2, double y2, Tone tone) override {
    scene_.shapes.push_back({"line", tone, {x1, y1, x2, y2}});
  }
  void circle(double x, double y, double radius, Tone tone) override {
    scene_.shapes.push_back({"circle", tone, {x, y, radius}});
  }
  void box(double x, double y, double length, double width, double angle, Tone tone) override {
    scene_.shapes.push_back({"box", tone, {x, y, length, width, angle}});
  }
  void view(Range x, Range y) override { scene_.view = {x.low, x.high, y.low, y.high}; }
  void marker(double x, double y) override { scene_.marker = {x, y}; }
  void goal(double x, double y) override { scene_.goal = {x, y}; }

 private:
  void any_polygon(const double* corners, int count, Tone tone) override {
    scene_.shapes.push_back({"polygon", tone, {corners, corners + count}});
  }

  Scene& scene_;
};

}  // namespace

Scene::Scene(ModelRef model, std::span<const float> state) {
  SceneCanvas canvas(*this);
  if (model.type().draw != nullptr) model.type().draw(model.data(), state.data(), canvas);
}

}  // namespace cem::detail
