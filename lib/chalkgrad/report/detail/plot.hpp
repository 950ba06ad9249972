#pragma once

#include <string>
#include <vector>

#include "chalkgrad/report/figures.hpp"

// What the figures with an x and a y axis share.
namespace chalkgrad::detail {

struct Point {
    double x = 0;
    double y = 0;
};

/// Whether a value has a place on a linear or a logarithmic axis.
bool has_place(double value, bool logarithmic);

/// An axis that reaches a little beyond some values.
class AxisScale {
public:
    struct Tick {
        double fraction;
        std::string label;
    };

    AxisScale(const std::vector<double>& values, bool logarithmic);

    /// How far along the axis a value lies, from 0 to 1.
    [[nodiscard]] double fraction(double value) const;

    /// The reverse of fraction.
    [[nodiscard]] double value(double fraction) const;

    /// At most about `most` round values.
    [[nodiscard]] std::vector<Tick> ticks(double most) const;

private:
    [[nodiscard]] std::vector<Tick> even_ticks(double most) const;

    bool logarithmic_;
    bool whole_numbers_ = true;
    double low_ = 0;  // on a logarithmic axis, these two are exponents
    double high_ = 1;
};

/// The colour of a series or class. Each has its own marker and dashes too, so that colour is never the only sign.
std::string colour(std::size_t series);

/// A <path> with the series' marker at each point.
std::string markers(std::size_t series, const std::vector<Point>& points);

/// A <path> in the series' colour and dashes.
std::string stroke(std::size_t series, const std::string& path_data);

/// A series as the legend shows it; one with no name is left out.
struct LegendEntry {
    std::string name;
    Marks marks;
};

/// The area between two axes. Its own coordinates run from (0, 0) at the top left to (width, height).
struct Plot {
    static constexpr double width = 400;
    static constexpr double height = 260;

    Axes axes;
    AxisScale x;
    AxisScale y;

    [[nodiscard]] Point place(double x_value, double y_value) const {
        return {width * x.fraction(x_value), height * (1 - y.fraction(y_value))};
    }

    /// The elements, cut off at the area's edge, with axes, legend and a count of the points left out.
    [[nodiscard]] Figure framed(const std::string& elements, const std::vector<LegendEntry>& legend,
                                std::size_t left_out) const;
};

}  // namespace chalkgrad::detail
