#pragma once

#include "chalkgrad/tensor/tensor.hpp"

namespace chalkgrad {

/// The sum of all entries.
double total(const Tensor& x);

/// Σ aᵢ bᵢ over two arrays with equally many entries.
double dot(const Tensor& a, const Tensor& b);

/// ‖x‖ = √Σ xᵢ².
double norm(const Tensor& x);

/// The course's difference between two gradients, ‖a − b‖ / ‖a + b‖; NaN when both are zero.
double relative_difference(const Tensor& a, const Tensor& b);

/// Whether no entry is NaN or infinite.
bool is_finite(const Tensor& x);

/// For each row of a matrix, the column of its first largest entry, counted from 0.
Indices largest_in_rows(const Tensor& x);

}  // namespace chalkgrad
