#pragma once

#include <cem/model.hpp>
#include <cmath>

// Helpers with names that cemkit and xsimd use too.

template <class T>
struct Vector {
  T x, y;
  CEM_FIELDS(x, y)
};

template <class T>
T square(T x) {
  return x * x;
}

template <class T>
T norm(Vector<T> v) {
  return sqrt(square(v.x) + square(v.y));
}
