#pragma once

#include "chalkgrad/by_hand/network.hpp"

namespace chalkgrad {

/// The network's outputs, m×K, for the m×n examples x; classes_of turns them into classes. 0 threads is every core.
Tensor predict(const Network& network, const Tensor& x, std::size_t threads = 0);

/// The share of rows whose outputs choose the same class as the targets y; both are m×K.
double accuracy(const Tensor& outputs, const Tensor& y);

/// How often each true class (row) was taken for each class (column); one output counts as two classes.
Tensor confusion_matrix(const Tensor& outputs, const Tensor& y);

}  // namespace chalkgrad
