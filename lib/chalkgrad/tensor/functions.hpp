#pragma once

#include "chalkgrad/tensor/tensor.hpp"

namespace chalkgrad {

/// g(z) = 1 / (1 + e⁻ᶻ).
double sigmoid(double z);

/// g(z) of each entry.
Tensor sigmoid(const Tensor& z);

/// log(1 + eᶻ) of each entry, without overflow.
Tensor softplus(const Tensor& z);

/// max(z, 0) of each entry.
Tensor relu(const Tensor& z);

/// 1 where an entry is positive, else 0.
Tensor step(const Tensor& z);

/// log Σ eᶻ along an axis, which is dropped, without overflow.
Tensor logsumexp(const Tensor& z, std::size_t axis);

/// eᶻ / Σ eᶻ along an axis, in the shape of z.
Tensor softmax(const Tensor& z, std::size_t axis);

namespace detail {

// xtensor has these three as lazy expressions for users; the library calls the compiled forms.
Tensor exp_of(const Tensor& x);
Tensor log_of(const Tensor& x);
Tensor tanh_of(const Tensor& x);

}  // namespace detail
}  // namespace chalkgrad
