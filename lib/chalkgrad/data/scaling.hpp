#pragma once

#include "chalkgrad/tensor/tensor.hpp"

namespace chalkgrad {

enum class Scale {
    automatic,  ///< leaves values of order 1 alone, brings pixels to 0..1, and standardises the rest
    none,
    standard,  ///< mean 0 and standard deviation 1 in each column
};

/// Turns column j of a matrix into (x − offset[j]) / divisor[j]; with both empty it changes nothing.
struct Scaling {
    std::vector<double> offset = {};
    std::vector<double> divisor = {};
};

/// The scaling for an m×n matrix. Give it the training rows only, and use the result on the held-out rows too.
Scaling fit_scaling(const Tensor& x, Scale scale = Scale::automatic);

/// An m×n matrix, scaled.
Tensor scaled(Tensor x, const Scaling& scaling);

/// A scaled m×n matrix, back in its own units.
Tensor unscaled(Tensor x, const Scaling& scaling);

/// "not scaled", "divided by 255" or "standardised".
std::string to_text(const Scaling& scaling);

}  // namespace chalkgrad
