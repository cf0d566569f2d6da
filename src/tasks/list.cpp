#include "cem/tasks/list.hpp"

#include "cem/tasks/acrobot.hpp"
#include "cem/tasks/cartpole.hpp"
#include "cem/tasks/cartpole_balance.hpp"
#include "cem/tasks/diffdrive.hpp"
#include "cem/tasks/learned.hpp"
#include "cem/tasks/mountain_car.hpp"
#include "cem/tasks/navigate.hpp"
#include "cem/tasks/pendulum.hpp"
#include "cem/tasks/quadrotor.hpp"
#include "cem/tasks/racecar.hpp"

namespace cem::tasks {

std::vector<Task> all() {
  return {
      {{Navigate{}, "navigate"}, "drive a car to a goal anywhere, and stop"},
      {{NavigateClassic{}, "navigate-classic"},
       "the same car, seeing its raw state, between two small regions"},
      {{CartPole{}, "cartpole"}, "swing up a pole on a cart, and hold it"},
      {{DiffDrive{}, "diffdrive"}, "drive a robot to a pose across a cost map"},
      {{RaceCar{}, "racecar"}, "lap a closed track on tyres that slip"},
      {{Quadrotor{}, "quadrotor"}, "fly to a goal among pillars, and stop"},
      {{Learned{}, "learned"}, "reach a goal through dynamics that are a network"},
      {{Pendulum{}, "pendulum"}, "swing up a weakly driven pendulum, as in Gymnasium"},
      {{CartPoleBalance{}, "cartpole-balance"},
       "balance a pole by pushing left or right, as in Gymnasium"},
      {{Acrobot{}, "acrobot"}, "swing two links above a line, as in Gymnasium"},
      {{MountainCar{}, "mountain-car"}, "rock a weak car out of a valley, as in Gymnasium"},
  };
}

}  // namespace cem::tasks
