#pragma once

#include <array>
#include <cem/model.hpp>

/// Keeps a room warm for two days with a heater that has three settings, while the weather and the
/// price of power follow the clock. Temperatures are in kelvin, power in watts and time in hours.
struct Heating {
  float comfort = 294, outside = 278, daily_swing = 5, draught = 0.1F;
  float room_capacity = 1500, wall_capacity = 9000;  // watt hours per kelvin
  float room_to_wall = 600, wall_to_outside = 150;   // watts per kelvin
  float price = 3e-4F, price_swing = 0.7F, discomfort_price = 0.2F, dt = 0.25F;
  int steps = 192;
  CEM_FIELDS(comfort, outside, daily_swing, draught, room_capacity, wall_capacity, room_to_wall,
             wall_to_outside, price, price_swing, discomfort_price, dt, steps)

  template <class T>
  struct State {
    T room, wall, hour;
    CEM_FIELDS(room, wall, hour)
  };
  template <class T>
  struct Control {
    T power;
    CEM_FIELDS(power)
  };
  template <class T>
  struct Noise {
    T room;
    CEM_FIELDS(room)
  };
  template <class T>
  struct Observation {
    T room, wall, noon, morning;
    CEM_FIELDS(room, wall, noon, morning)
  };

  std::array<float, 3> choices() const { return {0, 2000, 6000}; }

  template <class T>
  State<T> start(cem::Random<T>& random) const {
    return {random.uniform(288, 296), random.uniform(287, 292), random.uniform(0, 24)};
  }

  template <class T>
  Observation<T> observe(State<T> s) const {
    const T clock = s.hour * (cem::pi / 12);
    return {s.room, s.wall, -cem::cos(clock), cem::sin(clock)};
  }

  template <class T>
  State<T> step(State<T> s, Control<T> u, const auto& context) const {
    const T to_wall = room_to_wall * (s.room - s.wall);
    const T to_outside = wall_to_outside * (s.wall - outside - daily_swing * observe(s).noon);
    return {s.room + (u.power - to_wall) * (dt / room_capacity) + draught * context.noise.room,
            s.wall + (to_wall - to_outside) * (dt / wall_capacity), s.hour + dt};
  }

  template <class T>
  T cost(State<T> s, Control<T> u) const {
    const T tariff = price * (1 - price_swing * observe(s).morning);
    return (tariff * u.power + discomfort_price * cem::square(s.room - comfort)) * dt;
  }

  static void plan_defaults(auto& options) {
    options.horizon = 24;
    options.iterations = 10;
    options.rollouts = 4;
    options.spread = 1;
  }
};
