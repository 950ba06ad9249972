#include "chalkgrad/data/digits.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string_view>

#include "chalkgrad/data/detail/unpack.hpp"
#include "chalkgrad/tensor/matmul.hpp"

namespace chalkgrad {
namespace detail::embedded {
std::string_view mnist_5k_csv_gz();
}
namespace {

constexpr std::size_t examples = 5000;
constexpr std::size_t mnist_side = 28;
constexpr std::size_t side = 20;

// Keys' cubic with a = −0.5.
double cubic_weight(double distance) {
    const double t = std::abs(distance);
    if (t <= 1) return (1.5 * t - 2.5) * t * t + 1;
    return t < 2 ? ((-0.5 * t + 2.5) * t - 4) * t + 2 : 0;
}

// The 20×28 matrix R that shrinks an image to R · image · Rᵀ. Each output pixel is a weighted mean of the input pixels
// around its centre; weights beyond the edge fall on the edge pixel.
Tensor resizer() {
    constexpr double scale = static_cast<double>(side) / mnist_side;
    constexpr int last = mnist_side - 1;
    constexpr int reach = 4;
    Tensor r = zeros({side, mnist_side});
    for (std::size_t i = 0; i < side; ++i) {
        const double centre = (static_cast<double>(i) + 0.5) / scale - 0.5;
        double sum = 0;
        for (int j = -reach; j <= last + reach; ++j) sum += cubic_weight(scale * (centre - j));
        for (int j = -reach; j <= last + reach; ++j) {
            r(i, std::clamp(j, 0, last)) += cubic_weight(scale * (centre - j)) / sum;
        }
    }
    return r;
}

}  // namespace

Dataset digits() {
    const std::string text = detail::unpack(detail::embedded::mnist_5k_csv_gz());
    const char* at = text.data();
    const auto next_number = [&] {
        unsigned number = 0;
        at = std::from_chars(at, text.data() + text.size(), number).ptr + 1;
        return number;
    };

    const Tensor r = resizer();
    Tensor x = Tensor::from_shape({examples, side * side});
    Tensor labels = Tensor::from_shape({examples});
    Tensor image = Tensor::from_shape({mnist_side, mnist_side});
    for (std::size_t i = 0; i < examples; ++i) {
        std::generate_n(image.data(), image.size(), [&] { return next_number() / 255.0; });
        const unsigned digit = next_number();
        labels(i) = digit == 0 ? 10 : digit;
        // The rows of (R · image · Rᵀ)ᵀ are the small image's columns.
        const Tensor columns = matmul(r, matmul(r, image), Transposed::right);
        std::copy_n(columns.data(), columns.size(), &x(i, 0));
    }
    return {std::move(x), one_hot(labels, 10), {"1", "2", "3", "4", "5", "6", "7", "8", "9", "10"}, {side, side, true}};
}

}  // namespace chalkgrad
