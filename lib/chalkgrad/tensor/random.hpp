#pragma once

#include <cstdint>

#include "chalkgrad/tensor/tensor.hpp"

namespace chalkgrad {

/// Random numbers that depend on the seed alone; those of <random> differ between standard libraries.
class Random {
public:
    explicit Random(std::uint64_t seed) : state_(seed) {}

    /// 64 random bits, for example to seed another Random.
    std::uint64_t bits();

    /// A whole number from 0 to n − 1.
    std::size_t below(std::size_t n);

    /// A number from low up to high.
    double uniform(double low = 0, double high = 1);

    /// A Tensor of numbers from low up to high.
    Tensor uniform(const Shape& shape, double low, double high);

    /// A number from the bell curve of mean 0 and standard deviation 1.
    double normal();

    /// A Tensor of numbers from the bell curve of mean 0.
    Tensor normal(const Shape& shape, double deviation = 1);

    /// The numbers 0, …, n − 1 in random order.
    Indices permutation(std::size_t n);

private:
    std::uint64_t state_;
};

}  // namespace chalkgrad
